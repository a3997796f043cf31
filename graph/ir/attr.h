#ifndef HOIST_GRAPH_IR_ATTR_H_
#define HOIST_GRAPH_IR_ATTR_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/graph/ir/dtype.h"
#include "hoist/graph/ir/shape.h"

namespace hoist {

namespace proto {
class AttrValue;
}  // namespace proto

struct FunctionRef;

// The immutable value of an attr. Copies share it, however large it is.
class AttrValue {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  AttrValue(bool value);
  AttrValue(int value) : AttrValue(int64_t{value}) {}
  AttrValue(int64_t value);
  AttrValue(float value);
  AttrValue(const char* value) : AttrValue(std::string(value)) {}
  AttrValue(const std::string& value);
  AttrValue(DType value);
  AttrValue(const Shape& value);
  AttrValue(const FunctionRef& value);
  AttrValue(const std::vector<int64_t>& values);
  AttrValue(const std::vector<float>& values);
  AttrValue(const std::vector<std::string>& values);
  AttrValue(const std::vector<DType>& values);
  AttrValue(const std::vector<Shape>& values);
  AttrValue(const std::vector<FunctionRef>& values);
  // NOLINTEND(google-explicit-constructor)

  explicit AttrValue(proto::AttrValue message);
  // Refers to `message`, which must outlive the value and its copies.
  static AttrValue Borrow(const proto::AttrValue& message);

  // The value as any type that it can be made from, with int64_t for integers.
  // A value of another kind gives an empty or zero T.
  template <typename T>
  T Get() const;

  const proto::AttrValue& message() const { return *message_; }

 private:
  AttrValue() = default;

  std::shared_ptr<const proto::AttrValue> message_;
};

// Attrs by name, in order of name.
class AttrMap {
 public:
  using Entry = std::pair<std::string, AttrValue>;

  AttrMap() = default;
  AttrMap(std::initializer_list<Entry> entries);

  // Null if there is no such attr.
  const AttrValue* Find(std::string_view name) const;
  // An empty or zero T if there is no such attr.
  template <typename T>
  T Get(std::string_view name) const {
    const AttrValue* value = Find(name);
    return value == nullptr ? T() : value->Get<T>();
  }

  void Set(std::string_view name, AttrValue value);
  void Erase(std::string_view name);

  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

// Bytes that are equal exactly when the attrs are.
std::string AttrKey(const AttrMap& attrs);

// A function, with values for its attrs.
struct FunctionRef {
  std::string name;
  AttrMap attrs;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_ATTR_H_
