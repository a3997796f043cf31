// A function for one row, and what it has become for a batch.

#ifndef HOIST_VECTORIZATION_CONVERSION_BATCHED_FUNCTION_H_
#define HOIST_VECTORIZATION_CONVERSION_BATCHED_FUNCTION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/conversion/speculation.h"
#include "hoist/vectorization/reasons/report.h"
#include "hoist/vectorization/values/lifted.h"

namespace hoist {

// A While has a gradient, runs on any device, and takes its rows in order.
enum class LoopKind : uint8_t { kMapDefun, kWhile };

// What a function is to be batched for.
struct BatchRequest {
  // For each argument, whether rows may differ in it.
  std::vector<bool> Varies() const;

  Dim rows;
  // Of the arguments, for one row.
  std::vector<TensorType> types;
  std::vector<Form> forms;
  // Whether it also runs for idle rows, which must then leave lists and
  // gradients as they were.
  bool masked = false;
  // Whether all rows may then be idle, as in a branch and unlike in a loop.
  bool may_be_all_idle = false;
  // For the body of a map, the shapes that the map declares for a row. Its
  // results have one shape in all rows, and are returned as batched tensors.
  std::optional<std::vector<Shape>> map_shapes;
  // What the map was, and so what its leftover loops are.
  LoopKind origin = LoopKind::kMapDefun;
  // If not 0, the map runs its body on chunks of at most this many rows.
  int chunk_rows = 0;
  // Whether it is the body of a map that may run on a CPU.
  bool may_compile = false;
  // Whether none of its own values may be padded.
  bool packs = false;
  // Whether the results of a map that wrap a tensor are joined. What
  // `map_shapes` has for each is then that of an item.
  bool joins = false;
};

struct BatchedFunction {
  // Whether it, or a function that it calls, has a leftover loop.
  bool has_loop() const { return !causes.empty(); }

  // The function for one row, with its types.
  Graph source;
  // Takes the number of rows, the mask if there is one, and the flattened
  // arguments. Returns the flattened results.
  Graph graph;
  BatchRequest request;
  std::vector<Form> result_forms;
  Risks risks;
  // The nodes that do real work and are in no loop; and of those, the batched.
  int hoisted_work = 0;
  int batched_work = 0;
  // The numbers that such nodes are known to compute for each row, and once.
  double batched_elements = 0;
  double uniform_elements = 0;
  // Whether it leaves work on large rows in a loop, where that is faster; and
  // whether it leaves nothing else.
  bool keeps_large_rows = false;
  bool has_loop_by_choice = false;
  // Before and after, with the functions that it runs.
  Cost by_row;
  Cost batched;

  std::vector<const Node*> hoisted;
  // Of those, the ones in row programs; and why others are not.
  absl::flat_hash_set<const Node*> compiled;
  absl::flat_hash_map<const Node*, std::string> not_compiled;
  std::vector<LeftoverNode> left;
  // What keeps those in a loop, and the nodes of the functions that it calls.
  std::vector<LeftoverNode> causes;
  std::vector<const BatchedFunction*> callees;
  // Of those, the regions that are scheduled; and how each is.
  std::vector<std::shared_ptr<const BatchedFunction>> parts;
  std::vector<std::string> notes;
  // Its name in the module, once a call needs one.
  mutable std::optional<FunctionRef> function;
};

using Callees = std::vector<const BatchedFunction*>;

// What BatchedFunction::graph takes. `live` is null unless it is masked.
std::vector<Value> BatchedArguments(Value rows, Value live,
                                    absl::Span<const Lifted> arguments);

// Copies the batched body into the builder's graph, and returns its results.
std::vector<Lifted> InlineBatched(Builder& b, const BatchedFunction& function,
                                  Value rows, Value live,
                                  absl::Span<const Lifted> arguments);

// The batch size, as far as the type of `rows` knows it.
Dim RowCount(Value rows);

// Adds what was hoisted and left in `function` and all that it calls.
void AddToReport(const BatchedFunction& function, LoopReport& report);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_BATCHED_FUNCTION_H_
