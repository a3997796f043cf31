#include "hoist/converters/control_flow/loop.h"

#include <algorithm>
#include <vector>

#include "hoist/converters/control_flow/families.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {
namespace {

absl::Status RunTogether(Lifting& c, const Loop& loop) {
  std::vector<TensorType> types = {c.rows().type()};
  Append(types, loop.HeldTypes(RowCount(c.rows())));
  ValueReader results(BuildWhile(
      c, loop.name(), BatchedArguments(c.rows(), Value(), loop.Start(c)), types,
      [&](Builder& b, const Values& values) {
        ValueReader reader(values);
        const Value rows = reader.Next();
        return loop.Test(b, rows, reader.Next(loop.forms));
      },
      [&](Builder& b, const Values& values) {
        ValueReader reader(values);
        const Value rows = reader.Next();
        return BatchedArguments(
            rows, Value(),
            loop.Step(b, rows, Value(), reader.Next(loop.forms)));
      }));
  if (const Value rows = results.Next())
    SetPurpose(*rows.node(), PurposeOf(c.node()));
  return c.ReturnLifted(results.Next(loop.forms));
}

// The elements that compaction moves for each row.
double MovedBy(const CostModel& costs, const Loop& loop) {
  double moved = 1;
  for (int i = 0; i < loop.size(); ++i) {
    if (loop.forms[i] == Form::kUniform) continue;
    const HandleType* list = ListOf(loop.types[i]);
    moved += costs.Size(
        list == nullptr
            ? loop.types[i]
            : TensorType{.shape = list->item.shape.Batched(list->length)});
  }
  return moved;
}

// A loop that fills a list is taken to end where the list does.
Dim MostIterations(const Loop& loop) {
  for (int i = 0; i < loop.size(); ++i) {
    if (const HandleType* list = ListOf(loop.types[i]);
        list != nullptr && loop.changes(i))
      return list->length;
  }
  return {};
}

bool ChangesList(const Loop& loop) {
  for (int i = 0; i < loop.size(); ++i) {
    if (IsHandle(loop.types[i].dtype) && loop.changes(i)) return true;
  }
  return false;
}

// Beyond the first, an iteration may find all rows finished.
int StepsPerTest(const CostModel& costs, const Loop& loop) {
  return ChangesList(loop) || loop.cond->risks.with_only_idle_rows ||
                 loop.body->risks.with_only_idle_rows
             ? 1
             : costs.Unrolls(loop.cond->hoisted_work + loop.body->hoisted_work);
}

absl::Status RunByRow(Lifting& c, const Loop& unordered, BatchRequest request) {
  // Rows leave with different versions of a list that changes.
  request.forms = unordered.forms;
  for (int i = 0; i < unordered.size(); ++i) {
    if (unordered.changes(i) && ListOf(request.types[i]) != nullptr &&
        c.IsUsed(i)) {
      request.forms[i] = std::max(request.forms[i], Form::kBatched);
    }
    // They leave with different shapes of a tensor that grows.
    if (unordered.changes(i) && c.IsUsed(i) &&
        CanBeBoxed(c.sizes(), request.types[i]))
      request.forms[i] = Form::kBoxed;
  }
  HOIST_ASSIGN_OR_RETURN(Loop loop, Loop::Analyze(c, request));
  for (int i = 0; i < loop.size(); ++i) {
    const bool must_agree = loop.forms[i] != Form::kBoxed &&
                            (c.IsUsed(i) || loop.forms[i] != Form::kUniform);
    if (loop.changes(i) && must_agree &&
        !HasOneShape(c.sizes(), loop.types[i])) {
      return c.Decline(
          "rows leave it at different times, and the shape of a carry may "
          "change in between");
    }
  }
  request.forms = loop.forms;
  const CostModel& costs = c.module().costs();
  const double work = loop.body->risks.work;
  const double moved = MovedBy(costs, loop);
  const bool masks = CanMask(loop) && costs.MasksLoop(work, moved);
  const bool compacts =
      !masks || !costs.MasksToTheEnd(work, MostIterations(loop));
  if (c.module().target().is_exporter() && (compacts || ChangesList(loop)))
    return RunOnLiveRows(c, request);
  if (compacts) {
    request.rows = Dim();
    HOIST_ASSIGN_OR_RETURN(loop, Loop::Analyze(c, request));
  }
  if (masks) {
    const int steps = compacts ? 1 : StepsPerTest(costs, loop);
    request.masked = true;
    request.may_be_all_idle = steps > 1;
    const BatchedFunction* unmasked_cond = loop.cond;
    HOIST_ASSIGN_OR_RETURN(loop, Loop::Analyze(c, request));
    loop.cond = unmasked_cond;
    loop.steps_per_test = steps;
  }
  HOIST_RETURN_IF_ERROR(UseCallees(c, {loop.cond, loop.body}));
  // The body never runs for an empty batch.
  c.risks().without_rows = loop.cond->risks.without_rows;
  if (!compacts) return RunMasked(c, loop);
  return RunCompacted(
      c, loop,
      masks ? std::optional(costs.PatienceWith(work, moved)) : std::nullopt);
}

absl::Status ConvertWhile(Lifting& c) {
  BatchRequest request = c.RequestFor();
  request.masked = request.may_be_all_idle = false;
  // The outputs describe the carries of every iteration.
  request.types.assign(c.node().types.begin(), c.node().types.end());
  // An exporter could not widen a list inside the loop, even on trial.
  for (int i = 0; i < c.num_inputs() && c.module().target().is_exporter();
       ++i) {
    const HandleType* list = ListOf(c.InputType(i));
    if (list != nullptr && list->blank)
      request.forms[i] = std::max(request.forms[i], Form::kBatched);
  }
  HOIST_ASSIGN_OR_RETURN(const Loop loop, Loop::Analyze(c, request));
  if (loop.has_own_trips()) {
    HOIST_RETURN_IF_ERROR(RunByRow(c, loop, request));
  } else {
    HOIST_RETURN_IF_ERROR(UseCallees(c, {loop.cond, loop.body}));
    HOIST_RETURN_IF_ERROR(RunTogether(c, loop));
  }
  // It might never end for a row that should not run it.
  c.risks().with_idle_rows = c.risks().with_only_idle_rows = true;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Loop> Loop::Analyze(Lifting& c, BatchRequest request) {
  while (true) {
    HOIST_ASSIGN_OR_RETURN(const Callees callees, BatchCallees(c, request));
    if (callees.size() != 2) return c.Decline("it lacks a condition or a body");
    const std::vector<Form> before = request.forms;
    for (int i = 0; i < before.size(); ++i)
      request.forms[i] = std::max(before[i], callees[1]->result_forms[i]);
    if (request.forms == before)
      return Loop{request.types, request.forms, callees[0], callees[1]};
  }
}

std::vector<Lifted> Loop::Start(Lifting& c) const {
  std::vector<Lifted> carries(c.inputs().begin(), c.inputs().end());
  for (int i = 0; i < size(); ++i)
    carries[i] =
        c.batch().Widen(carries[i], c.InputType(i), types[i], forms[i]);
  return carries;
}

std::vector<TensorType> Loop::HeldTypes(Dim rows) const {
  std::vector<TensorType> held;
  for (int i = 0; i < size(); ++i)
    Append(held, hoist::HeldTypes(types[i], forms[i], rows));
  return held;
}

Value Loop::Test(Builder& b, Value rows,
                 const std::vector<Lifted>& carries) const {
  return Truth(b, InlineBatched(b, *cond, rows, Value(), carries)[0],
               cond->source.results[0].type());
}

std::vector<Lifted> Loop::Step(Builder& b, Value rows, Value live,
                               const std::vector<Lifted>& carries) const {
  const SizeTable sizes = SizesOf(types, carries);
  std::vector<Lifted> next = InlineBatched(b, *body, rows, live, carries);
  for (int i = 0; i < size(); ++i) {
    // TensorFlow knows a carry for invariant only if it is returned as it came.
    next[i] = changes(i) ? Batch(b, rows, sizes)
                               .Widen(next[i], body->source.results[i].type(),
                                      types[i], forms[i])
                         : carries[i];
  }
  return next;
}

void RegisterLoops(LiftingRegistry& registry) {
  registry.Add({"StatelessWhile", "While"}, ConvertWhile,
               "if the condition differs by row, the carries keep their ranks, "
               "and lists the shape of their items");
}

}  // namespace hoist
