#ifndef HOIST_VECTORIZATION_CONVERSION_CONVERSION_H_
#define HOIST_VECTORIZATION_CONVERSION_CONVERSION_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// The conversion of one node, written for one row, into nodes that work on all.
//
// A value is either uniform, the same for all rows, or batched, with the rows
// along a new axis 0. A converter reads the node's inputs in one of these
// forms, emits nodes with the methods of Builder, and ends with Return(),
// ReuseOp() or Decline():
//
//   absl::Status ConvertCumsum(Conversion& c) {
//     const Value axis = c.BatchedAxis(c.Uniform(1), c.InputRank(0));
//     return c.ReuseOp({c.Batched(0), axis});
//   }
//
// A converter is called only if some input is batched, or the op draws random
// numbers. If anything fails, what it emitted is removed and the node stays in
// a loop, with the error as the reason.
//
// The batch can be empty only if all the node's shapes are fully known.
class Conversion : public Builder {
 public:
  // The node, as it was written for one row.
  std::string_view op() const;
  int num_inputs() const;
  int num_outputs() const;
  const TensorType& InputType(int input) const;
  const TensorType& OutputType(int output) const;
  // -1 if unknown.
  int InputRank(int input) const { return InputType(input).shape.rank(); }
  // As written, without defaults.
  const AttrMap& attrs() const;
  // The attr, or else its default. AttrValue::Get() lists the types.
  template <typename T>
  T Attr(std::string_view name) const {
    const AttrValue* value = FindAttr(name);
    return value == nullptr ? T() : value->Get<T>();
  }

  // The number of rows, an int32 scalar.
  Value rows() const;

  bool IsBatched(int input) const;
  // The input in whichever form it has.
  Value Input(int input);
  // Fails unless the input is uniform.
  Value Uniform(int input);
  // Repeats the input for each row if it is uniform.
  Value Batched(int input);
  // Repeats a uniform value for each row.
  Value Tile(Value uniform);

  // The shape and rank that the input has in each row, in int32.
  Value RowShape(int input);
  Value RowRank(int input);

  // Where the axes of a row that has `rank` axes (-1 if unknown) lie once it is
  // batched: those that count from the front move right by one. Fails if an
  // axis is known to be out of range, as it could then hit the batch axis.
  int64_t BatchedAxis(int64_t axis, int rank);
  Value BatchedAxis(Value axes, int rank);

  // Emits the node's own op and attrs, with other inputs and with `attrs`
  // changed.
  Value Reuse(const Operands& inputs, const AttrMap& attrs = {});

  // Says that the emitted nodes are wrong or fail when there are no rows. They
  // are then skipped for an empty batch.
  void RequireRows();

  // These end the conversion, with one value for each output of the node.
  absl::Status Return(const std::vector<Value>& batched);
  absl::Status ReturnUniform(const std::vector<Value>& uniform);
  absl::Status Return(Value batched) { return Return(std::vector{batched}); }
  absl::Status ReturnUniform(Value uniform) {
    return ReturnUniform(std::vector{uniform});
  }
  absl::Status ReuseOp(const Operands& inputs, const AttrMap& attrs = {}) {
    return Return(Reuse(inputs, attrs).outputs());
  }
  // `reason` completes "The op stays in the loop because ...".
  absl::Status Decline(std::string_view reason);

 private:
  friend class Lifting;
  struct State;

  Conversion(Graph& graph, State& state);

  const AttrValue* FindAttr(std::string_view name) const;

  State& state_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_CONVERSION_H_
