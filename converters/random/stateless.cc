// Stateless random ops take one seed for a whole tensor. To give each row its
// own, these converters compute what the kernels do, bit for bit.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/converters/random/bits.h"
#include "hoist/converters/random/families.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/hoist_ops.h"
#include "hoist/graph/target/target.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/xla.h"

namespace hoist {
namespace {

// Values of the `alg` input. Outside XLA, both mean Philox.
constexpr int64_t kPhilox = 1;
constexpr int64_t kAutoSelect = 3;

// Each part is [rows, 1].
struct Generator {
  Value key;
  Block counter;
};

Block Columns(Builder& b, Value matrix) {
  return {b.Op("Slice", {matrix, {0, 0}, {-1, 1}}),
          b.Op("Slice", {matrix, {0, 1}, {-1, 1}})};
}

Value FirstColumns(Builder& b, Value matrix, Value count) {
  if (matrix.shape().dim(1) == count.type().Int().value_or(-1)) return matrix;
  return b.Op("Slice", {matrix, {0, 0}, b.Vector({-1, count})});
}

// A seed is scrambled by using it as a counter under a fixed key.
Generator FromSeed(Conversion& c, int input) {
  constexpr int64_t kScramblingKey = 0x02461E29'3EC8F720;
  const Value seeds = c.Reshape(c.Batched(input), c.Vector({c.rows(), 2}));
  const Block mixed = Philox(c, c.Constant(kScramblingKey, DType::kUint64),
                             Columns(c, c.Cast(seeds, DType::kUint64)));
  const Value zeros = c.Zeros(c.Vector({c.rows(), 1}), DType::kUint64);
  return {mixed.low, {zeros, mixed.high}};
}

Generator GeneratorOf(Conversion& c) {
  if (!c.op().ends_with("V2")) return FromSeed(c, 1);
  const Value algorithm = c.Uniform(3);
  const Value is_philox =
      c.Op("LogicalOr", {c.Op("Equal", {algorithm, kPhilox}),
                         c.Op("Equal", {algorithm, kAutoSelect})});
  if (is_philox.type().Int() == 0)
    c.Fail(absl::UnimplementedError("its algorithm is not Philox"));
  const Value key = c.Reshape(c.Batched(1), c.Vector({c.rows(), 1}));
  return {c.Checked(key, is_philox, "Unsupported random algorithm."),
          Columns(c, c.Batched(2))};
}

Value DivideRoundingUp(Builder& b, Value count, int divisor) {
  return b.Op("FloorDiv", {b.Add(count, divisor - 1), divisor});
}

// The first `count` counters of each row.
Block Advance(Builder& b, Block start, Value count) {
  if (count.type().Int() == 1) return start;
  const Value steps = b.Cast(b.Range(0, count), DType::kUint64);
  const Value low = b.Add(start.low, steps);
  const Value carry = b.Cast(b.Op("Less", {low, steps}), DType::kUint64);
  return {low, b.Add(start.high, carry)};
}

// The start of each row's stream, as [rows, count]: uint64 for an op whose
// results have 64 bits, and uint32 for any other.
Value RandomWords(Conversion& c, Value count) {
  const bool wide = ByteSize(c.OutputType(0).dtype) == 8;
  const int per_block = wide ? 2 : 4;
  const Value blocks = DivideRoundingUp(c, count, per_block);
  const auto [key, start] = GeneratorOf(c);
  const auto [low, high] = Philox(c, key, Advance(c, start, blocks));
  Value words = c.Op("Pack", {low, high}, {{"axis", 2}});
  if (!wide) words = c.Op("Bitcast", {words}, {{"type", DType::kUint32}});
  words = c.Reshape(words, c.Vector({c.rows(), c.Mul(blocks, per_block)}));
  return FirstColumns(c, words, count);
}

// Numbers in [0, 1) that are exact in `dtype`, as doubles or else as floats.
// The lowest bits of a word are the fraction.
Value Fractions(Builder& b, Value words, DType dtype) {
  const int digits = dtype == DType::kDouble  ? 52
                     : dtype == DType::kFloat ? 23
                     : dtype == DType::kHalf  ? 10
                                              : 7;
  if (dtype == DType::kDouble) {
    // Here, the first 32 bits of the stream are the more significant.
    words = b.Op("BitwiseOr", {b.Op("LeftShift", {words, 32}),
                               b.Op("RightShift", {words, 32})});
  }
  const Value numerators =
      b.Op("BitwiseAnd", {words, (int64_t{1} << digits) - 1});
  return b.Mul(
      b.Cast(numerators, dtype == DType::kDouble ? dtype : DType::kFloat),
      std::ldexp(1.0, -digits));
}

// Each of these gives [rows, count].

Value DrawUniform(Conversion& c, Value count) {
  return Fractions(c, RandomWords(c, count), c.OutputType(0).dtype);
}

// The Box-Muller transform, which turns each two uniform draws into two normal.
Value DrawNormal(Conversion& c, Value count) {
  constexpr double kSmallestDraw = 1e-7;
  const DType dtype =
      c.OutputType(0).dtype == DType::kDouble ? DType::kDouble : DType::kFloat;
  const Value pairs = DivideRoundingUp(c, count, 2);
  const Value even = c.Mul(pairs, 2);
  const Value uniform = c.Reshape(Fractions(c, RandomWords(c, even), dtype),
                                  c.Vector({c.rows(), pairs, 2}));
  const Value first = c.Op("Unpack", {uniform}, {{"num", 2}, {"axis", 2}});
  const Value logarithm =
      c.Op("Log", {c.Op("Maximum", {first, kSmallestDraw})});
  const Value radius = c.Op("Sqrt", {c.Mul(logarithm, -2)});
  const Value angle = c.Mul(first.output(1), 2 * std::numbers::pi);
  const Value normal = c.Op("Pack",
                            {c.Mul(c.Op("Sin", {angle}), radius),
                             c.Mul(c.Op("Cos", {angle}), radius)},
                            {{"axis", 2}});
  return FirstColumns(c, c.Reshape(normal, c.Vector({c.rows(), even})), count);
}

Value DrawIntegers(Conversion& c, Value count) {
  return WithinBounds(c, RandomWords(c, count));
}

template <Value (*kDraw)(Conversion&, Value)>
absl::Status ConvertSeededDraw(Conversion& c) {
  const int64_t limit = c.module().costs().most_stateless_draws();
  if (c.OutputType(0).shape.NumElements().value() > limit) {
    return c.Decline(absl::StrCat("it draws more than ", limit,
                                  " numbers for a row, which is faster there"));
  }
  const Value shape = c.Cast(c.Uniform(0), DType::kInt32);
  const Value draws = c.Cast(kDraw(c, c.Product(shape)), c.OutputType(0).dtype);
  return c.Return(c.Reshape(draws, c.Vector({c.rows(), shape})));
}

absl::Status ConvertDrawOfAnyBits(Lifting& c) {
  const int seeds = c.op().ends_with("V2") ? 2 : 1;
  Operands inputs = {c.Vector({c.rows(), c.Uniform(0)})};
  for (int i = 1; i < c.num_inputs(); ++i)
    inputs.emplace_back(i <= seeds ? c.Gather(c.Batched(i), 0) : c.Uniform(i));
  c.RequireRows();
  const Value draws = c.Reuse(inputs);
  if (draws) draws.node()->attrs.Erase(kAnyBits);
  return c.Return(draws);
}

template <Value (*kDraw)(Conversion&, Value)>
absl::Status ConvertStatelessDraw(Lifting& c) {
  return c.attrs().Find(kAnyBits) != nullptr
             ? ConvertDrawOfAnyBits(c)
             : OutsideXla(ConvertSeededDraw<kDraw>)(c);
}

absl::Status ConvertGetKeyCounter(Lifting& c) {
  const auto [key, counter] = FromSeed(c, 0);
  std::vector<Lifted> outputs = {
      Batched{key}, Batched{c.Op("ConcatV2", {counter.low, counter.high, 1})}};
  if (c.num_outputs() == 3) outputs.emplace_back(Uniform{c.Constant(kPhilox)});
  return c.ReturnLifted(std::move(outputs));
}

}  // namespace

void RegisterStatelessRandom(LiftingRegistry& registry) {
  const std::string conditions = absl::StrCat(
      "`shape` and any `alg` are uniform; a row is not known to "
      "draw more than ",
      Target::Stock().costs.most_stateless_draws(), " numbers");
  registry.Add(
      {"StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg"},
      OutsideXla(ConvertGetKeyCounter));
  registry.Add({"StatelessRandomUniform", "StatelessRandomUniformV2"},
               ConvertStatelessDraw<DrawUniform>, conditions);
  registry.Add({"StatelessRandomNormal", "StatelessRandomNormalV2"},
               ConvertStatelessDraw<DrawNormal>, conditions);
  registry.Add({"StatelessRandomUniformInt", "StatelessRandomUniformIntV2"},
               ConvertStatelessDraw<DrawIntegers>, conditions);
  registry.Add(
      {"StatelessRandomUniformFullInt", "StatelessRandomUniformFullIntV2"},
      ConvertStatelessDraw<RandomWords>, conditions);
}

}  // namespace hoist
