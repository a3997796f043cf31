// What the batched body of a map loop returns, and who gets it.

#ifndef HOIST_VECTORIZATION_MAPS_MAP_RESULTS_H_
#define HOIST_VECTORIZATION_MAPS_MAP_RESULTS_H_

#include <vector>

#include "absl/status/status.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/algebra/row_sums.h"
#include "hoist/vectorization/loops/loop_outputs.h"
#include "hoist/vectorization/loops/map_loop.h"
#include "hoist/vectorization/maps/splice.h"

namespace hoist {

class MapResults {
 public:
  // `limit` is the lowest on the counter, and `rows` that or else 0.
  MapResults(Splice& splice, const Uses& uses, Node& loop, MapLoop& map,
             LoopOutputs outputs, Value limit, Value rows);

  // Leaves the body with the results that are in use.
  absl::Status Select();

  // What is declared of each, now and when the graph runs.
  const std::vector<Shape>& shapes() const { return shapes_; }
  const Values& run_time_shapes() const { return run_time_shapes_; }
  // Whether those that wrap a tensor are joined.
  bool joins() const { return joins_; }
  // The bytes of a row's results that the loop did not keep.
  double folded_bytes() const { return folded_bytes_; }

  // Puts the `results` of all rows in the place of the loop, and adds to
  // `dead`.
  absl::Status Deliver(const Values& results, std::vector<Node*>& dead);

 private:
  // Something that takes a carry's items.
  struct Use {
    int carry;
    // Null if the carry itself is needed.
    Node* stack = nullptr;
    bool stops_gradient = false;
    // What takes the stack apart into a ragged or sparse tensor, or sums it.
    Node* decoder = nullptr;
    StackSums sums;
    // If it is a sum.
    RowSum sum;
    // Whether the rows append items of their own lengths.
    bool is_joined = false;
    // Its results.
    int first = 0;
    int count = 0;
  };

  const Node& Start(int carry) const;
  Value LengthAtStart(int carry);
  Node* DecoderOf(const LoopOutputs::Stack& stack);
  Value ShapeOutside(const Shape& shape);

  void Add(Value item, const Shape& shape, Value run_time_shape = {});
  bool AddAlike(const Values& items);
  void SelectStacked(Builder& b, Use& use);
  absl::Status SelectAppended(Builder& b, Use& use);
  absl::Status SelectConcatenated(Builder& b, Use& use);
  absl::Status SelectNeeded(Builder& b, Use& use);

  Value InOrder(int carry, Value items);
  Value UnlessEmpty(Value reduced, Value otherwise);
  Value FillList(int carry, Value items);
  Values OutputsOf(const Use& use, const Values& results);
  void Hand(const Use& use, const Values& outputs, std::vector<Node*>& dead);
  void InferAfter(const std::vector<const Node*>& changed);

  Splice& splice_;
  Builder& b_;
  const Uses& uses_;
  Node& loop_;
  MapLoop& map_;
  LoopOutputs outputs_;
  Value limit_;
  Value rows_;
  std::vector<Use> all_;
  Values items_;
  std::vector<Shape> shapes_;
  Values run_time_shapes_;
  bool joins_ = false;
  double folded_bytes_ = 0;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_MAP_RESULTS_H_
