// What the engine makes of small bodies, before and after.

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {

namespace {

using ::testing::HasSubstr;

std::string After(proto::GraphDef graph) {
  const absl::StatusOr<Report> report = Optimize(graph);
  return report.ok() ? Listing(graph) : report.status().ToString();
}

TEST(EngineTest, HoistsAChainAndRemovesItsFunction) {
  proto::GraphDef graph = MapOverRows(R"(
      two = Const() value=2.0
      twice = Mul(row, two)
      y = Tanh(twice)
      return y)");
  ASSERT_TRUE(Optimize(graph).ok());
  EXPECT_EQ(Listing(graph), R"(
x = Placeholder()
map/twice = Mul(x, 2.0)
map/y = Tanh(map/twice)
map = Identity(map/y)
)");
  EXPECT_EQ(graph.library().function_size(), 0);
}

TEST(EngineTest, ShiftsAnAxisOnlyIfItCountsFromTheFront) {
  EXPECT_EQ(After(MapOverRows(R"(
      first = Const() value=0
      last = Const() value=-1
      sums = Cumsum(row, last)
      y = Max(sums, first)
      return y)",
                              "[]")),
            R"(
x = Placeholder()
map/sums = Cumsum(x, -1)
map/y = Max(map/sums, 1)
map = Identity(map/y)
)");
}

TEST(EngineTest, ReturnsAnInputAsItIs) {
  EXPECT_EQ(After(MapOverRows("return row")), R"(
x = Placeholder()
map = Identity(x)
)");
}

TEST(EngineTest, ComputesAUniformValueOnceAndRepeatsItLast) {
  EXPECT_EQ(After(MapOverRows(R"(
      one = Const() value=1.0
      y = Exp(one)
      return y)",
                              "[]")),
            R"(
x = Placeholder()
map/Shape = Shape(x)
map/StridedSlice = StridedSlice(map/Shape, [0], [1], [1])
map/result/Pack = Pack(map/StridedSlice)
map/y = Exp(1.0)
map/result/Fill = Fill(map/result/Pack, map/y)
map = Identity(map/result/Fill)
)");
}

TEST(EngineTest, InlinesACall) {
  EXPECT_EQ(After(MapOverRows(R"(
      y = negate(row)
      return y
      function negate(a: float)
      b = Neg(a)
      return b)")),
            R"(
x = Placeholder()
map/y/b = Neg(x)
map = Identity(map/y/b)
)");
}

TEST(EngineTest, HoistsBeforeAndAfterAnUnknownOp) {
  proto::GraphDef graph = MapOverRows(R"(
      before = Neg(row)
      own = Custom(before)
      after = Abs(own)
      return after)");
  OptimizeOptions options;
  auto& custom = *options.custom_ops.add_op();
  custom.set_name("Custom");
  custom.add_input_arg()->set_type(proto::DT_FLOAT);
  custom.add_output_arg()->set_type(proto::DT_FLOAT);
  custom.mutable_output_arg(0)->set_name("out0");
  const absl::StatusOr<Report> report = Optimize(graph, options);
  ASSERT_TRUE(report.ok()) << report.status();
  EXPECT_THAT(report->Summary(),
              HasSubstr("'own' (Custom), because there is no converter"));
  EXPECT_EQ(Listing(graph), R"(
x = Placeholder()
map/before = Neg(x)
map/leftover/MapDefun = MapDefun(map/before)
map/after = Abs(map/leftover/MapDefun)
map = Identity(map/after)
)");
  EXPECT_EQ(Listing(graph, "body_leftover"), R"(
own = Custom(arg0)
)");
}

TEST(EngineTest, KeepsABodyThatAnotherCallerShares) {
  proto::GraphDef graph = MapOverRows(R"(
      y = Neg(row)
      return y
      direct = body(x))");
  ASSERT_TRUE(Optimize(graph).ok());
  EXPECT_THAT(Listing(graph), HasSubstr("map/y = Neg(x)"));
  EXPECT_EQ(Listing(graph, "body"), "\ny = Neg(row)\n");
}

TEST(EngineTest, LeavesRecursionAndSaysSo) {
  proto::GraphDef graph = MapOverRows("y = body(row)\nreturn y");
  const std::string before = Listing(graph);
  EXPECT_THAT(Optimize(graph)->Summary(), HasSubstr("recursive"));
  EXPECT_EQ(Listing(graph), before);
}

}  // namespace

}  // namespace hoist
