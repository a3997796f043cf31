// Ops on text that are not pointwise.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/strings/families.h"

namespace hoist {
namespace {

absl::Status ConvertReduceJoin(Conversion& c) {
  return c.ReuseOp({c.Batched(0), c.BatchedAxis(c.Uniform(1), c.InputRank(0))});
}

absl::Status ConvertFingerprint(Conversion& c) {
  const Value data = c.Batched(0);
  return c.Return(
      UnfoldRows(c, c.Reuse({FoldRows(c, data), c.Uniform(1)}), data));
}

// What StringFormat prints for each row of `vectors`. Of a long vector, that is
// `kept` numbers from each end.
Value FormatVectors(Conversion& c, Value vectors, int64_t length,
                    int64_t kept) {
  const auto spaced = [&](Value numbers) {
    return c.Op("ReduceJoin", {c.Op("AsString", {numbers}), 1},
                {{"separator", " "}});
  };
  const auto part = [&](int64_t begin) {
    return spaced(c.Op("Slice", {vectors, {0, begin}, {-1, kept}}));
  };
  if (kept < 0 || length - kept <= kept)
    return c.Op("StringJoin", {c.String("["), spaced(vectors), c.String("]")});
  return c.Op("StringJoin", {c.String("["), part(0), c.String(" ... "),
                             part(length - kept), c.String("]")});
}

// AsString cannot match how StringFormat rounds floats and escapes strings.
Value FormatInput(Conversion& c, int input) {
  const int64_t kept = c.Attr<int64_t>("summarize");
  Value value = c.Input(input);
  if (!c.IsBatched(input))
    return c.Op("StringFormat", {value}, {{"summarize", kept}});
  if (value.dtype() == DType::kBool) value = c.Cast(value, DType::kInt32);
  const Shape& shape = c.InputType(input).shape;
  if (IsInteger(value.dtype()) && (kept > 0 || kept == -1)) {
    if (shape.rank() == 0) return c.Op("AsString", {value});
    if (shape.rank() == 1 && shape.IsFullyKnown())
      return FormatVectors(c, value, shape.dim(0).value(), kept);
  }
  return c.Fail(absl::UnimplementedError(
      "no batched op prints its input in the same way"));
}

absl::Status ConvertStringFormat(Conversion& c) {
  const auto placeholder = c.Attr<std::string>("placeholder");
  const std::vector<std::string> texts =
      absl::StrSplit(c.Attr<std::string>("template"), placeholder);
  if (placeholder.empty() || std::ssize(texts) != c.num_inputs() + 1)
    return c.Decline("its template does not match its inputs");
  std::vector<Value> parts;
  for (int i = 0; i <= c.num_inputs(); ++i) {
    if (!texts[i].empty()) parts.push_back(c.String(texts[i]));
    if (i < c.num_inputs()) parts.push_back(FormatInput(c, i));
  }
  return c.Return(parts.size() == 1 ? parts[0] : c.Op("StringJoin", parts));
}

}  // namespace

void RegisterText(LiftingRegistry& registry) {
  registry.Add("Fingerprint", ConvertFingerprint, "`method` is uniform");
  registry.Add("ReduceJoin", ConvertReduceJoin,
               "`reduction_indices` is uniform");
  registry.Add("RegexFullMatch", WithLeadingAxesOn(1), "`pattern` is uniform");
  registry.Add("RegexReplace", WithLeadingAxesOn(1),
               "`pattern` and `rewrite` are uniform");
  registry.Add("StringFormat", ConvertStringFormat,
               "batched inputs are integers or bools: scalars, or vectors of "
               "known length");
}

}  // namespace hoist
