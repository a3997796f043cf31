#include "hoist/compiler/code/arithmetic.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/compiler/code/emitter.h"

namespace hoist::compiler {
namespace {

using enum Opcode;

bool AnyVaries(absl::Span<const Array> arrays) {
  return std::ranges::any_of(arrays, &Array::varies);
}

// What all operands only repeat is computed once.
Array EmitPointwise(Opcode opcode, Type type, std::vector<Array> operands,
                    int64_t argument = 0) {
  Emitter& e = *operands[0].emitter;
  const Sizes shape = BroadcastShape(operands);
  for (Array& x : operands) x = e.Fetch(x.BroadcastTo(shape)).WithoutRepeats();
  const Array result =
      e.New(type, BroadcastShape(operands), AnyVaries(operands));
  for (Array& x : operands) x = x.BroadcastTo(result.shape);
  operands.insert(operands.begin(), result);
  e.Emit(opcode, operands, argument);
  return result.BroadcastTo(shape);
}

// A uint8 is computed as an int32.
Array Wrapped(const Array& x) { return x.type == Type::kUint8 ? x & 255 : x; }

Array EmitFold(Opcode opcode, std::vector<Array> operands) {
  Emitter& e = *operands[0].emitter;
  const Array result =
      e.New(operands[0].type, operands[0].At(-1, 0).shape, AnyVaries(operands));
  operands.insert(operands.begin(), result.Expand(-1, operands[0].dim(-1)));
  e.Emit(opcode, operands);
  return result;
}

bool Repeats(const Array& x) { return x.WithoutRepeats().shape != x.shape; }

bool IsSharedTensor(const Array& x) { return !x.is_scratch() && !x.varies(); }

}  // namespace

Array Term::Beside(const Term& other) const {
  return array_ != nullptr
             ? *array_
             : other.array_->emitter->Number(other.array_->type, literal_);
}

Sizes BroadcastShape(absl::Span<const Array> arrays) {
  Sizes shape;
  for (const Array& x : arrays) {
    if (x.rank() > shape.size())
      shape.insert(shape.begin(), x.rank() - shape.size(), 1);
    std::transform(x.shape.rbegin(), x.shape.rend(), shape.rbegin(),
                   shape.rbegin(),
                   [](int64_t a, int64_t b) { return std::max(a, b); });
  }
  return shape;
}

Array Apply(Opcode opcode, Term a, Term b) {
  const Array x = a.Beside(b);
  const bool compares = opcode >= kLess && opcode <= kNotEqual;
  const Array result =
      EmitPointwise(opcode, compares ? Type::kBool : x.type, {x, b.Beside(a)});
  const bool may_overflow = opcode == kAdd || opcode == kSub ||
                            opcode == kMul || opcode == kShiftLeft;
  return may_overflow ? Wrapped(result) : result;
}

Array Apply(rows::Function function, const Array& x) {
  return EmitPointwise(kFunction, x.type, {x}, static_cast<int>(function));
}

Array operator-(const Array& x) {
  return x.is_float() ? Apply(rows::Function::kNeg, x) : 0 - x;
}

Array Abs(const Array& x) {
  if (x.type == Type::kUint8) return x;
  return x.is_float() ? Apply(rows::Function::kAbs, x) : Max(x, -x);
}

Array Select(const Array& condition, Term then, Term otherwise) {
  const Array x = then.Beside(otherwise);
  return EmitPointwise(kSelect, x.type, {condition, x, otherwise.Beside(then)});
}

Array Cast(const Array& x, Type type) {
  if (x.type == type) return x;
  if (type == Type::kBool) return NotEqual(x, 0);
  if (x.type == Type::kBool) return Select(x, x.emitter->Number(type, 1), 0);
  Array result = rows::LaneType(x.type) == rows::LaneType(type)
                     ? x
                     : EmitPointwise(kCast, type, {x});
  result.type = type;
  return Wrapped(result);
}

Array Reduce(Opcode opcode, const Array& x, absl::Span<const int64_t> axes) {
  // The axes go last, in the order of memory, where they may merge.
  Array rest = x.emitter->Fetch(x);
  Sizes order = FirstAxes(rest.rank());
  Sizes folded;
  for (const int64_t given : axes) {
    const int axis = rest.Axis(given);
    const auto place = std::ranges::find(order, axis);
    if (place == order.end()) return x.emitter->Fail("it names an axis twice");
    order.erase(place);
    folded.push_back(axis);
    if (rest.stride(axis) < 0) rest = rest.Reverse(axis);
  }
  const int kept = static_cast<int>(order.size());
  std::ranges::stable_sort(folded, std::greater<>(),
                           [&](int64_t axis) { return rest.stride(axis); });
  order.insert(order.end(), folded.begin(), folded.end());
  rest = rest.Transpose(order);
  while (rest.rank() > kept && x.emitter->status().ok()) {
    Sizes merged(rest.shape.begin(), rest.shape.end() - 1);
    if (rest.rank() > kept + 1) {
      merged.back() *= rest.dim(-1);
      if (std::optional<Array> longer = rest.ViewAs(merged)) {
        rest = *std::move(longer);
        continue;
      }
    }
    rest = rest.dim(-1) == 1 ? rest.At(-1, 0) : EmitFold(opcode, {rest});
  }
  return opcode == kSum || opcode == kProduct ? Wrapped(rest) : rest;
}

Array Any(const Array& x) { return Reduce(kSmallest, x, FirstAxes(x.rank())); }

Array Dot(const Array& a, const Array& b) {
  if (!a.is_float()) return Reduce(kSum, a * b, {-1});
  Emitter& e = *a.emitter;
  const Sizes shape = BroadcastShape({a, b});
  Array x = a.BroadcastTo(shape);
  Array y = b.BroadcastTo(shape);
  // Weights are read where they are. Otherwise the first should be the one that
  // serves several results.
  if (!IsSharedTensor(y) && (IsSharedTensor(x) || (Repeats(y) && !Repeats(x))))
    std::swap(x, y);
  return EmitFold(kDot, {e.Fetch(x), IsSharedTensor(y) ? y : e.Fetch(y)});
}

Array Concat(absl::Span<const Array> parts, int axis) {
  Emitter& e = *parts[0].emitter;
  if (parts.size() == 1) return parts[0].Slice(axis, 0, parts[0].dim(axis));
  Sizes shape = parts[0].shape;
  if (shape.empty()) return e.Fail("it joins scalars");
  for (const Array& part : parts.subspan(1))
    shape[parts[0].Axis(axis)] += part.dim(axis);
  const Array result = e.New(parts[0].type, shape, AnyVaries(parts));
  for (int64_t begin = 0; const Array& part : parts) {
    e.Emit(kCopy, {result.Slice(axis, begin, part.dim(axis)), e.Fetch(part)});
    begin += part.dim(axis);
  }
  return result;
}

Array Stack(absl::Span<const Array> parts, int axis) {
  std::vector<Array> expanded;
  for (const Array& part : parts) expanded.push_back(part.Expand(axis));
  return Concat(expanded, axis);
}

Array Gather(const Array& window, const Array& offsets) {
  Emitter& e = *window.emitter;
  const Sizes shape = BroadcastShape({window, offsets});
  const Array result = e.New(window.type, shape, AnyVaries({window, offsets}));
  e.Emit(kLoad, {result, window.BroadcastTo(shape),
                 e.Fetch(offsets).BroadcastTo(shape)});
  return result;
}

void Scatter(Opcode opcode, const Array& window, const Array& offsets,
             const Array& values, std::optional<Array> mask) {
  Emitter& e = *window.emitter;
  if (window.claim && window.claim->spares_idle_lanes)
    mask = mask ? *mask & *e.live() : *e.live();
  std::vector<Array> operands = {window, e.Fetch(values), e.Fetch(offsets)};
  if (mask) operands.push_back(e.Fetch(*mask));
  for (Array& x : operands) x = x.BroadcastTo(values.shape);
  e.Emit(opcode, operands);
}

}  // namespace hoist::compiler
