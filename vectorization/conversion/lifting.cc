#include "hoist/vectorization/conversion/lifting.h"

#include <utility>
#include <vector>

#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/rewrite/transaction.h"
#include "hoist/vectorization/conversion/batcher.h"
#include "hoist/vectorization/conversion/conversion_state.h"

namespace hoist {

absl::StatusOr<Converted> Lifting::Run(const LiftingConverter& convert,
                                       Graph& graph, const Site& site) {
  Transaction attempt(graph);
  State state{site};
  Lifting lifting(graph, state);
  HOIST_RETURN_IF_ERROR(convert(lifting));
  HOIST_RETURN_IF_ERROR(lifting.status());
  attempt.Commit();
  return std::move(state.result);
}

const Node& Lifting::node() const { return state_.node; }
absl::Span<const Lifted> Lifting::inputs() const { return state_.inputs; }
bool Lifting::IsUsed(int output) const { return state_.used[output]; }
const SizeTable& Lifting::sizes() const { return state_.sizes; }
Value Lifting::live() const { return state_.live; }
bool Lifting::packs() const { return state_.packs; }
LoopKind Lifting::origin() const { return state_.origin; }

Padded Lifting::PaddedInput(int index) {
  state_.result.pads |= input(index).is_irregular();
  return input(index).is_irregular() ? input(index).Pad(*this)
                                     : Padded(Batched(index));
}

Packed Lifting::PackedInput(int index) {
  if (InputRank(index) < 1)
    Fail(absl::UnimplementedError("its input is not known to have items"));
  return input(index).is_irregular() ? input(index).Pack(*this)
                                     : Packed::OfRows(*this, Batched(index));
}

absl::Status Lifting::ReturnLifted(std::vector<Lifted> outputs) {
  state_.result.outputs = std::move(outputs);
  return status();
}

void Lifting::SetInput(int index, const Lifted& value) {
  state_.inputs[index] = value;
}

absl::StatusOr<std::vector<Lifted>> Lifting::ConvertTensors() {
  HOIST_RETURN_IF_ERROR(
      state_.batcher.converters().tensors.Find(op())->convert(*this));
  return state_.result.outputs;
}

absl::StatusOr<std::vector<Lifted>> Lifting::ConvertInside(
    Builder& b, Value rows, std::vector<Lifted> inputs,
    const LiftingConverter& convert) const {
  Site inner = state_;
  inner.rows = rows;
  inner.inputs = std::move(inputs);
  HOIST_ASSIGN_OR_RETURN(Converted converted, Run(convert, b.graph(), inner));
  return std::move(converted.outputs);
}

BatchRequest Lifting::RequestFor(int first) const {
  return {.rows = RowCount(rows()),
          .types = TypesOf(absl::MakeConstSpan(node().inputs).subspan(first)),
          .forms = FormsOf(inputs().subspan(first)),
          .masked = static_cast<bool>(live()),
          .may_be_all_idle = state_.may_be_all_idle,
          .origin = origin()};
}

absl::StatusOr<const BatchedFunction*> Lifting::BatchFunction(
    const FunctionRef& function, const BatchRequest& request) {
  return state_.batcher.BatchFunction(function, request);
}

void Lifting::Runs(const Callees& callees) {
  risks() = {};
  for (const BatchedFunction* callee : callees) risks() |= callee->risks;
  state_.result.callees = callees;
}

Risks& Lifting::risks() {
  std::optional<Risks>& risks = state_.result.risks;
  return risks ? *risks : risks.emplace();
}

}  // namespace hoist
