#include "hoist/graph/analysis/inference.h"

#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "hoist/graph/module/module.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {

namespace {

// The shape of the last of `nodes`, which may use x, of shape [?,4,6].
std::string LastShape(std::string_view nodes) {
  const proto::GraphDef def = ParseGraph(
      absl::StrCat("x = Placeholder() dtype=float shape=[?,4,6]\n", nodes));
  const auto module = Module::Import(def);
  if (!module.ok()) return module.status().ToString();
  InferTypes(**module, (*module)->top());
  return (*module)->top().nodes().back()->types[0].shape.ToString();
}

TEST(InferenceTest, ReadsConstantOperands) {
  EXPECT_EQ(LastShape("axis = Const() value=-1\ny = Sum(x, axis)"), "[?,4]");
  EXPECT_EQ(LastShape("order = Const() value=(2,0,1)\ny = Transpose(x, order)"),
            "[6,?,4]");
}

TEST(InferenceTest, FollowsPartlyKnownShapeVectors) {
  EXPECT_EQ(
      LastShape("s = Shape(x)\none = Const() value=1.0\ny = Fill(s, one)"),
      "[?,4,6]");
}

TEST(InferenceTest, LooksIntoCalls) {
  EXPECT_EQ(LastShape("y = f(x)\nfunction f(a: float)\nb = Pack(a, a) N=2 "
                      "axis=1\nreturn b"),
            "[?,2,4,6]");
}

TEST(InferenceTest, KnowsNothingOfNonsenseOrOfRecursion) {
  EXPECT_EQ(LastShape("axis = Const() value=7\ny = Sum(x, axis)"), "*");
  EXPECT_EQ(LastShape("y = f(x)\nfunction f(a: float)\nb = f(a)\nreturn b"),
            "*");
}

}  // namespace

}  // namespace hoist
