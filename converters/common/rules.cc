#include "hoist/converters/common/rules.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

absl::Status ConvertWithLeadingAxes(Conversion& c) {
  return c.ReuseOp(BatchedThenUniform(c, c.num_inputs()));
}

Converter WithLeadingAxesOn(int count) {
  return [count](Conversion& c) {
    return c.ReuseOp(BatchedThenUniform(c, count));
  };
}

Operands BatchedThenUniform(Conversion& c, int count) {
  Operands inputs;
  for (int i = 0; i < c.num_inputs(); ++i)
    inputs.emplace_back(i < count ? c.Batched(i) : c.Uniform(i));
  return inputs;
}

BroadcastOperand OperandOf(Conversion& c, int input) {
  return {c.Input(input), c.IsBatched(input)};
}

std::vector<Value> AlignRanks(Conversion& c,
                              const std::vector<BroadcastOperand>& operands) {
  // Counting the batch axis, also for an operand that lacks it.
  const auto rank_of = [](const BroadcastOperand& x) {
    return x.value.rank() < 0 ? -1 : x.value.rank() + (x.batched ? 0 : 1);
  };
  Value common_rank;
  std::vector<Value> aligned;
  for (const BroadcastOperand& operand : operands) {
    const bool has_highest_rank =
        std::ranges::all_of(operands, [&](const BroadcastOperand& other) {
          return other.value == operand.value || rank_of(other) == 1 ||
                 (rank_of(other) > 0 && rank_of(other) <= rank_of(operand));
        });
    if (!operand.batched || has_highest_rank) {
      aligned.push_back(operand.value);
      continue;
    }
    if (!common_rank) {
      common_rank = c.Constant(1);
      for (const auto& [value, batched] : operands) {
        common_rank =
            c.Op("Maximum", {common_rank, batched ? c.RankOf(value)
                                                  : c.Add(c.RankOf(value), 1)});
      }
    }
    aligned.push_back(RaiseRank(c, operand.value, common_rank));
  }
  return aligned;
}

std::vector<Value> AlignInputs(Conversion& c) {
  std::vector<BroadcastOperand> operands;
  std::vector<Value> inputs;
  bool same_shape = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    operands.push_back(OperandOf(c, i));
    inputs.push_back(c.Input(i));
    same_shape &= c.InputType(i).shape.SameAs(c.InputType(0).shape);
  }
  return same_shape ? inputs : AlignRanks(c, operands);
}

Value FoldRows(Conversion& c, Value batched) {
  return c.Reshape(batched, c.Vector({c.Mul(c.rows(), c.DimOf(batched, 1)),
                                      c.DimsOf(batched, 2)}));
}

Value UnfoldRows(Conversion& c, Value folded, Value like) {
  return c.Reshape(folded,
                   c.Vector({c.rows(), c.DimOf(like, 1), c.DimsOf(folded, 1)}));
}

Value MoveToFront(Builder& b, Value x, const Operand& axis) {
  const Value position = b.Cast(b.Constant(axis), DType::kInt32);
  if (position.type().Int() == 0) return x;
  return b.Transpose(x, b.Vector({position, b.Range(0, position),
                                  b.Range(b.Add(position, 1), b.RankOf(x))}));
}

Value Repeated(Builder& b, const Operand& count, int64_t value) {
  return b.Op("Fill", {b.Vector({count}), value});
}

}  // namespace hoist
