#include "hoist/compiler/lowering/step.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/compiler/code/arithmetic.h"

namespace hoist::compiler {

Type Step::TypeAttr(std::string_view name) const {
  const auto dtype = Attr<DType>(name);
  Require(TypeOf(dtype).has_value(),
          absl::StrCat("row programs have no ", DTypeName(dtype)));
  return TypeOf(dtype).value_or(Type::kInt32);
}

Array Step::Unavailable(int input) const {
  const Value value = node_.inputs[input];
  const std::string its = absl::StrCat("its input '", value.node()->name, "'");
  if (value.dtype() == DType::kVariant)
    return emitter().Fail(absl::StrCat(its, " is not compiled"));
  if (!TypeOf(value.dtype()))
    return emitter().Fail(
        absl::StrCat("row programs have no ", DTypeName(value.dtype())));
  return emitter().Fail(absl::StrCat(its, value.shape().IsFullyKnown()
                                              ? " is empty or too large"
                                              : " has no static shape"));
}

Array Step::In(int input) const {
  const std::optional<Datum>& datum = inputs_[input];
  return datum && datum->kind == Datum::Kind::kTensor ? datum->parts[0]
                                                      : Unavailable(input);
}

std::vector<Array> Step::Ins(int first, int end) const {
  std::vector<Array> arrays;
  for (int i = first; i < end; ++i) arrays.push_back(In(i));
  if (arrays.empty()) arrays.push_back(emitter().Fail("it has no inputs"));
  return arrays;
}

Datum Step::Take(int input) {
  std::optional<Datum> datum = std::exchange(inputs_[input], std::nullopt);
  return datum ? *std::move(datum) : Datum::Of(Unavailable(input));
}

Array Step::TakeTensor(int input) {
  Array x = In(input);
  inputs_[input].reset();
  return x;
}

Array Step::Read(int input) {
  const Datum variable = Take(input);
  return variable.kind == Datum::Kind::kVariable &&
                 variable.parts[0].type == TypeAttr("dtype")
             ? variable.parts[0]
             : emitter().Fail("its variable has no static shape");
}

Sizes Step::Ints(int input) const {
  const Value value = node_.inputs[input];
  if (value.shape().NumElements() == 0) return {};
  if (const auto ints = value.type().Ints())
    return {ints->begin(), ints->end()};
  emitter().Fail(
      absl::StrCat("its input '", value.node()->name, "' is no constant"));
  return {};
}

Sizes Step::Ints(int input, int count) const {
  const Sizes ints = Ints(input);
  return Require(ints.size() == count) ? ints : Sizes(count);
}

std::optional<int64_t> Step::Known(int input, int element) const {
  const auto& elements = node_.inputs[input].type().elements;
  if (!elements || element >= elements->size() || !(*elements)[element].known())
    return std::nullopt;
  return (*elements)[element].value();
}

void Step::FailIf(const Array& is_bad, std::string_view what) const {
  emitter().FailIf(is_bad, absl::StrCat("'", node_.name, "' (", node_.op->name,
                                        "): ", what));
}

Array Step::Checked(const Array& indices, int64_t size) const {
  // A uint8 could not hold the size.
  const Array wide =
      indices.type == Type::kInt64 ? indices : Cast(indices, Type::kInt32);
  if (!wide.number || *wide.number < 0 || *wide.number >= size) {
    FailIf((wide < 0) | (wide >= size),
           absl::StrCat("an index is not in [0, ", size, ")"));
  }
  return Cast(wide, Type::kInt32);
}

bool Step::Require(bool holds, std::string_view otherwise) const {
  if (!holds) emitter().Fail(otherwise);
  return ok();
}

}  // namespace hoist::compiler
