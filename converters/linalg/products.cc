#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "hoist/converters/common/last_axes.h"
#include "hoist/converters/linalg/families.h"

namespace hoist {
namespace {

constexpr std::string_view kLabels =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

// The kernel reads and writes diagonals only with up to six distinct axes.
bool HasTooWideDiagonal(std::string_view subscripts, int rank) {
  constexpr int kMaxAxes = 6;
  const std::string labels = absl::StrReplaceAll(subscripts, {{".", ""}});
  const auto repeats =
      std::ssize(labels) - std::ssize(std::set(labels.begin(), labels.end()));
  return repeats > 0 &&
         std::max<int64_t>(rank, std::ssize(labels) + 1) - repeats > kMaxAxes;
}

// The rows get a label of their own. It stands before any ellipsis, so that it
// takes no part in broadcasting.
absl::Status ConvertEinsum(Conversion& c) {
  const auto equation = c.Attr<std::string>("equation");
  const size_t unused = kLabels.find_first_not_of(equation);
  if (unused == std::string_view::npos)
    return c.Decline("its equation leaves no label for the rows");
  const std::vector<std::string> sides = absl::StrSplit(equation, "->");
  std::vector<std::string> terms = absl::StrSplit(sides[0], ',');
  if (sides.size() != 2 || terms.size() != c.num_inputs())
    return c.Decline("its equation does not fit its inputs");

  bool too_wide =
      HasTooWideDiagonal(sides[1], c.OutputType(0).shape.rank() + 1);
  Operands inputs;
  for (int i = 0; i < c.num_inputs(); ++i) {
    inputs.emplace_back(c.Input(i));
    if (!c.IsBatched(i)) continue;
    too_wide |= HasTooWideDiagonal(terms[i], c.InputRank(i) + 1);
    terms[i].insert(0, 1, kLabels[unused]);
  }
  if (too_wide) return c.Decline("it takes a diagonal among too many axes");
  return c.ReuseOp(
      inputs,
      {{"equation", absl::StrCat(absl::StrJoin(terms, ","), "->",
                                 kLabels.substr(unused, 1), sides[1])}});
}

}  // namespace

void RegisterProducts(LiftingRegistry& registry) {
  registry.Add("Einsum", ConvertEinsum);
  registry.Add("Cross", OnLastAxes(1, 2));
  registry.Add("TridiagonalMatMul", OnLastAxes(2, 4));
}

}  // namespace hoist
