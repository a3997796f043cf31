#include "hoist/graph/ir/attr.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "hoist/graph/ir/attr_proto.h"

namespace hoist {
namespace {

template <typename Fill>
std::shared_ptr<const proto::AttrValue> Make(Fill fill) {
  auto message = std::make_shared<proto::AttrValue>();
  fill(*message);
  return message;
}

template <typename T, typename Add>
std::shared_ptr<const proto::AttrValue> MakeList(const std::vector<T>& values,
                                                 Add add) {
  return Make([&](proto::AttrValue& message) {
    proto::AttrValue::ListValue& list = *message.mutable_list();
    for (const T& value : values) add(list, value);
  });
}

template <typename T, typename Field, typename Convert>
std::vector<T> ReadList(const Field& field, Convert convert) {
  std::vector<T> values;
  values.reserve(field.size());
  for (const auto& item : field) values.push_back(convert(item));
  return values;
}

proto::DataType ToProto(DType dtype) {
  return static_cast<proto::DataType>(dtype);
}
// Nearly every node has a dtype attr, so they share one message for each dtype.
const proto::AttrValue* SharedDType(int dtype) {
  constexpr int kShared = 64;
  static const auto* const kMessages = [] {
    auto* messages = new std::array<proto::AttrValue, kShared>;
    for (int i = 0; i < kShared; ++i)
      (*messages)[i].set_type(static_cast<proto::DataType>(i));
    return messages;
  }();
  return dtype >= 0 && dtype < kShared ? &(*kMessages)[dtype] : nullptr;
}

DType DTypeFromProto(int dtype) { return static_cast<DType>(dtype); }

void FunctionToProto(const FunctionRef& function,
                     proto::NameAttrList& message) {
  message.set_name(function.name);
  AttrsToProto(function.attrs, *message.mutable_attr());
}

FunctionRef FunctionFromProto(const proto::NameAttrList& message) {
  FunctionRef function{message.name()};
  for (const auto& [name, value] : message.attr())
    function.attrs.Set(name, AttrValue(value));
  return function;
}

template <typename Entries>
auto LowerBound(Entries& entries, std::string_view name) {
  return std::ranges::find_if(
      entries, [&](const auto& entry) { return entry.first >= name; });
}

}  // namespace

AttrValue::AttrValue(bool value)
    : message_(Make([&](auto& m) { m.set_b(value); })) {}
AttrValue::AttrValue(int64_t value)
    : message_(Make([&](auto& m) { m.set_i(value); })) {}
AttrValue::AttrValue(float value)
    : message_(Make([&](auto& m) { m.set_f(value); })) {}
AttrValue::AttrValue(const std::string& value)
    : message_(Make([&](auto& m) { m.set_s(value); })) {}
AttrValue::AttrValue(DType value)
    : message_(std::shared_ptr<void>(), SharedDType(static_cast<int>(value))) {
  if (message_ == nullptr)
    message_ = Make([&](auto& m) { m.set_type(ToProto(value)); });
}
AttrValue::AttrValue(const Shape& value)
    : message_(
          Make([&](auto& m) { ShapeToProto(value, *m.mutable_shape()); })) {}
AttrValue::AttrValue(const FunctionRef& value)
    : message_(
          Make([&](auto& m) { FunctionToProto(value, *m.mutable_func()); })) {}
AttrValue::AttrValue(const std::vector<int64_t>& values)
    : message_(MakeList(values,
                        [](auto& list, auto value) { list.add_i(value); })) {}
AttrValue::AttrValue(const std::vector<float>& values)
    : message_(MakeList(values,
                        [](auto& list, auto value) { list.add_f(value); })) {}
AttrValue::AttrValue(const std::vector<std::string>& values)
    : message_(MakeList(values,
                        [](auto& list, auto& value) { list.add_s(value); })) {}
AttrValue::AttrValue(const std::vector<DType>& values)
    : message_(MakeList(values, [](auto& list, auto value) {
        list.add_type(ToProto(value));
      })) {}
AttrValue::AttrValue(const std::vector<Shape>& values)
    : message_(MakeList(values, [](auto& list, auto& value) {
        ShapeToProto(value, *list.add_shape());
      })) {}
AttrValue::AttrValue(const std::vector<FunctionRef>& values)
    : message_(MakeList(values, [](auto& list, auto& value) {
        FunctionToProto(value, *list.add_func());
      })) {}
AttrValue::AttrValue(proto::AttrValue message)
    : message_(std::make_shared<proto::AttrValue>(std::move(message))) {}

AttrValue AttrValue::Borrow(const proto::AttrValue& message) {
  if (message.has_type() && message.unknown_fields().empty())
    return DTypeFromProto(message.type());
  AttrValue value;
  value.message_ = {std::shared_ptr<void>(), &message};
  return value;
}

template <>
bool AttrValue::Get() const {
  return message_->b();
}
template <>
int64_t AttrValue::Get() const {
  return message_->i();
}
template <>
float AttrValue::Get() const {
  return message_->f();
}
template <>
std::string AttrValue::Get() const {
  return message_->s();
}
template <>
DType AttrValue::Get() const {
  return DTypeFromProto(message_->type());
}
template <>
Shape AttrValue::Get() const {
  return message_->has_shape() ? ShapeFromProto(message_->shape()) : Shape();
}
template <>
FunctionRef AttrValue::Get() const {
  return FunctionFromProto(message_->func());
}
template <>
std::vector<int64_t> AttrValue::Get() const {
  return {message_->list().i().begin(), message_->list().i().end()};
}
template <>
std::vector<float> AttrValue::Get() const {
  return {message_->list().f().begin(), message_->list().f().end()};
}
template <>
std::vector<std::string> AttrValue::Get() const {
  return {message_->list().s().begin(), message_->list().s().end()};
}
template <>
std::vector<DType> AttrValue::Get() const {
  return ReadList<DType>(message_->list().type(), DTypeFromProto);
}
template <>
std::vector<Shape> AttrValue::Get() const {
  return ReadList<Shape>(message_->list().shape(), ShapeFromProto);
}
template <>
std::vector<FunctionRef> AttrValue::Get() const {
  return ReadList<FunctionRef>(message_->list().func(), FunctionFromProto);
}

AttrMap::AttrMap(std::initializer_list<Entry> entries) {
  for (const auto& [name, value] : entries) Set(name, value);
}

const AttrValue* AttrMap::Find(std::string_view name) const {
  const auto entry = std::ranges::find(entries_, name, &Entry::first);
  return entry == entries_.end() ? nullptr : &entry->second;
}

void AttrMap::Set(std::string_view name, AttrValue value) {
  const auto entry = LowerBound(entries_, name);
  if (entry != entries_.end() && entry->first == name) {
    entry->second = std::move(value);
  } else {
    entries_.emplace(entry, name, std::move(value));
  }
}

void AttrMap::Erase(std::string_view name) {
  std::erase_if(entries_,
                [&](const Entry& entry) { return entry.first == name; });
}

std::string AttrKey(const AttrMap& attrs) {
  std::string key;
  {
    google::protobuf::io::StringOutputStream sink(&key);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    for (const auto& [name, value] : attrs) {
      stream.WriteVarint64(name.size());
      stream.WriteString(name);
      stream.WriteVarint64(value.message().ByteSizeLong());
      value.message().SerializeWithCachedSizes(&stream);
    }
  }
  return key;
}

AttrMap BorrowAttrs(const AttrMapProto& attrs) {
  AttrMap borrowed;
  for (const auto& [name, value] : attrs)
    borrowed.Set(name, AttrValue::Borrow(value));
  return borrowed;
}

void AttrsToProto(const AttrMap& attrs, AttrMapProto& message) {
  for (const auto& [name, value] : attrs) message[name] = value.message();
}

Shape ShapeFromProto(const proto::TensorShapeProto& message) {
  if (message.unknown_rank()) return {};
  Dims dims;
  for (const auto& dim : message.dim()) dims.push_back(dim.size());
  return Shape(std::move(dims));
}

void ShapeToProto(const Shape& shape, proto::TensorShapeProto& message) {
  message.set_unknown_rank(!shape.has_rank());
  for (const Dim dim : shape.dims()) message.add_dim()->set_size(dim.value());
}

}  // namespace hoist
