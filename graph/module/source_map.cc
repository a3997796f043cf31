#include "hoist/graph/module/source_map.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hoist/proto/graph.pb.h"

namespace hoist {

namespace {

using Frame = proto::GraphDebugInfo::FileLineCol;

template <typename Map, typename Key>
const typename Map::mapped_type* FindOrNull(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

bool IsLibrary(std::string_view file) {
  constexpr std::string_view kParts[] = {
      "/tensorflow/python/", "/keras/src/",    "/tf_keras/", "/hoist/_",
      "__autograph_",        "/contextlib.py", "<embedded"};
  return std::ranges::any_of(kParts, [&](std::string_view part) {
    return absl::StrContains(file, part);
  });
}

// Outermost first. Older files hold frames in place, and newer ones by id.
std::vector<const Frame*> StackOf(const proto::GraphDebugInfo& info,
                                  const std::string& key) {
  const auto* id = FindOrNull(info.name_to_trace_id(), key);
  const auto* trace = id != nullptr ? FindOrNull(info.traces_by_id(), *id)
                                    : FindOrNull(info.traces(), key);
  if (trace == nullptr) return {};
  std::vector<const Frame*> stack;
  for (const Frame& frame : trace->file_line_cols()) stack.push_back(&frame);
  for (const auto frame_id : trace->frame_id()) {
    if (const Frame* frame = FindOrNull(info.frames_by_id(), frame_id))
      stack.push_back(frame);
  }
  return stack;
}

}  // namespace

SourceMap::SourceMap(const proto::GraphDef& def,
                     const proto::GraphDebugInfo& traces)
    : traces_(traces) {
  if (traces.files().empty()) return;
  for (const proto::FunctionDef& function : def.library().function()) {
    for (const proto::NodeDef& node : function.node_def())
      functions_[&node] = &function.signature().name();
  }
}

std::string SourceMap::Locate(const Node& node) const {
  if (node.origin == nullptr || traces_.files().empty()) return "";
  const auto* function = FindOrNull(functions_, node.origin);
  const std::string& name = node.origin->name();
  std::vector<const Frame*> stack = StackOf(
      traces_, absl::StrCat(name, "@", function != nullptr ? **function : ""));
  if (stack.empty() && function == nullptr) stack = StackOf(traces_, name);
  for (const Frame* frame : stack | std::views::reverse) {
    const int file = frame->file_index();
    if (file >= 0 && file < traces_.files_size() &&
        !IsLibrary(traces_.files(file)))
      return absl::StrCat(traces_.files(file), ":", frame->line());
  }
  return "";
}

}  // namespace hoist
