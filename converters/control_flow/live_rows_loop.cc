#include <algorithm>
#include <vector>

#include "hoist/converters/control_flow/live_rows.h"
#include "hoist/converters/control_flow/loop.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/module.h"

namespace hoist {
namespace {

// `values` are whether each row goes on, and the carries.
Values StepLiveRows(Builder& b, const Loop& loop, const Values& values) {
  ValueReader reader(values);
  const Value goes_on = reader.Next();
  std::vector<Lifted> carries = reader.Next(loop.forms);
  const LiveRows live(b, goes_on);
  const std::vector<Lifted> next =
      loop.Step(b, live.count(), Value(), live.Take(carries, loop.types));
  for (int i = 0; i < loop.size(); ++i) {
    if (!loop.changes(i)) continue;
    carries[i] = next[i].Is<Uniform>()
                     ? next[i]
                     : Batched{live.Put(carries[i].value(), next[i].value())};
  }
  return BatchedArguments(live.Put(goes_on, loop.Test(b, live.count(), next)),
                          Value(), carries);
}

}  // namespace

absl::Status RunOnLiveRows(Lifting& c, BatchRequest request) {
  request.rows = Dim();
  HOIST_ASSIGN_OR_RETURN(Loop loop, Loop::Analyze(c, request));
  // Rows leave with different values of it.
  for (int i = 0; i < loop.size(); ++i) {
    if (loop.changes(i) && c.IsUsed(i))
      request.forms[i] = std::max(request.forms[i], Form::kBatched);
  }
  HOIST_ASSIGN_OR_RETURN(loop, Loop::Analyze(c, request));
  for (int i = 0; i < loop.size(); ++i) {
    if (loop.changes(i) && loop.forms[i] > Form::kBatched)
      return c.module().target().Refusal("needs carries of one shape");
  }
  HOIST_RETURN_IF_ERROR(UseCallees(c, {loop.cond, loop.body}));
  c.risks().without_rows = loop.cond->risks.without_rows;
  const std::vector<Lifted> start = loop.Start(c);
  HOIST_RETURN_IF_ERROR(LiveRows::Check(c, loop.body->risks.work, start));

  const Dim rows = RowCount(c.rows());
  std::vector<TensorType> types = {{DType::kBool, Shape::Vector(rows)}};
  Append(types, loop.HeldTypes(rows));
  ValueReader results(BuildWhile(
      c, loop.name(),
      BatchedArguments(loop.Test(c, c.rows(), start), Value(), start), types,
      [](Builder& b, const Values& values) {
        return b.Op("Any", {values[0], 0});
      },
      [&](Builder& b, const Values& values) {
        return StepLiveRows(b, loop, values);
      }));
  results.Next();
  return c.ReturnLifted(results.Next(loop.forms));
}

}  // namespace hoist
