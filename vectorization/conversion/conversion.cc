#include "hoist/vectorization/conversion/conversion.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/vectorization/conversion/batcher.h"
#include "hoist/vectorization/conversion/conversion_state.h"

namespace hoist {
namespace {

std::string InputName(const Node& node, int input) {
  for (const ArgSignature& arg : node.op->inputs) {
    input -= node.op->Count(arg, node.attrs);
    if (input < 0) return arg.name;
  }
  return "";
}

template <typename F>
std::vector<Lifted> InForm(const std::vector<Value>& values) {
  std::vector<Lifted> lifted(values.size());
  for (int i = 0; i < values.size(); ++i) lifted[i] = F{values[i]};
  return lifted;
}

}  // namespace

Conversion::Conversion(Graph& graph, State& state)
    : Builder(state.batcher.module(), graph, state.node.name), state_(state) {}

std::string_view Conversion::op() const { return state_.node.op->name; }
int Conversion::num_inputs() const { return state_.node.num_inputs(); }
int Conversion::num_outputs() const { return state_.node.num_outputs(); }
const AttrMap& Conversion::attrs() const { return state_.node.attrs; }
Value Conversion::rows() const { return state_.rows; }

const TensorType& Conversion::InputType(int input) const {
  return (input >= 0 && input < num_inputs() ? state_.node.inputs[input]
                                             : Value())
      .type();
}

const TensorType& Conversion::OutputType(int output) const {
  return output >= 0 && output < num_outputs() ? state_.node.types[output]
                                               : Value().type();
}

const AttrValue* Conversion::FindAttr(std::string_view name) const {
  return state_.node.op->AttrOrDefault(state_.node.attrs, name);
}

bool Conversion::IsBatched(int input) const {
  return input >= 0 && input < num_inputs() &&
         !state_.inputs[input].Is<hoist::Uniform>();
}

Value Conversion::Input(int input) {
  if (input < 0 || input >= num_inputs()) {
    return Fail(absl::InternalError(
        absl::StrCat("its converter reads input ", input, ", which it lacks")));
  }
  const Lifted& lifted = state_.inputs[input];
  if (lifted.form() > Form::kBatched && !IsHandle(InputType(input).dtype)) {
    return Fail(absl::UnimplementedError(
        absl::StrCat("the size of its input '", InputName(state_.node, input),
                     "' differs between rows")));
  }
  return lifted.value();
}

Value Conversion::Uniform(int input) {
  if (!IsBatched(input)) return Input(input);
  return Fail(absl::UnimplementedError(absl::StrCat(
      "its input '", InputName(state_.node, input), "' differs between rows")));
}

Value Conversion::Batched(int input) {
  return IsBatched(input) ? Input(input) : Tile(Input(input));
}

Value Conversion::Tile(Value uniform) {
  return Batch(*this, rows(), state_.sizes).Tile(uniform);
}

Value Conversion::RowShape(int input) {
  const Shape& shape = InputType(input).shape;
  if (shape.IsFullyKnown())
    return Constant(*KnownValues(shape.dims()), DType::kInt32);
  return IsBatched(input) ? DimsOf(Input(input), 1) : ShapeOf(Input(input));
}

Value Conversion::RowRank(int input) {
  if (InputRank(input) >= 0) return Constant(InputRank(input));
  return IsBatched(input) ? Sub(RankOf(Input(input)), 1) : RankOf(Input(input));
}

int64_t Conversion::BatchedAxis(int64_t axis, int rank) {
  constexpr int kBeyondAnyRank = 256;
  const int limit = rank >= 0 ? rank : kBeyondAnyRank;
  if (axis >= -limit && axis < limit) return axis >= 0 ? axis + 1 : axis;
  Fail(absl::InvalidArgumentError(
      absl::StrCat("its axis ", axis, " is out of range")));
  return 0;
}

Value Conversion::BatchedAxis(Value axes, int rank) {
  for (const int64_t axis : axes.type().Ints().value_or(std::vector<int64_t>()))
    BatchedAxis(axis, rank);
  if (axes.dtype() != DType::kInt64) axes = Cast(axes, DType::kInt32);
  return Add(axes, Cast(Op("GreaterEqual", {axes, 0}), axes.dtype()));
}

Value Conversion::Reuse(const Operands& inputs, const AttrMap& attrs) {
  AttrMap merged = attrs;
  // Attrs that start with an underscore are notes about the node for one row.
  for (const auto& [name, value] : state_.node.attrs) {
    if (merged.Find(name) == nullptr &&
        (!name.starts_with('_') || name == "_kernel")) {
      merged.Set(name, value);
    }
  }
  return Op(op(), inputs, std::move(merged));
}

void Conversion::RequireRows() { state_.result.requires_rows = true; }

absl::Status Conversion::Return(const std::vector<Value>& batched) {
  state_.result.outputs = InForm<hoist::Batched>(batched);
  return status();
}

absl::Status Conversion::ReturnUniform(const std::vector<Value>& uniform) {
  state_.result.outputs = InForm<hoist::Uniform>(uniform);
  return status();
}

absl::Status Conversion::Decline(std::string_view reason) {
  Fail(absl::UnimplementedError(reason));
  return status();
}

}  // namespace hoist
