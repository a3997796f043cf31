#include "hoist/graph/ir/op_signature.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/proto/op_def.pb.h"

namespace hoist {
namespace {

ArgSignature ArgFromProto(const proto::OpDef::ArgDef& arg) {
  return {arg.name(),           WithoutRef(static_cast<DType>(arg.type())),
          arg.type_attr(),      arg.number_attr(),
          arg.type_list_attr(), arg.is_ref()};
}

}  // namespace

OpSignature OpSignature::FromProto(const proto::OpDef& def) {
  OpSignature op{
      .name = def.name(), .is_stateful = def.is_stateful(), .is_known = true};
  for (const auto& arg : def.input_arg())
    op.inputs.push_back(ArgFromProto(arg));
  for (const auto& arg : def.output_arg())
    op.outputs.push_back(ArgFromProto(arg));
  for (const auto& attr : def.attr()) {
    op.attrs.push_back(
        {attr.name(), attr.type(), std::nullopt,
         AttrValue::Borrow(attr.allowed_values()).Get<std::vector<DType>>()});
    if (attr.has_default_value())
      op.attrs.back().default_value.emplace(attr.default_value());
  }
  return op;
}

const AttrSignature* OpSignature::FindAttr(std::string_view attr) const {
  const auto found = std::ranges::find(attrs, attr, &AttrSignature::name);
  return found == attrs.end() ? nullptr : &*found;
}

const AttrValue* OpSignature::AttrOrDefault(const AttrMap& values,
                                            std::string_view attr) const {
  if (const AttrValue* value = values.Find(attr)) return value;
  const AttrSignature* declared = FindAttr(attr);
  return declared != nullptr && declared->default_value
             ? &*declared->default_value
             : nullptr;
}

int OpSignature::Count(const ArgSignature& arg, const AttrMap& values) const {
  if (!arg.is_list()) return 1;
  const bool numbered = arg.type_list_attr.empty();
  const AttrValue* attr =
      AttrOrDefault(values, numbered ? arg.number_attr : arg.type_list_attr);
  if (attr == nullptr) return 0;
  return numbered ? static_cast<int>(attr->message().i())
                  : attr->message().list().type_size();
}

absl::Status OpSignature::AppendTypes(const ArgSignature& arg,
                                      const AttrMap& values,
                                      std::vector<DType>& dtypes) const {
  const auto find =
      [&](std::string_view attr) -> absl::StatusOr<const AttrValue*> {
    if (const AttrValue* value = AttrOrDefault(values, attr)) return value;
    return absl::InvalidArgumentError(
        absl::StrCat("attr '", attr, "' is missing"));
  };
  if (!arg.type_list_attr.empty()) {
    HOIST_ASSIGN_OR_RETURN(const AttrValue* list, find(arg.type_list_attr));
    for (const DType dtype : list->Get<std::vector<DType>>())
      dtypes.push_back(WithoutRef(dtype));
    return absl::OkStatus();
  }
  DType dtype = arg.dtype;
  if (!arg.type_attr.empty()) {
    HOIST_ASSIGN_OR_RETURN(const AttrValue* type, find(arg.type_attr));
    dtype = WithoutRef(type->Get<DType>());
  }
  int64_t count = 1;
  if (!arg.number_attr.empty()) {
    HOIST_ASSIGN_OR_RETURN(const AttrValue* number, find(arg.number_attr));
    count = number->Get<int64_t>();
    if (count < 0 || count > kMaxOutputs) {
      return absl::InvalidArgumentError(
          absl::StrCat("attr '", arg.number_attr, "' is ", count,
                       ", but a list of tensors has 0 to ", kMaxOutputs));
    }
  }
  dtypes.insert(dtypes.end(), count, dtype);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<DType>> OpSignature::Types(
    const std::vector<ArgSignature>& args, const AttrMap& values) const {
  std::vector<DType> dtypes;
  dtypes.reserve(args.size());
  for (const ArgSignature& arg : args)
    HOIST_RETURN_IF_ERROR(AppendTypes(arg, values, dtypes));
  return dtypes;
}

}  // namespace hoist
