// All that the rule of an op can see and do.

#ifndef HOIST_COMPILER_LOWERING_STEP_H_
#define HOIST_COMPILER_LOWERING_STEP_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/compiler/code/array.h"
#include "hoist/compiler/code/emitter.h"
#include "hoist/compiler/lowering/datum.h"
#include "hoist/compiler/lowering/lowering.h"
#include "hoist/graph/ir/graph.h"

namespace hoist::compiler {

// The compilation of one node:
//
//   void Softsign(Step& s) { s.Return(s.In(0) / (Abs(s.In(0)) + 1)); }
//
// Whatever cannot be had makes the emitter fail, and gives a stand-in with
// which the rule can safely go on. The node then stays a batched op.
class Step {
 public:
  Step(Compilation& compilation, const Node& node,
       std::vector<std::optional<Datum>> inputs, std::vector<bool> used)
      : compilation_(compilation),
        node_(node),
        inputs_(std::move(inputs)),
        used_(std::move(used)) {}

  Compilation& compilation() const { return compilation_; }
  Emitter& emitter() const { return compilation_.emitter; }
  const Node& node() const { return node_; }
  int num_inputs() const { return node_.num_inputs(); }
  bool ok() const { return emitter().status().ok(); }
  bool IsUsed(int output) const { return used_[output]; }

  template <typename T>
  T Attr(std::string_view name) const {
    return node_.Attr<T>(name);
  }
  Type TypeAttr(std::string_view name) const;

  // A tensor. Ins() are those from `first` up to `end`.
  Array In(int input) const;
  std::vector<Array> Ins(int first, int end) const;
  // Any input. It can be had only once, so that its buffers can be reused.
  Datum Take(int input);
  Array TakeTensor(int input);
  // The value of a variable, which the node says to have `dtype`.
  Array Read(int input);

  // The elements of an input, which must be known.
  Sizes Ints(int input) const;
  // The same, of which there must be `count`.
  Sizes Ints(int input, int count) const;
  int64_t Int(int input) const { return Ints(input, 1)[0]; }
  // An axis of `x`, counted from the front.
  int Axis(int input, const Array& x) const { return x.Axis(Int(input)); }
  // One element of an input, if that is known.
  std::optional<int64_t> Known(int input, int element) const;

  // The program fails, naming the node, if any of `is_bad` holds.
  void FailIf(const Array& is_bad, std::string_view what) const;
  // `indices` as int32. The program fails unless they are in [0, size).
  Array Checked(const Array& indices, int64_t size) const;

  // Declines the node unless `holds`, and returns whether all is well.
  bool Require(bool holds, std::string_view otherwise =
                               "its shapes do not fit together") const;

  // These add outputs.
  void Return(Array x) { outputs_.push_back(Datum::Of(std::move(x))); }
  void Return(Datum datum) { outputs_.push_back(std::move(datum)); }
  Data outputs() && { return std::move(outputs_); }

 private:
  Array Unavailable(int input) const;

  Compilation& compilation_;
  const Node& node_;
  std::vector<std::optional<Datum>> inputs_;
  std::vector<bool> used_;
  Data outputs_;
};

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_LOWERING_STEP_H_
