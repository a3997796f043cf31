#include "hoist/graph/ir/shape.h"

#include <cstdint>
#include <limits>

#include "gtest/gtest.h"

namespace hoist {

namespace {

constexpr Dim kN = Dim::Symbol(1);
constexpr Dim kM = Dim::Symbol(2);

TEST(DimTest, OnlyValuesAndSymbolsAreCertainToBeEqual) {
  EXPECT_TRUE(Dim(3).SameAs(3));
  EXPECT_TRUE(kN.SameAs(kN));
  EXPECT_FALSE(kN.SameAs(kM));
  EXPECT_FALSE(Dim().SameAs(Dim()));
}

TEST(DimTest, OverflowAndDivisionByZeroAreUnknown) {
  constexpr Dim kLargest = std::numeric_limits<int64_t>::max();
  EXPECT_FALSE((kLargest + 1).known());
  EXPECT_FALSE((kLargest * 2).known());
  EXPECT_FALSE((Dim(1) / 0).known());
}

TEST(ShapeTest, MergeKnowsWhatEitherDoesAndJoinWhatBothDo) {
  const Shape a({2, Dim(), 5});
  const Shape b({2, 3, Dim()});
  EXPECT_EQ(Merge(a, b).ToString(), "[2,3,5]");
  EXPECT_EQ(Join(a, b).ToString(), "[2,?,?]");
  EXPECT_EQ(Merge(Shape(), a), a);
  EXPECT_EQ(Join(a, Shape::Scalar()).ToString(), "*");
}

TEST(ShapeTest, BroadcastKeepsASymbolOnlyAgainstOneOrItself) {
  EXPECT_EQ(Broadcast(Shape({kN, 1}), Shape::Vector(4)), Shape({kN, 4}));
  EXPECT_FALSE(
      Broadcast(Shape::Vector(kN), Shape::Vector(kM)).dim(0).is_symbol());
  EXPECT_TRUE(AlwaysBroadcast(Shape({kN, 1}), Shape({kN, 4})));
  EXPECT_FALSE(AlwaysBroadcast(Shape::Vector(kN), Shape::Vector(4)));
}

TEST(ShapeTest, DividesProductsByCancelling) {
  EXPECT_EQ(DivideProducts({kN, 6}, {2, 3}), kN);
  EXPECT_EQ(DivideProducts({kN, 6}, {kN, 2}), Dim(3));
  EXPECT_EQ(DivideProducts({kN, 6}, {2}), Dim());
}

}  // namespace

}  // namespace hoist
