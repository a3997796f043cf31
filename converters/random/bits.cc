#include "hoist/converters/random/bits.h"

#include <array>
#include <cstdint>

namespace hoist {

// Each 32-bit word lives in a uint64, so that one Mul gives both halves of a
// product. Only words that are multiplied need their upper half cleared.
Block Philox(Builder& b, Value key, Block counter) {
  constexpr int kRounds = 10;
  constexpr std::array<int64_t, 2> kMultipliers = {0xD2511F53, 0xCD9E8D57};
  constexpr std::array<int64_t, 2> kKeySteps = {0x9E3779B9, 0xBB67AE85};
  const Value word_size = b.Constant(32, DType::kUint64);
  const Value word_mask = b.Constant(0xFFFFFFFF, DType::kUint64);
  const auto lower = [&](Value x) {
    return b.Op("BitwiseAnd", {x, word_mask});
  };
  const auto upper = [&](Value x) {
    return b.Op("RightShift", {x, word_size});
  };

  std::array keys = {key, upper(key)};
  std::array words = {lower(counter.low), upper(counter.low),
                      lower(counter.high), upper(counter.high)};
  for (int round = 0; round < kRounds; ++round) {
    const auto mix = [&](Value product, Value word, int half) {
      if (round > 0) keys[half] = b.Add(keys[half], kKeySteps[half]);
      const Value mixed = b.Op("BitwiseXor", {upper(product), word});
      return lower(b.Op("BitwiseXor", {mixed, keys[half]}));
    };
    const Value first = b.Mul(words[0], kMultipliers[0]);
    const Value second = b.Mul(words[2], kMultipliers[1]);
    words = {mix(second, words[1], 0), second, mix(first, words[3], 1), first};
  }
  const auto join = [&](Value low, Value high) {
    return b.Op("BitwiseOr", {low, b.Op("LeftShift", {high, word_size})});
  };
  return {join(words[0], words[1]), join(words[2], words[3])};
}

Value WithinBounds(Conversion& c, Value bits) {
  const auto bound = [&](int input) {
    return c.IsBatched(input)
               ? c.Reshape(c.Input(input), c.Vector({c.rows(), 1}))
               : c.Input(input);
  };
  const Value min = bound(c.num_inputs() - 2);
  const Value max = bound(c.num_inputs() - 1);
  Value ordered = c.Op("Less", {min, max});
  if (ordered.type().Int() != 1) {
    const Value unused = c.Op("Equal", {c.Op("Size", {bits}), 0});
    ordered =
        c.Op("LogicalOr", {unused, c.Op("All", {c.Reshape(ordered, {-1}), 0})});
  }
  // The width of a range may not fit in the signed type.
  const DType wrapping =
      min.dtype() == DType::kInt32 ? DType::kUint32 : DType::kUint64;
  const Value start = c.Cast(min, wrapping);
  const Value width = c.Checked(c.Sub(c.Cast(max, wrapping), start), ordered,
                                "Random integers need minval < maxval.");
  const Value offset = c.Op("FloorMod", {c.Cast(bits, wrapping), width});
  return c.Cast(c.Add(offset, start), min.dtype());
}

}  // namespace hoist
