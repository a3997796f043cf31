// Sums of products. Each axis has a label, as in Einsum, and padding is zero.

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"

namespace hoist {
namespace {

// For each axis. Those that broadcast count from the end, and are negative.
using Labels = std::vector<int>;

Labels LabelsOf(std::string_view term, int rank) {
  constexpr std::string_view kEllipsis = "...";
  const size_t at = std::min(term.find(kEllipsis), term.size());
  const std::string_view after =
      term.substr(std::min(at + kEllipsis.size(), term.size()));
  Labels labels(term.begin(), term.begin() + at);
  for (auto label = static_cast<int>(at + after.size()) - rank; label < 0;
       ++label)
    labels.push_back(label);
  labels.insert(labels.end(), after.begin(), after.end());
  return labels;
}

// `terms` has one for each input, and one for the result.
absl::Status ConvertProduct(Lifting& c, const std::vector<std::string>& terms) {
  const int count = c.num_inputs();
  if (terms.size() != count + 1)
    return c.Decline("its equation does not fit its inputs");
  std::vector<Padded> factors;
  // The input and axis of each use of a label.
  std::map<int, std::vector<std::pair<int, int>>> uses;
  for (int i = 0; i < count; ++i) {
    factors.push_back(c.IsPadded(i) ? c.PaddedInput(i) : Regular());
    const Labels labels = LabelsOf(terms[i], RankOfInput(c, i));
    if (labels.size() != c.InputRank(i)) return c.Decline(kRankOfIrregular);
    for (int axis = 0; axis < labels.size(); ++axis) {
      if (labels[axis] >= 0 || c.InputType(i).shape.dim(axis) != 1)
        uses[labels[axis]].emplace_back(i, axis);
    }
  }
  const Labels kept = LabelsOf(terms[count], c.OutputType(0).shape.rank());
  if (kept.size() != c.OutputType(0).shape.rank())
    return c.Decline(kRankOfIrregular);
  Padded result = Regular();
  for (const auto& [label, places] : uses) {
    if (std::ranges::none_of(places, [&](const auto& place) {
          return factors[place.first].Varies(place.second);
        }))
      continue;
    std::vector<Padded::Side> sides;
    for (const auto& [i, axis] : places) {
      if (!factors[i].value()) factors[i] = c.PaddedInput(i);
      sides.push_back(SideOf(c, i, factors[i], axis));
      if (label < 0 && !sides.back().size.SameAs(sides[0].size))
        return c.Decline(
            "it may broadcast along an axis that differs in size between rows");
    }
    const Value size = Padded::Agree(c, sides);
    for (int axis = 0; axis < kept.size(); ++axis) {
      if (kept[axis] == label) result = result.WithSize(axis, size);
    }
  }
  for (int i = 0; i < count; ++i) {
    if (factors[i].value()) SetDense(c, i, factors[i].Filled(c, 0));
  }
  return ConvertDense(c, result);
}

absl::Status ConvertPaddedMatMul(Lifting& c) {
  const bool is_plain = c.op() == "MatMul";
  return ConvertProduct(
      c, {c.Attr<bool>(is_plain ? "transpose_a" : "adj_x") ? "...ji" : "...ij",
          c.Attr<bool>(is_plain ? "transpose_b" : "adj_y") ? "...kj" : "...jk",
          "...ik"});
}

absl::Status ConvertPaddedEinsum(Lifting& c) {
  const std::vector<std::string> sides =
      absl::StrSplit(c.Attr<std::string>("equation"), "->");
  std::vector<std::string> terms = absl::StrSplit(sides.front(), ',');
  terms.push_back(sides.back());
  return ConvertProduct(c, terms);
}

}  // namespace

void RegisterPaddedProducts(LiftingRegistry& padded) {
  padded.Add({"BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", "MatMul"},
             ConvertPaddedMatMul);
  padded.Add("Einsum", ConvertPaddedEinsum);
}

}  // namespace hoist
