#ifndef HOIST_VECTORIZATION_LOOPS_MAP_LOOP_H_
#define HOIST_VECTORIZATION_LOOPS_MAP_LOOP_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// What a loop over rows does with one of its carries.
struct Carry {
  enum class Role : uint8_t {
    kCounter,
    kInvariant,
    // The row's own item of a list that another loop has pushed.
    kSaved,
    // The others each gather an item from every row. A list takes it at the
    // row's own place, or at its end.
    kStore,
    kPush,
    // A tensor is combined with it by `op`, is extended by it, or has its own
    // row replaced by it. A list, too, may be extended by a stack of items.
    kReduce,
    kAppend,
    kScatter,
    // It becomes the item of the row that has the best `key`. Unless that is a
    // scalar, each element has its own.
    kChoose,
  };

  bool gathers() const { return role > Role::kSaved; }

  Role role = Role::kStore;
  // Whether a list grows when an item is stored past its end.
  bool grows = false;
  // The reduction that does for all rows what the loop does for each.
  std::string_view op;
  // Whether the last of equal items is chosen or gets the gradient, and not the
  // first.
  bool last_wins = false;
  // The carry that holds the best so far, by `op`.
  int key = 0;
  // Along which items are appended.
  int axis = 0;
  // Whether a saved list has the last row first.
  bool is_reversed = false;
};

// A While that counts up to a limit, and in which no iteration depends on
// another.
struct MapLoop {
  // Whether `value` of the body is a carry with that role.
  bool Has(Value value, Carry::Role role) const;
  // The first carry that counts the rows, or -1.
  int FirstCounter() const;
  // The tensor before the loop from whose list `node` reads an item, or null.
  Value SourceOfItem(const Node& node) const;
  // A function of the same parameters that computes only `values` of the body.
  absl::StatusOr<Graph> Excerpt(Module& module, std::vector<Value> values);

  // These give the body a further parameter. Tidy() must follow.
  Value AddCarry(Carry carry, Value outside, const TensorType& type);
  Value AddInvariant(Value outside) {
    return AddCarry({Carry::Role::kInvariant}, outside, outside.type());
  }
  // Makes the users of each key take its value, and infers the body anew.
  absl::Status Tidy(Module& module,
                    const absl::flat_hash_map<Value, Value>& successors = {});

  // For each parameter of the body, its role and what it starts as. Those of
  // the While come first.
  std::vector<Carry> carries;
  std::vector<Value> inputs;
  // With its types. For a carry that gathers, its result is the item.
  Graph body;
  // From the inputs of `counted_by` to limits on the counter, of which the
  // lowest ends the loop.
  Graph limits;
  Node* counted_by = nullptr;
  // The counter of the body is the row. A gradient's loop starts at the last.
  bool runs_backwards = false;
  // Whether the body reads variables that `counted_by` has read before.
  bool reads_again = false;
};

// The plain tensor that `list` is made of, or null.
Value TensorBehind(Value list);

// Gives `body` a further parameter for such a tensor, in which `read` then
// looks up its item.
absl::Status GatherFromParameter(Module& module, Graph& body, Node& read,
                                 const TensorType& type);

// Makes all that took a key of `successors` take its value.
void Redirect(Graph& graph,
              const absl::flat_hash_map<Value, Value>& successors);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_MAP_LOOP_H_
