// Graphs on which a fuzzer made Hoist crash, or write an invalid graph.

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {
namespace {

using ::testing::HasSubstr;

// The error, or else the report. What is written must be valid input.
std::string Outcome(proto::GraphDef graph) {
  const absl::StatusOr<Report> report = Optimize(graph);
  if (!report.ok()) return std::string(report.status().message());
  EXPECT_EQ(Optimize(graph, {.passes = {}}).status(), absl::OkStatus());
  return ToJson(*report);
}

TEST(FindingsTest, NameThatLooksLikeAnEdge) {
  for (const std::string_view name : {"a:b", "^a"}) {
    EXPECT_THAT(Outcome(ParseGraph(absl::StrCat(name, " = Const() value=0"))),
                HasSubstr("a name cannot start with '^' or hold ':'"));
  }
}

TEST(FindingsTest, BranchWithoutAName) {
  for (const std::string_view predicate : {"sum", "one"}) {
    EXPECT_THAT(
        Outcome(MapOverRows(absl::StrCat(
            R"(
        zero = Const() value=0
        one = Const() value=1.0
        sum = Sum(row, zero)
        y = StatelessIf()",
            predicate,
            R"(, row) Tcond=float Tin=(float) Tout=(float) then_branch=@same else_branch=@
        return y
        function same(v: float)
        return v)"))),
        HasSubstr("the name of a function that it runs is missing"));
  }
}

TEST(FindingsTest, ResultOfLowerRankThanAPaddedInput) {
  EXPECT_THAT(Outcome(MapOverRows(R"(
      where = Where(row)
      cast = Cast(where) SrcT=int64 DstT=float
      one = Const() value=1.0
      y = TanhGrad(one, cast)
      return y)",
                                  "[]")),
              HasSubstr("the ranks of its inputs may differ"));
}

TEST(FindingsTest, SliceFromAStartWhoseLengthDiffersByRow) {
  EXPECT_THAT(Outcome(MapOverRows(R"(
      where = Where(row)
      cast = Cast(where) SrcT=int64 DstT=int32
      size = Const() value=[-1]
      begin = Reshape(cast, size) T=int32
      y = Slice(row, begin, size) Index=int32
      return y)")),
              HasSubstr("Slice"));
}

}  // namespace
}  // namespace hoist
