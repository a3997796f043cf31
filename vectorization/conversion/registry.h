#ifndef HOIST_VECTORIZATION_CONVERSION_REGISTRY_H_
#define HOIST_VECTORIZATION_CONVERSION_REGISTRY_H_

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "hoist/vectorization/conversion/conversion.h"

namespace hoist {

// Converts one node; see Conversion. It may be called from several threads.
using Converter = std::function<absl::Status(Conversion&)>;

// Converters by op name.
template <typename Function>
class Registry {
 public:
  struct Entry {
    Function convert;
    // What the converter needs, for people: "`axis` is uniform".
    std::string conditions;
  };

  // Replaces any converter that the op has.
  void Add(std::string_view op, Function converter,
           std::string_view conditions = "");
  void Add(std::initializer_list<const char*> ops, const Function& converter,
           std::string_view conditions = "");

  // Null if the op has no converter.
  const Entry* Find(std::string_view op) const;

  const std::map<std::string, Entry, std::less<>>& entries() const {
    return entries_;
  }

 private:
  std::map<std::string, Entry, std::less<>> entries_;
};

class ConverterRegistry : public Registry<Converter> {};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_REGISTRY_H_
