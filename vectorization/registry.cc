#include "hoist/vectorization/registry.h"

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace hoist {

void ConverterRegistry::Add(std::string_view op, Converter converter,
                            std::string_view conditions) {
  entries_.insert_or_assign(
      std::string(op), Entry{std::move(converter), std::string(conditions)});
}

void ConverterRegistry::Add(std::initializer_list<const char*> ops,
                            const Converter& converter,
                            std::string_view conditions) {
  for (const char* op : ops) Add(op, converter, conditions);
}

const ConverterRegistry::Entry* ConverterRegistry::Find(
    std::string_view op) const {
  const auto found = entries_.find(op);
  return found == entries_.end() ? nullptr : &found->second;
}

}  // namespace hoist
