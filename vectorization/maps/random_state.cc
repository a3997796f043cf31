#include "hoist/vectorization/maps/random_state.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/hoist_ops.h"

namespace hoist {
namespace {

using Offset = std::vector<int64_t>;
using StateReads = std::vector<std::pair<Node*, Value>>;

// How far a row has advanced a variable when it reads it, and in all.
struct Advance {
  std::vector<std::pair<Node*, Offset>> reads;
  std::vector<Node*> writes;
  Offset step;
};

std::optional<Offset> Plus(const Offset& offset, Value constant) {
  // Sums of such steps cannot overflow.
  constexpr int64_t kLongestStep = int64_t{1} << 32;
  std::optional<Offset> more = constant.type().Ints();
  if (more && more->size() == 1) more->resize(offset.size(), more->front());
  if (!more || more->size() != offset.size() ||
      std::ranges::any_of(
          *more, [](int64_t step) { return step < 0 || step > kLongestStep; }))
    return std::nullopt;
  std::ranges::transform(offset, *more, more->begin(), std::plus());
  return more;
}

// The offset of `value`, if it is an earlier read plus a constant.
std::optional<Offset> OffsetOf(const Advance& advance, Value value) {
  const Node& sum = *SkipIdentities(value).node();
  for (const auto& [read, offset] : advance.reads) {
    if (sum.Is("AddV2") && SkipIdentities(sum.inputs[0]).node() == read)
      return Plus(offset, sum.inputs[1]);
  }
  return std::nullopt;
}

// As Keras keeps the seed of a layer: integers to which constants are added.
std::optional<Advance> AdvanceOfSeed(const std::vector<Node*>& users,
                                     const TensorType& variable) {
  const int64_t size = variable.shape.NumElements().value();
  if (!IsInteger(variable.dtype) || variable.shape.rank() != 1 || size < 1 ||
      size > kMaxKnownElements)
    return std::nullopt;
  Advance advance{.step = Offset(size)};
  for (Node* user : users) {
    if (user->Is("ReadVariableOp")) {
      advance.reads.emplace_back(user, advance.step);
      continue;
    }
    const std::optional<Offset> next =
        user->Is("AssignVariableOp")      ? OffsetOf(advance, user->inputs[1])
        : user->Is("AssignAddVariableOp") ? Plus(advance.step, user->inputs[1])
                                          : std::nullopt;
    if (!next) return std::nullopt;
    advance.step = *next;
    advance.writes.push_back(user);
  }
  return advance.writes.empty() ? std::nullopt : std::optional(advance);
}

// As a tf.random.Generator does with Philox.
std::optional<Advance> AdvanceOfGenerator(const std::vector<Node*>& users) {
  constexpr int64_t kPhilox = 1;
  Advance advance{.step = {0}};
  for (Node* user : users) {
    if (!user->Is("RngReadAndSkip") || user->inputs[1].type().Int() != kPhilox)
      return std::nullopt;
    const Node& delta = *SkipIdentities(user->inputs[2]).node();
    const std::optional<Offset> next = Plus(
        advance.step, delta.Is("Cast") ? delta.inputs[0] : user->inputs[2]);
    if (!next) return std::nullopt;
    advance.reads.emplace_back(user, std::exchange(advance.step, *next));
  }
  return users.empty() ? std::nullopt : std::optional(advance);
}

// As [rows, size].
Value OffsetsOfRows(Builder& b, Value rows, const Offset& step,
                    const Offset& offset) {
  const Value row = b.ExpandDims(b.Cast(b.Range(0, rows), DType::kInt64), 1);
  return b.Add(b.Mul(row, step), offset);
}

void AdvanceSeed(Splice& splice, const Advance& advance, Value handle,
                 DType dtype, Value rows, StateReads& reads) {
  Builder& b = splice.builder();
  const Value first = b.Op("ReadVariableOp", {handle}, {{"dtype", dtype}});
  const auto plus = [&](Value x) { return b.Add(first, b.Cast(x, dtype)); };
  const Value last = plus(b.Mul(b.Cast(rows, DType::kInt64), advance.step));
  splice.controls().push_back(b.Op("AssignVariableOp", {handle, last}).node());
  for (const auto& [read, offset] : advance.reads)
    reads.emplace_back(read,
                       plus(OffsetsOfRows(b, rows, advance.step, offset)));
}

// The state is the low and the high word of a counter, and a key.
void AdvanceGenerator(Splice& splice, const Advance& advance, Value handle,
                      Value rows, StateReads& reads) {
  constexpr int64_t kCountsPerNumber = 256;
  Builder& b = splice.builder();
  const auto unsigned_of = [&](Value x) { return b.Cast(x, DType::kUint64); };
  const Value all = b.Mul(b.Cast(rows, DType::kInt64), advance.step[0]);
  const Value first = b.Op("RngReadAndSkip", {handle, 1, unsigned_of(all)});
  splice.controls().push_back(first.node());
  for (const auto& [read, offset] : advance.reads) {
    const Value skipped =
        b.Mul(OffsetsOfRows(b, rows, advance.step, offset), kCountsPerNumber);
    const Value low = b.Add(b.Element(first, 0), skipped);
    const Value carry = b.Cast(
        b.Op("Less", {unsigned_of(low), unsigned_of(skipped)}), DType::kInt64);
    reads.emplace_back(read, b.Add(first, b.Add(b.Mul(skipped, {1, 0, 0}),
                                                b.Mul(carry, {0, 1, 0}))));
  }
}

// What a seed is made from, by the steps that keep seeds distinct.
const Node* SourceOfSeed(Value seed) {
  constexpr std::string_view kSteps[] = {
      "AddV2",       "Bitcast", "Cast",    "FloorMod",
      "Identity",    "Mul",     "Reshape", "StatelessRandomGetKeyCounter",
      "StridedSlice"};
  const Node* node = seed.node();
  while (std::ranges::count(kSteps, node->op->name) > 0 &&
         std::all_of(node->inputs.begin() + 1, node->inputs.end(),
                     [](Value x) { return x.type().Ints().has_value(); }))
    node = node->inputs[0].node();
  return node;
}

// Two draws from one state have to agree, so they keep their bits.
void FreeSoleDraws(const Graph& body, const StateReads& reads) {
  absl::flat_hash_map<const Node*, std::vector<Node*>> draws;
  for (Node* node : body.nodes()) {
    const std::string_view op = node->op->name;
    if (!op.starts_with("StatelessRandomUniform") &&
        !op.starts_with("StatelessRandomNormal"))
      continue;
    const Node* source = SourceOfSeed(node->inputs[1]);
    if (!op.ends_with("V2") || SourceOfSeed(node->inputs[2]) == source)
      draws[source].push_back(node);
  }
  for (const auto& [read, states] : reads) {
    if (draws[read].size() == 1) draws[read][0]->attrs.Set(kAnyBits, 1);
  }
}

}  // namespace

StateReads AdvanceStatesOnce(Splice& splice, MapLoop& map, Value rows) {
  std::vector<std::vector<Node*>> users(map.carries.size());
  for (Node* node : map.body.nodes()) {
    for (const Value input : node->inputs) {
      if (input.dtype() == DType::kResource && !node->Is("Identity") &&
          map.Has(input, Carry::Role::kInvariant))
        users[ParameterOf(input)].push_back(node);
    }
  }
  StateReads reads;
  for (int i = 0; i < users.size(); ++i) {
    const HandleType* variable =
        HandleOf(map.body.parameters[i].type(), HandleType::Kind::kVariable);
    if (const auto advance = AdvanceOfGenerator(users[i])) {
      AdvanceGenerator(splice, *advance, splice.Input(map.inputs[i]), rows,
                       reads);
    } else if (const auto seed = variable != nullptr
                                     ? AdvanceOfSeed(users[i], variable->item)
                                     : std::nullopt) {
      AdvanceSeed(splice, *seed, splice.Input(map.inputs[i]),
                  variable->item.dtype, rows, reads);
      for (Node* write : seed->writes)
        Forward(splice.builder().module(), *write, {}, {});
    }
  }
  FreeSoleDraws(map.body, reads);
  return reads;
}

}  // namespace hoist
