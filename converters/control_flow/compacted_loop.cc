// An outer loop drops the rows that have finished. An inner one runs the
// others, and moves no rows.

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/converters/control_flow/loop.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/xla.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// The rows that are still in the loop.
struct Active {
  // Where each is in the whole batch; -1 for a stand-in.
  Value positions;
  std::vector<Lifted> carries;
};

// From the positions of the active rows and whether each goes on, to which of
// them to take and their positions.
Values DropFinished(Builder& b, const Values& arguments) {
  const Value kept = Positions(b, /*mask=*/arguments[1]);
  return {kept, b.Gather(arguments[0], kept)};
}

// XLA loses track of a number of rows that shrinks in a loop. There, a finished
// row becomes a stand-in: a copy of one that goes on, whose results XLA's
// scatter ignores.
Values ReplaceFinished(Builder& b, const Values& arguments) {
  const Value positions = arguments[0];
  const Value goes_on = arguments[1];
  const Value stays =
      b.Op("LogicalAnd", {goes_on, b.Op("GreaterEqual", {positions, 0})});
  const Value own = b.Range(0, b.DimOf(positions, 0));
  const Value model = b.Op("Max", {b.Select(stays, own, 0), 0});
  return {b.Select(stays, own, model), b.Select(stays, positions, -1)};
}

Active KeepRows(Builder& b, const Loop& loop, Value rows,
                const SizeTable& sizes, Active active, Value goes_on) {
  ValueReader choice(BuildXlaChoice(b, loop.name() + "_keep",
                                    {active.positions, goes_on},
                                    ReplaceFinished, DropFinished));
  const Value kept = choice.Next();
  active.positions = choice.Next();
  Batch batch(b, rows, sizes);
  for (int i = 0; i < loop.size(); ++i)
    active.carries[i] = batch.Take(active.carries[i], loop.types[i], kept);
  return active;
}

Progress RunUntilOneFinishes(Builder& b, const Loop& loop, Value rows,
                             const Progress& start) {
  std::vector<TensorType> types = {rows.type(),
                                   {DType::kBool, start.goes_on.shape()}};
  Append(types, loop.HeldTypes(RowCount(rows)));
  ValueReader results(BuildWhile(
      b, loop.name(), BatchedArguments(rows, start.goes_on, start.carries),
      types,
      [](Builder& inner, const Values& values) {
        return inner.Op("All", {values[1], 0});
      },
      [&](Builder& inner, const Values& values) {
        ValueReader reader(Values(values.begin() + 2, values.end()));
        const std::vector<Lifted> next =
            loop.Step(inner, values[0], Value(), reader.Next(loop.forms));
        return BatchedArguments(values[0], loop.Test(inner, values[0], next),
                                next);
      }));
  results.Next();
  const Value goes_on = results.Next();
  const std::vector<Lifted> last = results.Next(loop.forms);
  return {goes_on, last, last};
}

Progress RunForAWhile(const Lifting& c, Batch batch, const Loop& loop,
                      const std::vector<Lifted>& carries,
                      std::optional<CostModel::Patience> patience) {
  Builder& b = batch.builder();
  const Progress start{batch.Tile(b.Constant(1, DType::kBool)), carries};
  if (!patience) return RunUntilOneFinishes(b, loop, batch.rows(), start);
  const Value rows = b.Cast(batch.rows(), DType::kFloat);
  return Mask(c, batch, loop, start,
              b.Add(b.Mul(rows, patience->per_row), patience->once));
}

}  // namespace

absl::Status RunCompacted(Lifting& c, const Loop& loop,
                          std::optional<CostModel::Patience> patience) {
  const std::vector<Lifted> start = loop.Start(c);
  const Active first =
      KeepRows(c, loop, c.rows(), c.sizes(), {c.Range(0, c.rows()), start},
               loop.Test(c, c.rows(), start));
  std::vector<TensorType> types = {{DType::kInt32, Shape::OfRank(1)}};
  Append(types, loop.HeldTypes(Dim()));

  // The results have all rows, and start as those of a row that never iterates.
  std::vector<int> collected;
  std::vector<Lifted> results;
  for (int i = 0; i < loop.size(); ++i) {
    if (!c.IsUsed(i) || !loop.changes(i)) continue;
    collected.push_back(i);
    const Form form =
        std::max(c.batch().DenseForm(loop.types[i]), loop.forms[i]);
    results.push_back(
        c.batch().Widen(c.input(i), c.InputType(i), loop.types[i], form));
    Append(types, HeldTypes(loop.types[i], form, RowCount(c.rows())));
  }
  const std::vector<Form> result_forms = FormsOf(results);
  const auto flatten = [](const Active& active,
                          const std::vector<Lifted>& finals) {
    Values values = BatchedArguments(active.positions, Value(), active.carries);
    Append(values, Flatten(finals));
    return values;
  };

  const auto body = [&](Builder& b, const Values& values) {
    ValueReader reader(values);
    Active active{reader.Next(), reader.Next(loop.forms)};
    std::vector<Lifted> finals = reader.Next(result_forms);
    const Value rows = b.DimOf(active.positions, 0);
    const SizeTable sizes = SizesOf(loop.types, active.carries);
    Batch batch(b, rows, sizes);
    const Progress end = RunForAWhile(c, batch, loop, active.carries, patience);
    for (int i = 0; i < loop.size(); ++i) {
      if (loop.changes(i)) active.carries[i] = end.carries[i];
    }
    for (int k = 0; k < collected.size(); ++k) {
      const int i = collected[k];
      finals[k] = batch.Put(
          finals[k], active.positions,
          batch.Widen(end.left_with[i], loop.types[i], result_forms[k]));
    }
    return flatten(
        KeepRows(b, loop, rows, sizes, std::move(active), end.goes_on), finals);
  };
  ValueReader reader(BuildWhile(
      c, loop.name() + "_compacting", flatten(first, results), types,
      [](Builder& b, const Values& values) {
        return b.Op("Any", {b.Op("GreaterEqual", {values[0], 0}), 0});
      },
      body));
  reader.Next();
  reader.Next(loop.forms);

  std::vector<Lifted> outputs(loop.size());
  for (int i = 0; i < loop.size(); ++i)
    outputs[i] = loop.changes(i) ? Lifted() : c.input(i);
  for (int k = 0; k < collected.size(); ++k)
    outputs[collected[k]] = reader.Next(result_forms[k]);
  return c.ReturnLifted(std::move(outputs));
}

}  // namespace hoist
