#include "hoist/kernels/unary_chain.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/kernels/blocks.h"
#include "hoist/tests/kernels/math/accuracy.h"
#include "hwy/targets.h"

namespace hoist {

namespace {

using ::testing::HasSubstr;

template <typename T>
std::vector<T> Applied(const std::vector<std::string>& ops,
                       std::vector<T> values, int threads = 1) {
  EXPECT_TRUE(UnaryChain::Compose(ops)
                  ->Apply(values, absl::MakeSpan(values), threads)
                  .ok());
  return values;
}

float AppliedTo(const std::vector<std::string>& ops, float x) {
  return Applied<float>(ops, {x})[0];
}

// The targets that are compiled in, and that this processor has.
std::vector<int64_t> Targets() {
  std::vector<int64_t> targets;
  for (const int64_t target :
       {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_NEON, HWY_STATIC_TARGET}) {
    if ((hwy::SupportedTargets() & target) != 0 &&
        !std::ranges::count(targets, target))
      targets.push_back(target);
  }
  return targets;
}

class TargetTest : public testing::TestWithParam<int64_t> {
 protected:
  TargetTest() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~TargetTest() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(All, TargetTest, testing::ValuesIn(Targets()),
                         [](const auto& test) {
                           return hwy::TargetName(test.param);
                         });

TEST_P(TargetTest, AppliesOpsInOrder) {
  EXPECT_EQ(AppliedTo({"Sqrt", "Sqrt"}, 81), 3);
  EXPECT_FLOAT_EQ(AppliedTo({"Sqrt", "Sin"}, 81), std::sin(9.0f));
  EXPECT_FLOAT_EQ(AppliedTo({"Cos", "Acos"}, 0.5), 0.5);
  EXPECT_FLOAT_EQ(AppliedTo({"Tanh", "Relu"}, 0.5), std::tanh(0.5f));
  EXPECT_EQ(AppliedTo({"Relu6"}, 11), 6);
  EXPECT_EQ(AppliedTo({"Tanh"}, 50), 1);
  EXPECT_EQ(AppliedTo({"Sigmoid"}, 50), 1);
  EXPECT_EQ(AppliedTo({"Sigmoid"}, 0), 0.5);
  EXPECT_EQ(AppliedTo({"Log", "Exp"}, 1), 1);
}

TEST_P(TargetTest, ErrorsAreAtMostFourUlps) {
  for (const std::string_view op : kUnaryOpNames) {
    for (const Error error : {LargestError<float>(std::string(op), 400000),
                              LargestError<double>(std::string(op), 100000)})
      EXPECT_LE(error.ulps, 4) << op << " of " << error.argument;
  }
}

TEST_P(TargetTest, OddFunctionsKeepTheSignOfZero) {
  for (const char* op : {"Asin", "Asinh", "Atan", "Atanh", "Expm1", "Log1p",
                         "Sin", "Sinh", "Sqrt", "Tan", "Tanh"}) {
    EXPECT_TRUE(std::signbit(AppliedTo({op}, -0.0f))) << op;
    EXPECT_FALSE(std::signbit(AppliedTo({op}, 0.0f))) << op;
  }
}

TEST_P(TargetTest, TakesTheLogOfASubnormal) {
  EXPECT_FLOAT_EQ(AppliedTo({"Log"}, 1e-42f), std::log(1e-42f));
}

template <typename T>
void ExpectEveryTail(T two, T minus_four, T guard) {
  const UnaryChain chain = *UnaryChain::Compose({"Square", "Abs", "Neg"});
  for (const size_t blocks : {0, 2048}) {
    for (size_t size = blocks; size <= blocks + 64; ++size) {
      // One element in, so that nothing is aligned.
      const std::vector<T> input(size + 1, two);
      std::vector<T> output(size + 2, guard);
      std::vector<T> expected = output;
      std::fill_n(expected.begin() + 1, size, minus_four);
      ASSERT_TRUE(chain
                      .Apply(absl::MakeSpan(input).subspan(1),
                             absl::MakeSpan(output).subspan(1, size))
                      .ok());
      ASSERT_TRUE(std::ranges::equal(std::as_bytes(std::span(output)),
                                     std::as_bytes(std::span(expected))))
          << size;
    }
  }
}

TEST_P(TargetTest, WritesEveryTailAndNoFurther) {
  ExpectEveryTail<float>(2, -4, 7);
  ExpectEveryTail<double>(2, -4, 7);
  ExpectEveryTail<Half>({0x4000}, {0xC400}, {0x4700});
}

TEST_P(TargetTest, HalvesKeepTheirBitsAndRoundAfterEachOp) {
  std::vector<Half> all(1 << 16);
  for (int bits = 0; bits < all.size(); ++bits) all[bits].bits = bits;
  const std::vector<Half> same = Applied({"Neg", "Neg"}, all);
  for (int bits = 0; bits < all.size(); ++bits) {
    const auto is_nan = [](int half) { return (half & 0x7FFF) > 0x7C00; };
    ASSERT_TRUE(is_nan(bits) ? is_nan(same[bits].bits)
                             : same[bits].bits == bits)
        << bits;
  }
  // e^12 is too large for a half.
  EXPECT_EQ(Applied<Half>({"Exp", "Log"}, {{0x4A00}})[0].bits, 0x7C00);
}

TEST(UnaryChainTest, ThreadsGiveTheSameBits) {
  std::vector<float> values(1000003);
  std::iota(values.begin(), values.end(), 1.0f);
  const std::vector<std::string> ops = {"Log", "Sin", "Tanh"};
  const std::vector<float> alone = Applied(ops, values, 1);
  std::vector<std::jthread> callers(3);
  EXPECT_TRUE(Applied(ops, values, 0) == alone);
  for (std::jthread& caller : callers)
    caller =
        std::jthread([&] { EXPECT_TRUE(Applied(ops, values, 4) == alone); });
}

TEST(UnaryChainTest, HelpersRoundAsTheCallerDoes) {
  std::vector<float> values(1000003);
  std::iota(values.begin(), values.end(), 1.0f);
  const std::vector<float> nearest = Applied({"Reciprocal"}, values, 0);
  std::fesetround(FE_UPWARD);
  const std::vector<float> alone = Applied({"Reciprocal"}, values, 1);
  const std::vector<float> shared = Applied({"Reciprocal"}, values, 0);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(shared == alone);
  EXPECT_FALSE(shared == nearest);
}

TEST(UnaryChainTest, WorksInAForkedChild) {
  const std::vector<float> values(1000003, 2);
  const std::vector<float> squares = Applied({"Square"}, values, 0);
  EXPECT_EXIT(std::_Exit(Applied({"Square"}, values, 0) == squares ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

TEST(UnaryChainTest, RefusesBadArguments) {
  EXPECT_THAT(UnaryChain::Compose({}).status().message(),
              HasSubstr("at least one"));
  EXPECT_THAT(UnaryChain::Compose({"Exp", "Erf"}).status().message(),
              HasSubstr("'Erf'"));
  std::vector<float> values(8);
  const absl::Span all = absl::MakeSpan(values);
  const UnaryChain chain = *UnaryChain::Compose({"Exp"});
  EXPECT_THAT(chain.Apply(all.first(3), all.last(4)).message(),
              HasSubstr("3 elements"));
  EXPECT_THAT(chain.Apply(all.first(5), all.last(5)).message(),
              HasSubstr("overlap"));
  EXPECT_THAT(values, testing::Each(0));
}

}  // namespace

}  // namespace hoist
