#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/graph/module/module.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {

namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string ErrorIn(std::string_view text) {
  const proto::GraphDef graph = ParseGraph(text);
  return std::string(Module::Import(graph).status().message());
}

auto InNode(const std::string& place, const std::string& cause) {
  return AllOf(HasSubstr(place), HasSubstr(cause));
}

TEST(ImportTest, NamesADanglingInput) {
  EXPECT_THAT(ErrorIn("y = Neg(ghost)"), InNode("node 'y'", "ghost"));
  EXPECT_THAT(ErrorIn("function f(x: float)\ny = Neg(x, ^ghost)\nreturn y"),
              InNode("node 'y' in function 'f'", "ghost"));
}

TEST(ImportTest, NamesADuplicate) {
  EXPECT_THAT(ErrorIn("function f(x: float)\ny = Neg(x)\ny = Abs(x)\nreturn y"),
              HasSubstr("node 'y' in function 'f'"));
  EXPECT_THAT(
      ErrorIn("function f(x: float)\nreturn x\nfunction f(x: float)\nreturn x"),
      HasSubstr("'f' is defined twice"));
}

TEST(ImportTest, NamesACycle) {
  EXPECT_THAT(
      ErrorIn("function f(x: float)\na = Neg(b:y:0)\nb = Neg(a)\nreturn b"),
      InNode("in function 'f'", "cycle"));
}

TEST(ImportTest, NamesABadOutputIndex) {
  EXPECT_THAT(ErrorIn("x = Const() value=1.0\ny = Neg(x:1)"),
              InNode("node 'y'", "x:1"));
}

TEST(ImportTest, NamesAMissingAttrOrFunction) {
  EXPECT_THAT(ErrorIn("x = Const() value=1.0\ny = Unpack(x)"),
              InNode("node 'y'", "num"));
  EXPECT_THAT(
      ErrorIn(
          "x = Const() value=1.0\ny = MapDefun(x) f=@ghost output_shapes=([])"),
      InNode("node 'y'", "ghost"));
}

TEST(ImportTest, NamesAnInputOfTheWrongType) {
  EXPECT_THAT(ErrorIn("x = Const() value=1\ny = Neg(x) T=float"),
              InNode("node 'y'", "DT_INT32"));
}

TEST(ImportTest, RefusesBillionsOfOutputs) {
  EXPECT_THAT(ErrorIn("x = Const() value=1.0\ny = Unpack(x) num=2000000000"),
              InNode("node 'y'", "2000000000"));
}

TEST(ImportTest, AcceptsUnknownOpsReferencesAndVersion1Loops) {
  EXPECT_EQ(ErrorIn(R"(
      v = VariableV2() dtype=float shape=[]
      own = NotAnOp(v)
      enter = Enter(own:3) frame_name="loop"
      merge = Merge(enter, next) N=2
      next = NextIteration(merge)
  )"),
            "");
}

}  // namespace

}  // namespace hoist
