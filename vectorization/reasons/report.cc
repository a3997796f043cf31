#include "hoist/vectorization/reasons/report.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "hoist/graph/io/text.h"

namespace hoist {
namespace {

std::string CountByOp(const std::vector<HoistedNode>& nodes) {
  std::map<std::string_view, int> counts;
  for (const HoistedNode& node : nodes) ++counts[node.op];
  return absl::StrJoin(counts, ", ", [](std::string* out, const auto& count) {
    absl::StrAppend(out, count.first);
    if (count.second > 1) absl::StrAppend(out, " x", count.second);
  });
}

void AppendLine(std::string& text, std::string_view line) {
  absl::StrAppend(&text, Printable(line), "\n");
}

void AppendHelp(std::string& text, std::string_view indent,
                const std::string& location, const std::string& advice) {
  if (!location.empty())
    AppendLine(text, absl::StrCat(indent, "at ", location));
  if (!advice.empty()) AppendLine(text, absl::StrCat(indent, advice));
}

void AppendHoisted(std::string& text, const std::vector<HoistedNode>& nodes) {
  std::vector<HoistedNode> compiled;
  std::vector<HoistedNode> batched;
  std::map<std::string_view, std::vector<HoistedNode>> by_reason;
  for (const HoistedNode& node : nodes) {
    (node.is_compiled ? compiled : batched).push_back(node);
    if (!node.reason.empty()) by_reason[node.reason].push_back(node);
  }
  if (!compiled.empty())
    AppendLine(text, absl::StrCat("  compiled: ", CountByOp(compiled)));
  if (!batched.empty())
    AppendLine(text, absl::StrCat("  hoisted: ", CountByOp(batched)));
  for (const auto& [reason, those] : by_reason) {
    AppendLine(text, absl::StrCat("  not compiled: ", CountByOp(those),
                                  ", because ", reason));
  }
}

std::string Describe(const Estimate& estimate) {
  return absl::StrFormat(
      "  estimate for %d rows: %.2f ms and %.1f MB before, %.2f ms and %.1f MB "
      "after",
      estimate.rows, estimate.seconds_before * 1e3, estimate.bytes_before / 1e6,
      estimate.seconds_after * 1e3, estimate.bytes_after / 1e6);
}

}  // namespace

bool Report::has_loops() const {
  return std::ranges::any_of(loops, [](const LoopReport& loop) {
    return loop.remains() && !loop.is_preferred;
  });
}

std::string Report::Summary() const {
  std::string text = loops.empty() ? "No loops over rows were found.\n" : "";
  for (const LoopReport& loop : loops) {
    const std::string outcome =
        !loop.reason.empty()
            ? absl::StrCat("left as it is, because ", loop.reason)
        : loop.remains() ? "partly hoisted"
                         : "fully hoisted";
    AppendLine(text, absl::StrCat(loop.op, " '", loop.name, "'",
                                  loop.function.empty()
                                      ? ""
                                      : absl::StrCat(" in function '",
                                                     loop.function, "'"),
                                  ": ", outcome));
    if (!loop.reason.empty())
      AppendHelp(text, "  ", loop.location, loop.advice);
    AppendHoisted(text, loop.hoisted);
    for (const std::string& note : loop.notes) AppendLine(text, "  " + note);
    if (loop.estimate && !loop.notes.empty())
      AppendLine(text, Describe(*loop.estimate));
    std::vector<LeftoverNode> left = loop.left;
    std::ranges::stable_partition(left, &LeftoverNode::is_cause);
    for (const LeftoverNode& node : left) {
      AppendLine(text, absl::StrCat("  left in a loop: '", node.name, "' (",
                                    node.op, "), because ", node.reason));
      if (node.is_cause) AppendHelp(text, "    ", node.location, node.advice);
    }
  }
  if (!fused.empty())
    AppendLine(text,
               absl::StrCat("Outside of maps, compiled: ", CountByOp(fused)));
  return text;
}

}  // namespace hoist
