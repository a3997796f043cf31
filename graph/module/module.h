#ifndef HOIST_GRAPH_MODULE_MODULE_H_
#define HOIST_GRAPH_MODULE_MODULE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ops/effects.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/graph/target/target.h"

namespace hoist {

namespace proto {
class GraphDef;
class OpList;
}  // namespace proto

// Analyses follow calls this deep, and assume the worst of anything deeper.
inline constexpr int kMaxCallDepth = 100;

// A few bytes can claim a long list of tensors, so all such lists of a module
// have one limit together.
inline constexpr int kMaxListedTensors = 1 << 21;

// A GraphDef in memory: its top graph, its functions and the ops they use.
//
// The module refers to the message that it was imported from and copies none
// of its attrs, so the message must stay as it is until WriteBack().
class Module {
 public:
  // What analyses remember of a function.
  struct Facts {
    std::optional<Effects> effects;
    // Result types by the TypeKey() of the arguments.
    absl::flat_hash_map<std::string, std::vector<TensorType>> result_types;
    bool being_analyzed = false;
  };

  // Imports and validates all of `def`. `custom_ops` may be null.
  // `entry_points` names the functions that something outside `def` calls.
  static absl::StatusOr<std::unique_ptr<Module>> Import(
      const proto::GraphDef& def, const proto::OpList* custom_ops = nullptr,
      absl::Span<const std::string> entry_points = {},
      const Target& target = Target::Stock());

  // Stores what has changed in `def`, which must be the imported message. The
  // module must not be used afterwards.
  void WriteBack(proto::GraphDef& def) &&;

  // While it lives, what is emitted is for another target.
  class Retarget {
   public:
    Retarget(Module& module, const Target& target)
        : module_(module), before_(std::exchange(module.target_, &target)) {}
    Retarget(const Retarget&) = delete;
    Retarget& operator=(const Retarget&) = delete;
    ~Retarget() { module_.target_ = before_; }

   private:
    Module& module_;
    const Target* before_;
  };

  const Target& target() const { return *target_; }
  const CostModel& costs() const { return target_->costs; }
  // A function may have a target of its own, which holds while ForEachGraph()
  // visits it. One that is defined under a Retarget keeps that.
  void SetTargetOf(const Graph& function, const Target& target) {
    own_targets_[&function] = &target;
  }
  const Target& TargetOf(const Graph& graph) const;
  // As the target's, except that a device's host may run what it ran before.
  absl::Status CheckLegal(const Node& node) const;

  Graph& top() { return top_; }
  // The version of TensorFlow's graph format.
  int producer() const { return producer_; }

  // The signature of an op or function. For a name that is neither, one that
  // is not `is_known`.
  const OpSignature& Op(std::string_view name);

  bool HasFunction(std::string_view name) const {
    return functions_.contains(name);
  }
  // Null if there is no such function, or if its attrs decide how many
  // parameters or results it has.
  Graph* FindFunction(std::string_view name);
  // The body of `function` with its attrs filled in.
  absl::StatusOr<const Graph*> Instantiate(const FunctionRef& function);
  // Whether the library names a gradient function for `name`.
  bool HasCustomGradient(std::string_view name) const;

  // Adds `body`, under its own name or else a similar one, which it returns.
  FunctionRef Define(Graph body, const Effects& effects);
  // Keeps a function that Define() has added although nothing calls it, and
  // gives its arguments and results the names of those of `model`.
  void MakeEntryPoint(const FunctionRef& added, const OpSignature& model);

  // Calls `visit` with the name of each function that `node` refers to.
  void ForEachCallee(const Node& node,
                     absl::FunctionRef<void(std::string_view)> visit) const;

  // Calls `visit` for the top graph and each function that is in use, callers
  // first. It may change the graph, and sees the functions that this adds.
  absl::Status ForEachGraph(absl::FunctionRef<absl::Status(Graph&)> visit);

  // Removes the functions that have lost their last caller since the import.
  bool RemoveOrphanedFunctions();

  // Counts a list of `size` tensors towards kMaxListedTensors, if it is long.
  absl::Status AdmitList(int64_t size);

  Facts& FactsOf(const Graph& function) { return facts_[&function]; }
  // A symbol that no type has had.
  Dim NewSymbol() { return Dim::Symbol(next_symbol_++); }
  // The number of calls that analyses are inside of.
  int& call_depth() { return call_depth_; }

 private:
  struct Function {
    std::string name;
    const proto::FunctionDef* def = nullptr;
    std::unique_ptr<Graph> body;
    absl::flat_hash_map<std::string, std::unique_ptr<Graph>> instances;
    bool has_custom_gradient = false;
    // Kept whether or not anything calls it.
    bool is_root = false;
    bool removed = false;
  };

  explicit Module(const Target& target)
      : main_target_(target), target_(&target) {}

  absl::Status ImportLibrary(const proto::GraphDef& def);
  void FindWorkOfHost();
  void FindRoots(const proto::GraphDef& def,
                 absl::Span<const std::string> entry_points);
  void ForEachCallee(std::string_view op, const AttrMap& attrs,
                     absl::FunctionRef<void(std::string_view)> visit) const;
  void ForEachCallee(const Function& function,
                     absl::FunctionRef<void(std::string_view)> visit) const;
  // Calls `visit` for every function in use, before looking at what it calls.
  absl::Status Walk(absl::FunctionRef<absl::Status(Function&)> visit);
  absl::flat_hash_set<const Function*> FunctionsInUse();

  const Target& main_target_;
  const Target* target_;
  absl::flat_hash_map<const Graph*, const Target*> own_targets_;
  // The ops of the input, with their dtypes, for which a device has no kernel.
  absl::flat_hash_set<std::string> on_host_;
  Graph top_;
  int producer_ = 0;
  absl::flat_hash_map<std::string, std::unique_ptr<OpSignature>> ops_;
  // In the library's order.
  std::vector<std::unique_ptr<Function>> library_;
  absl::flat_hash_map<std::string_view, Function*> functions_;
  absl::flat_hash_map<std::string, int> next_suffix_;
  absl::node_hash_map<const Graph*, Facts> facts_;
  // Lower numbers belong to CanonicalTypes.
  int64_t next_symbol_ = int64_t{1} << 32;
  int call_depth_ = 0;
  int64_t listed_tensors_ = 0;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_MODULE_MODULE_H_
