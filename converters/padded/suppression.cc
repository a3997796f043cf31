// Non-maximum suppression. Each version takes the best box that is left, the
// first of equals, and drops or weakens those that overlap it.

#include <cstdint>
#include <limits>
#include <vector>

#include "hoist/converters/common/folding.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

// The operands of any version. The last four are scalars, or have one number
// for each row.
struct Problem {
  // Or their overlaps.
  Padded boxes;
  Padded scores;
  // No more than there are boxes.
  Value most;
  Value overlap;
  Value least_score;
  // Null unless it may be soft.
  Value sigma;
};

// What is picked in each row, in order, and how many. `scores` may be null.
struct Picks {
  Value indices;
  Value scores;
  Value count;
};

bool TakesOverlaps(const Conversion& c) { return c.op().ends_with("Overlaps"); }

Problem ProblemOf(Lifting& c) {
  Problem p{c.PaddedInput(0), c.PaddedInput(1)};
  std::vector sides = {SideOf(c, 0, p.boxes, 0), SideOf(c, 1, p.scores, 0)};
  if (TakesOverlaps(c)) sides.push_back(SideOf(c, 0, p.boxes, 1));
  Padded::Agree(c, sides);
  p.most =
      c.Op("Minimum", {CheckedSize(c, SizeIn(c, 2)), p.scores.Capacity(c)});
  const auto input = [&](int i) { return c.Op("StopGradient", {c.Input(i)}); };
  p.overlap = c.num_inputs() > 3 ? input(3)
                                 : c.Constant(c.Attr<float>("iou_threshold"));
  // The first two versions leave out the lowest finite score too.
  p.least_score =
      c.num_inputs() > 4
          ? input(4)
          : c.Constant(double{std::numeric_limits<float>::lowest()});
  if (c.num_inputs() > 5 && ConstantNumber(c.node().inputs[5]) != 0)
    p.sigma = input(5);
  p.boxes = p.boxes.WithValue(c.Op("StopGradient", {p.boxes.value()}));
  p.scores =
      p.scores.WithValue(c.Op("StopGradient", {p.scores.Filled(c, kNever)}));
  return p;
}

// CombinedNonMaxSuppression takes a batch, but breaks ties in no set way and
// gives no indices. So it gets each box's rank for a score.
Picks PickByRank(Lifting& c, const Problem& p) {
  const Value all = p.scores.value();
  const Value is_candidate = c.Op("Greater", {all, Column(c, p.least_score)});
  const Value count = c.Op("Sum", {c.Cast(is_candidate, DType::kInt32), 1});
  // The kernel needs a box, and room for one.
  const Value width = c.Op("Maximum", {Longest(c, count), 1});
  const Value keys =
      Grow(c, c.Select(is_candidate, all, kNever), c.Constant(1));
  const Value order = c.Op("TopKV2", {keys, width}).output(1);
  const Value places = c.Range(0, width);
  const Value ranks = c.Select(c.Op("Less", {places, Column(c, count)}),
                               c.Sub(width, places), 0);
  const Value boxes =
      GatherAlongRows(c, Grow(c, p.boxes.value(), c.Constant(1)), order, 1);
  const Value room = c.Op("Maximum", {Longest(c, p.most), 1});
  const Value kept =
      c.Op("CombinedNonMaxSuppression",
           {c.ExpandDims(boxes, 2), Column(c, c.Cast(ranks, DType::kFloat)),
            room, room, p.overlap, 0.5},
           {{"clip_boxes", false}});
  const Value picked =
      c.Sub(width, c.Op("Maximum", {c.Cast(kept.output(1), DType::kInt32), 1}));
  const Value indices = c.Gather(order, picked, 1, 1);
  return {indices, c.Gather(keys, indices, 1, 1),
          c.Op("Minimum", {kept.output(3), p.most})};
}

// The intersection over union of each of `boxes` with one box in each row.
Value Overlaps(Builder& b, Value boxes, Value best) {
  const Values all =
      b.Op("Unpack", {boxes}, {{"num", 4}, {"axis", 2}}).outputs();
  if (all.empty()) return {};
  Value area;
  Value shared;
  for (int side = 0; side < 2; ++side) {
    const Value low = b.Op("Minimum", {all[side], all[side + 2]});
    const Value high = b.Op("Maximum", {all[side], all[side + 2]});
    const Value common = b.Op(
        "Maximum", {b.Sub(b.Op("Minimum", {high, b.Gather(high, best, 1, 1)}),
                          b.Op("Maximum", {low, b.Gather(low, best, 1, 1)})),
                    0});
    area = area ? b.Mul(area, b.Sub(high, low)) : b.Sub(high, low);
    shared = shared ? b.Mul(shared, common) : common;
  }
  return b.Op("DivNoNan",
              {shared, b.Sub(b.Add(area, b.Gather(area, best, 1, 1)), shared)});
}

// One pass over the batch for each pick, of at most `limit`.
Picks PickInTurn(Lifting& c, const Problem& p, Value limit) {
  enum Carry : uint8_t {
    kStep,
    kLimit,
    kLeft,
    kIndices,
    kScores,
    kBoxes,
    kOverlap,
    kLeast,
    kScale
  };
  const Value all = p.scores.value();
  const Value least = Column(c, p.least_score);
  const Value shape = c.Vector({c.rows(), Longest(c, p.most)});
  const Value scale =
      p.sigma ? c.Op("DivNoNan", {-0.5, p.sigma}) : c.Constant(0.0);
  const Values initial = {c.Constant(0),
                          limit,
                          c.Select(c.Op("Greater", {all, least}), all, kNever),
                          c.Zeros(shape, DType::kInt32),
                          c.Op("Fill", {shape, kNever}),
                          p.boxes.value(),
                          Column(c, p.overlap),
                          least,
                          Column(c, scale)};
  const auto step = [&](Builder& b, Values x) {
    const Value best = Column(
        b, b.Op("ArgMax", {x[kLeft], 1}, {{"output_type", DType::kInt32}}));
    const Value is_now =
        b.Op("Equal", {b.Range(0, b.DimOf(x[kIndices], 1)), x[kStep]});
    x[kIndices] = b.Select(is_now, best, x[kIndices]);
    x[kScores] = b.Select(is_now, b.Gather(x[kLeft], best, 1, 1), x[kScores]);
    const Value overlaps = TakesOverlaps(c)
                               ? b.Squeeze(b.Gather(x[kBoxes], best, 2, 1), {2})
                               : Overlaps(b, x[kBoxes], best);
    Value stays = b.Op("LessEqual", {overlaps, x[kOverlap]});
    if (p.sigma) {
      x[kLeft] = b.Mul(
          x[kLeft], b.Op("Exp", {b.Mul(b.Mul(x[kScale], overlaps), overlaps)}));
      stays = b.Op("LogicalAnd",
                   {b.Op("LogicalOr", {stays, b.Op("Less", {x[kScale], 0})}),
                    b.Op("Greater", {x[kLeft], x[kLeast]})});
    }
    const Value is_other =
        b.Op("NotEqual", {b.Range(0, b.DimOf(x[kLeft], 1)), best});
    x[kLeft] =
        b.Select(b.Op("LogicalAnd", {stays, is_other}), x[kLeft], kNever);
    x[kStep] = b.Add(x[kStep], 1);
    return x;
  };
  std::vector<TensorType> types = TypesOf(initial);
  types[kStep].elements = types[kIndices].elements = nullptr;
  Values last = BuildWhile(
      c, c.graph().name + "_picks", initial, types,
      [](Builder& b, const Values& x) {
        return b.Op(
            "LogicalAnd",
            {b.Op("Less", {x[kStep], x[kLimit]}),
             b.Op("Greater", {b.Op("Max", {x[kLeft], {0, 1}}), kNever})});
      },
      step);
  last.resize(initial.size());
  const Value is_pick =
      c.Cast(c.Op("Greater", {last[kScores], kNever}), DType::kInt32);
  return {last[kIndices], last[kScores],
          c.Op("Minimum", {c.Op("Sum", {is_pick, 1}), p.most})};
}

// Whether the batched forms could differ from the kernel: an overlap may be
// NaN, or a score could grow by being weakened.
Value IsUnusual(Lifting& c, const Problem& p) {
  // Below this sum of squares, no area overflows.
  constexpr double kLargest = 1e36;
  const Value unusual =
      c.Op("LogicalNot",
           {c.Op("Less", {c.Op("L2Loss", {p.boxes.value()}), kLargest})});
  if (!p.sigma) return unusual;
  const Value scores = p.scores.value();
  const Value is_odd =
      c.Op("LogicalOr", {c.Op("Less", {scores, 0}), c.Op("IsInf", {scores})});
  const Value is_candidate =
      c.Op("Greater", {scores, Column(c, p.least_score)});
  return c.Op("LogicalOr",
              {unusual, c.Op("Any", {c.Op("LogicalAnd", {is_odd, is_candidate}),
                                     {0, 1}})});
}

// The op itself on each row, where `is_needed` holds.
Picks Redone(Lifting& c, const Problem& p, const Picks& picks,
             Value is_needed) {
  Values arguments = {p.boxes.value(), p.boxes.Shapes(c), p.scores.value(),
                      p.scores.Shapes(c), c.batch().ForEachRow(p.most)};
  for (int i = 3; i < c.num_inputs(); ++i) arguments.push_back(c.Batched(i));
  const Values redone = RedoByRow(
      c, is_needed, {picks.indices, picks.scores, picks.count}, arguments,
      [&](Builder& b, const Values& row) {
        Values inputs = {OwnPart(b, row[0], row[1]),
                         OwnPart(b, row[2], row[3])};
        inputs.insert(inputs.end(), row.begin() + 4, row.end());
        AttrMap attrs;
        if (c.num_inputs() == 3)
          attrs.Set("iou_threshold", c.Attr<float>("iou_threshold"));
        const Value indices = b.Op(c.op(), inputs, attrs);
        const Value scores = c.num_outputs() > 2 ? indices.output(1)
                                                 : b.Gather(inputs[1], indices);
        return Values{indices, scores, b.DimOf(indices, 0)};
      });
  return {redone[0], redone[1], redone[2]};
}

absl::Status ConvertSuppression(Lifting& c) {
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.InputRank(i) != std::max(2 - i, 0) ||
        (i != 2 && c.InputType(i).dtype != DType::kFloat))
      return c.Decline(
          "its operands are not known to be floats of the right ranks");
  }
  const Problem p = ProblemOf(c);
  Value by_row = IsUnusual(c, p);
  Picks picks;
  if (!p.sigma && !TakesOverlaps(c) && p.overlap.rank() == 0) {
    picks = PickByRank(c, p);
  } else {
    const Value most = Longest(c, p.most);
    const Value work = c.Mul(c.Cast(most, DType::kInt64),
                             c.Cast(p.scores.Capacity(c), DType::kInt64));
    const Value is_slower =
        c.Op("Greater", {work, c.module().costs().most_compared_boxes()});
    if (is_slower.type().Int() == 1)
      return c.Decline(
          "it compares so many boxes that its own kernel is faster");
    by_row = c.Op("LogicalOr", {by_row, is_slower});
    picks = PickInTurn(c, p, c.Select(by_row, 0, most));
  }
  picks = Redone(c, p, picks, by_row);

  std::vector<Lifted> outputs;
  for (const Value items : {picks.indices, picks.scores}) {
    if (outputs.size() == 1 && c.num_outputs() < 3) break;
    Padded output(items, picks.count);
    if (c.Attr<bool>("pad_to_max_output_size")) {
      const Value size = SizeIn(c, 2);
      const Value capacity = Longest(c, size);
      output = Padded(output.Filled(c, 0))
                   .GrownTo(c, 0, capacity)
                   .CutTo(c, 0, capacity)
                   .WithSize(0, size);
    }
    outputs.emplace_back(output);
  }
  if (c.num_outputs() > 1) outputs.emplace_back(Batched{picks.count});
  return c.ReturnLifted(std::move(outputs));
}

}  // namespace

void RegisterSuppression(Converters& converters) {
  converters.AddSource(converters.padded,
                       {"NonMaxSuppression", "NonMaxSuppressionV2",
                        "NonMaxSuppressionV3", "NonMaxSuppressionV4",
                        "NonMaxSuppressionV5", "NonMaxSuppressionWithOverlaps"},
                       ConvertSuppression,
                       "it is of float32, and the ranks are known");
  converters.tensors.Add("CombinedNonMaxSuppression", WithRowsFoldedOn(2),
                         "the sizes and thresholds are uniform");
}

}  // namespace hoist
