#include "hoist/graph/rewrite/builder.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/constant.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/graph/rewrite/lowerings.h"

namespace hoist {
namespace {

// The argument that each of `count` inputs belongs to. Sets the attrs that
// count them, where all lists have the same length.
std::vector<const ArgSignature*> MatchArguments(int count, Node& node) {
  const std::vector<ArgSignature>& args = node.op->inputs;
  const auto first_list = std::ranges::find_if(args, &ArgSignature::is_list);
  const int lists =
      static_cast<int>(std::ranges::count_if(args, &ArgSignature::is_list));
  const bool one_length =
      lists > 0 && std::ranges::all_of(args, [&](const ArgSignature& arg) {
        return !arg.is_list() ||
               (arg.number_attr == first_list->number_attr &&
                arg.type_list_attr == first_list->type_list_attr);
      });
  std::vector<const ArgSignature*> owners;
  for (const ArgSignature& arg : args) {
    int length = node.op->Count(arg, node.attrs);
    if (arg.is_list() && one_length) {
      length =
          std::max(count - (static_cast<int>(args.size()) - lists), 0) / lists;
      if (!arg.number_attr.empty()) node.attrs.Set(arg.number_attr, length);
    }
    owners.insert(owners.end(), length, &arg);
  }
  return owners;
}

void SetType(Node& node, const std::string& attr, DType dtype) {
  if (!attr.empty() && node.attrs.Get<DType>(attr) != dtype)
    node.attrs.Set(attr, dtype);
}

Value AddConstant(Builder& b, AttrValue tensor, DType dtype) {
  return b.Op("Const", {}, {{"dtype", dtype}, {"value", std::move(tensor)}});
}

bool HasShape(Value x, Value shape) {
  const auto& dims = shape.type().elements;
  return dims && shape.rank() == 1 && x.shape().SameAs(Shape(*dims));
}

}  // namespace

Value Builder::Fail(absl::Status error) {
  status_.Update(std::move(error));
  return {};
}

absl::Status Builder::BindInputs(const Operands& inputs, Node& node) {
  const std::vector<const ArgSignature*> owners =
      MatchArguments(static_cast<int>(inputs.size()), node);
  if (owners.size() != inputs.size()) {
    return absl::InternalError(
        absl::StrCat(node.op->name, " cannot take ", inputs.size(), " inputs"));
  }
  // Values first, as they decide the dtypes of the literals.
  for (int i = 0; i < inputs.size(); ++i) {
    if (const auto* value = std::get_if<Value>(&inputs[i].content_)) {
      if (!*value)
        return absl::InternalError(
            absl::StrCat("input ", i, " of ", node.op->name, " is null"));
      SetType(node, owners[i]->type_attr, value->dtype());
    }
  }
  for (int i = 0; i < inputs.size(); ++i) {
    const ArgSignature& arg = *owners[i];
    node.inputs.push_back(
        Constant(inputs[i], arg.type_attr.empty()
                                ? arg.dtype
                                : node.attrs.Get<DType>(arg.type_attr)));
    if (node.attrs.Find(arg.type_attr) == nullptr)
      SetType(node, arg.type_attr, node.inputs.back().dtype());
  }
  HOIST_RETURN_IF_ERROR(status_);
  for (const ArgSignature& arg : node.op->inputs) {
    if (arg.type_list_attr.empty()) continue;
    std::vector<DType> dtypes;
    for (int i = 0; i < inputs.size(); ++i) {
      if (owners[i] == &arg) dtypes.push_back(node.inputs[i].dtype());
    }
    node.attrs.Set(arg.type_list_attr, dtypes);
  }
  HOIST_RETURN_IF_ERROR(ValidateAttrs(module_, node));
  HOIST_RETURN_IF_ERROR(ValidateInputs(node));
  HOIST_ASSIGN_OR_RETURN(const auto dtypes,
                         node.op->Types(node.op->outputs, node.attrs));
  for (const DType dtype : dtypes) node.types.push_back({dtype});
  return absl::OkStatus();
}

Value Builder::Op(std::string_view op, const Operands& inputs, AttrMap attrs) {
  if (!status_.ok()) return {};
  // A name cannot start with an underscore, as some ops do.
  Node node{.name = absl::StrCat(scope_.empty() ? "hoist" : scope_, "/", op),
            .op = &module_.Op(op),
            .attrs = std::move(attrs),
            .generated = true};
  if (!node.op->is_known)
    return Fail(absl::NotFoundError(absl::StrCat("there is no op named ", op)));
  if (absl::Status bound = BindInputs(inputs, node); !bound.ok())
    return Fail(std::move(bound));
  InferNode(module_, node);

  if (node.num_outputs() == 1 && !node.inputs.empty() &&
      !node.op->is_stateful && KindOf(node) == NodeKind::kPlain) {
    if (node.types[0].Ints()) return KnownConstant(*this, node.types[0]);
  }
  if (absl::Status runs = module_.CheckLegal(node); !runs.ok()) {
    const Value lowered = Lower(*this, node);
    return lowered ? lowered : Fail(std::move(runs));
  }
  return graph_.Add(std::move(node))->output(0);
}

Value Builder::Constant(const Operand& operand, DType dtype) {
  if (const auto* value = std::get_if<Value>(&operand.content_)) return *value;
  const auto* integer = std::get_if<int64_t>(&operand.content_);
  const auto* real = std::get_if<double>(&operand.content_);
  const auto* list = std::get_if<std::vector<int64_t>>(&operand.content_);
  if (dtype == DType::kHalf || dtype == DType::kBfloat16) {
    return Cast(Constant(operand, DType::kFloat), dtype);
  }
  if (real != nullptr && dtype == DType::kUnknown) dtype = DType::kFloat;
  if (IsInexact(dtype)) {
    if (list != nullptr) return Cast(Constant(operand), dtype);
    return AddConstant(
        *this,
        RealScalar(dtype,
                   real != nullptr ? *real : static_cast<double>(*integer)),
        dtype);
  }
  if (real != nullptr || !(IsInteger(dtype) || dtype == DType::kBool ||
                           dtype == DType::kUnknown)) {
    return Fail(absl::UnimplementedError(
        absl::StrCat("it needs a number of type ", DTypeName(dtype))));
  }
  const absl::Span<const int64_t> numbers =
      list != nullptr ? absl::MakeConstSpan(*list)
                      : absl::MakeConstSpan(integer, 1);
  const bool narrow = std::ranges::all_of(
      numbers, [](int64_t n) { return std::in_range<int32_t>(n); });
  if (dtype == DType::kUnknown) dtype = narrow ? DType::kInt32 : DType::kInt64;
  if (dtype == DType::kInt32 && !narrow)
    return Fail(absl::OutOfRangeError("a size does not fit in int32"));
  const Shape shape =
      list != nullptr ? Shape::Vector(std::ssize(numbers)) : Shape::Scalar();
  return AddConstant(*this, IntegerTensor(dtype, shape, numbers), dtype);
}

Value Builder::String(std::string_view text) {
  return AddConstant(*this, StringScalar(text), DType::kString);
}

Value Builder::Zeros(const Operand& shape, DType dtype) {
  return Op("Fill",
            {shape, dtype == DType::kString ? String("") : Constant(0, dtype)});
}

Value Builder::Element(Value vector, const Operand& index) {
  const Value position = Constant(index);
  if (!position.type().Int()) {
    return Gather(vector, Op("FloorMod", {Cast(position, DType::kInt32),
                                          Op("Size", {vector})}));
  }
  const Value begin = Vector({position});
  return Op("StridedSlice", {vector, begin, Add(begin, 1), {1}},
            {{"shrink_axis_mask", 1}});
}

Value Builder::Subvector(Value vector, const Operand& begin,
                         const std::optional<Operand>& end) {
  const Value first = Cast(Vector({begin}), DType::kInt32);
  if (!end)
    return Op("StridedSlice", {vector, first, {0}, {1}}, {{"end_mask", 1}});
  return Op("StridedSlice",
            {vector, first, Cast(Vector({*end}), DType::kInt32), {1}});
}

Value Builder::Vector(const Operands& parts) {
  std::vector<Value> values;
  bool wide = false;
  for (const Operand& part : parts) {
    const Value value = Constant(part);
    wide |= value.dtype() == DType::kInt64;
    const Dim count = value.shape().NumElements();
    // An exporter sees through a Pack which sizes are known.
    if (module_.target().is_exporter() && value.rank() == 1 &&
        value.type().elements) {
      for (int i = 0; i < count.value(); ++i)
        values.push_back(Element(value, i));
    } else if (count != 0) {
      values.push_back(value);
    }
  }
  for (Value& value : values)
    value = Cast(value, wide ? DType::kInt64 : DType::kInt32);
  if (values.empty()) return Constant(std::vector<int64_t>());
  if (std::ranges::all_of(values, [](Value v) { return v.rank() == 0; }))
    return Op("Pack", values);
  for (Value& value : values) {
    if (value.rank() != 1)
      value = value.rank() == 0 ? ExpandDims(value, 0) : Reshape(value, {-1});
  }
  if (values.size() == 1) return values[0];
  values.push_back(Constant(0));
  return Op("ConcatV2", values);
}

Value Builder::Product(Value vector) { return Op("Prod", {vector, 0}); }

Value Builder::Gather(Value params, const Operand& indices, const Operand& axis,
                      int batch_dims) {
  return Op("GatherV2", {params, indices, axis}, {{"batch_dims", batch_dims}});
}

Value Builder::Cast(Value x, DType dtype) {
  return x.dtype() == dtype ? x : Op("Cast", {x}, {{"DstT", dtype}});
}

Value Builder::Reshape(Value x, const Operand& shape) {
  const Value target = Constant(shape);
  return HasShape(x, target) ? x : Op("Reshape", {x, target});
}

Value Builder::BroadcastTo(Value x, const Operand& shape) {
  const Value target = Constant(shape);
  return HasShape(x, target) ? x : Op("BroadcastTo", {x, target});
}

Value Builder::Transpose(Value x, const Operand& permutation) {
  const Value order = Constant(permutation);
  const auto axes = order.type().Ints();
  bool is_identity = axes && x.rank() == std::ssize(*axes);
  for (int i = 0; is_identity && i < x.rank(); ++i)
    is_identity = (*axes)[i] == i;
  return is_identity ? x : Op("Transpose", {x, order});
}

Value Builder::Squeeze(Value x, std::vector<int64_t> axes) {
  return axes.empty() ? x : Op("Squeeze", {x}, {{"squeeze_dims", axes}});
}

Value Builder::Checked(Value x, Value condition, std::string_view message) {
  if (condition.type().Int() == 1) return x;
  const Value check = Op("Assert", {condition, String(message)});
  if (!check || !x) return Fail(absl::InternalError("a checked value is null"));
  return AddIdentity(module_, graph_, check.node()->name + "/Identity", x,
                     {check.node()});
}

}  // namespace hoist
