#include "hoist/graph/rewrite/builder.h"

#include <memory>
#include <optional>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/graph/module/module.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;

class BuilderTest : public testing::Test {
 protected:
  Value Parameter(DType dtype, Dims dims) {
    return graph_.AddParameter("x", {dtype, Shape(std::move(dims))});
  }

  const proto::GraphDef def_;
  std::unique_ptr<Module> module_ = *Module::Import(def_);
  Graph graph_{"f"};
  Builder b_{*module_, graph_};
};

TEST_F(BuilderTest, ALiteralTakesTheDTypeOfTheOtherOperand) {
  const Value product = b_.Mul(2, Parameter(DType::kDouble, {3}));
  EXPECT_EQ(product.node()->inputs[0].dtype(), DType::kDouble);
  EXPECT_EQ(product.node()->Attr<DType>("T"), DType::kDouble);
}

TEST_F(BuilderTest, KnownShapeArithmeticBecomesAConstant) {
  const Value x = Parameter(DType::kFloat, {module_->NewSymbol(), 3, 4});
  const Value sizes = b_.Vector({b_.Product(b_.DimsOf(x, 1)), b_.RankOf(x)});
  EXPECT_TRUE(sizes.node()->Is("Const"));
  EXPECT_THAT(sizes.type().Ints(), Optional(ElementsAre(12, 3)));
}

TEST_F(BuilderTest, FollowsAnUnknownSizeThroughShapeArithmetic) {
  const Value x = Parameter(DType::kFloat, {module_->NewSymbol(), 3, 4});
  const Value flat = b_.Reshape(x, b_.Vector({b_.DimOf(x, 0), 12}));
  EXPECT_TRUE(flat.shape().SameAs(Shape({x.shape().dim(0), 12})));
  EXPECT_EQ(b_.Reshape(x, b_.ShapeOf(x)), x);
}

TEST_F(BuilderTest, KeepsItsFirstError) {
  const Value null = b_.Op("NotAnOp", {});
  EXPECT_FALSE(b_.Add(b_.DimOf(null, 0), 1));
  EXPECT_THAT(b_.status().message(), HasSubstr("NotAnOp"));
}

TEST_F(BuilderTest, RefusesADTypeThatHasNoKernel) {
  EXPECT_FALSE(b_.Op("Tanh", {Parameter(DType::kInt32, {3})}));
  EXPECT_THAT(b_.status().message(), HasSubstr("DT_INT32"));
}

}  // namespace

}  // namespace hoist
