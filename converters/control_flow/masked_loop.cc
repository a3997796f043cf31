#include <cstdint>
#include <vector>

#include "hoist/converters/control_flow/loop.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

enum class ListUpdate : uint8_t { kSetsItems, kAlsoAppends, kOther };

// A masked body leaves the items of idle rows as they are, and what it appends
// for them lies past their length. Any other change would reach them.
ListUpdate UpdateOf(const Loop& loop, int carry) {
  ListUpdate update = ListUpdate::kSetsItems;
  Value list = SkipIdentities(loop.body->source.results[carry]);
  for (; list != loop.body->source.parameters[carry];
       list = SkipIdentities(list.node()->inputs[0])) {
    const Node& node = *list.node();
    if (node.Is("TensorListPushBack")) {
      update = ListUpdate::kAlsoAppends;
    } else if (!node.Is("TensorListSetItem") ||
               node.Attr<bool>("resize_if_index_out_of_bounds")) {
      return ListUpdate::kOther;
    }
  }
  return update;
}

bool IsList(const Loop& loop, int carry) {
  return ListOf(loop.types[carry]) != nullptr;
}

// What rows leave with that the carry itself does not keep: the value of a
// uniform tensor, or the length of a list.
Lifted Observe(Builder& b, const Loop& loop, int carry, const Lifted& value) {
  return IsList(loop, carry)
             ? Uniform{b.Op("TensorListLength", {value.value()})}
             : value;
}

}  // namespace

bool CanMask(const Loop& loop) {
  if (loop.cond->risks.with_idle_rows || loop.body->risks.with_idle_rows)
    return false;
  for (int i = 0; i < loop.size(); ++i) {
    if (loop.forms[i] == Form::kBoxed) return false;
    if (!loop.changes(i) || !IsHandle(loop.types[i].dtype)) continue;
    if (!IsList(loop, i) || loop.forms[i] == Form::kPadded ||
        UpdateOf(loop, i) == ListUpdate::kOther)
      return false;
  }
  return true;
}

Progress Mask(const Lifting& c, Batch outer, const Loop& loop,
              const Progress& start, Value patience) {
  Values initial = BatchedArguments(outer.rows(), start.goes_on, start.carries);
  std::vector<TensorType> types = {
      outer.rows().type(),
      {DType::kBool, Shape::Vector(RowCount(outer.rows()))}};
  Append(types, loop.HeldTypes(RowCount(outer.rows())));

  // Each of these gets one more carry, for what its rows have left with.
  std::vector<int> observed;
  for (int i = 0; i < loop.size(); ++i) {
    const bool hides_rows =
        IsList(loop, i)
            ? loop.changes(i) && UpdateOf(loop, i) == ListUpdate::kAlsoAppends
            : loop.changes(i) && loop.forms[i] == Form::kUniform;
    if (!c.IsUsed(i) || !hides_rows) continue;
    observed.push_back(i);
    initial.push_back(outer.Tile(
        Observe(outer.builder(), loop, i, start.carries[i]).value()));
    types.push_back({initial.back().dtype(), initial.back().shape()});
  }
  if (patience) {
    initial.push_back(patience);
    types.push_back({DType::kFloat, Shape::Scalar()});
  }

  const auto step = [&](Builder& b, const Values& values) {
    ValueReader reader(values);
    const Value rows = reader.Next();
    const Value live = reader.Next();
    const std::vector<Lifted> carries = reader.Next(loop.forms);
    const SizeTable sizes;
    Batch batch(b, rows, sizes);
    std::vector<Lifted> next = loop.Step(b, rows, live, carries);
    const Value still_live =
        b.Op("LogicalAnd", {live, loop.Test(b, rows, next)});
    Values finals;
    for (const int i : observed)
      finals.push_back(batch.Choose(live, Observe(b, loop, i, next[i]),
                                    reader.Next(Form::kBatched)));
    for (int i = 0; i < loop.size(); ++i) {
      if (c.IsUsed(i) && loop.changes(i) && loop.forms[i] == Form::kBatched &&
          !IsList(loop, i)) {
        next[i] = Batched{batch.Choose(live, next[i], carries[i])};
      }
    }
    Values results = BatchedArguments(rows, still_live, next);
    Append(results, finals);
    if (patience) {
      const Value idle =
          b.Cast(b.Op("LogicalNot", {still_live}), DType::kFloat);
      results.push_back(b.Sub(reader.Next(), b.Op("Sum", {idle, 0})));
    }
    return results;
  };
  ValueReader reader(BuildWhile(
      outer.builder(), loop.name(), initial, types,
      [&](Builder& b, const Values& values) {
        const Value any = b.Op("Any", {values[1], 0});
        return patience ? b.Op("LogicalAnd",
                               {any, b.Op("Greater", {values.back(), 0})})
                        : any;
      },
      [&](Builder& b, Values values) {
        for (int i = 0; i < loop.steps_per_test; ++i) values = step(b, values);
        return values;
      }));
  reader.Next();
  Progress end{reader.Next(), reader.Next(loop.forms)};
  end.left_with = end.carries;
  for (const int i : observed) {
    if (IsList(loop, i)) {
      const Lifted list =
          outer.Widen(end.carries[i], loop.types[i], Form::kPadded);
      end.left_with[i] = list.As<Padded>().WithSize(0, reader.Next());
    } else {
      end.left_with[i] = reader.Next(Form::kBatched);
    }
  }
  return end;
}

absl::Status RunMasked(Lifting& c, const Loop& loop) {
  const std::vector<Lifted> start = loop.Start(c);
  std::vector<Lifted> outputs =
      Mask(c, c.batch(), loop, {loop.Test(c, c.rows(), start), start}, Value())
          .left_with;
  for (int i = 0; i < loop.size(); ++i)
    outputs[i] = !c.IsUsed(i)      ? Lifted()
                 : loop.changes(i) ? outputs[i]
                                   : c.input(i);
  return c.ReturnLifted(std::move(outputs));
}

}  // namespace hoist
