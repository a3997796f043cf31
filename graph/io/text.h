#ifndef HOIST_GRAPH_IO_TEXT_H_
#define HOIST_GRAPH_IO_TEXT_H_

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"

namespace hoist {

// `text` with its control characters escaped, so that names from a graph cannot
// steer a terminal.
inline std::string Printable(std::string_view text) {
  return absl::StrReplaceAll(absl::Utf8SafeCEscape(text),
                             {{"\\\\", "\\"}, {"\\'", "'"}, {"\\\"", "\""}});
}

}  // namespace hoist

#endif  // HOIST_GRAPH_IO_TEXT_H_
