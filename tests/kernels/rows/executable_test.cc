#include "hoist/kernels/rows/executable.h"

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/kernels/rows/format/encoding.h"
#include "hoist/kernels/rows/format/scratch.h"

namespace hoist::rows {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The sum of the squares of a row of two.
Program SumOfSquares() {
  return {.buffers = {{Space::kRowInput, Type::kFloat, {2}},
                      {Space::kRow, Type::kFloat, {2}},
                      {Space::kRow, Type::kFloat, {2}},
                      {Space::kRow, Type::kFloat, {}},
                      {Space::kOutput, Type::kFloat, {}}},
          .body = {{Opcode::kLoad, {2}, {{1, 0, {1}}, {0, 0, {1}}}},
                   {Opcode::kMul, {2}, {{2, 0, {1}}, {1, 0, {1}}, {1, 0, {1}}}},
                   {Opcode::kSum, {2}, {{3, 0, {0}}, {2, 0, {1}}}},
                   {Opcode::kStore, {}, {{4}, {3}}}}};
}

std::vector<float> RunOnTwoRows(const std::string& encoded) {
  const float rows[] = {1, 2, 3, 4};
  std::vector<float> sums(2);
  const auto executable = Executable::Load(encoded);
  EXPECT_TRUE(executable.ok() &&
              (*executable)
                  ->Run({{Type::kFloat, {2, 2}, rows}}, {sums.data()}, {})
                  .ok());
  return sums;
}

TEST(ExecutableTest, RunsWhatWasEncoded) {
  EXPECT_THAT(RunOnTwoRows(Encode(SumOfSquares())), ElementsAre(5, 25));
}

// Users have stored such bytes. Change none.
TEST(ExecutableTest, RunsVersion1) {
  // clang-format off
  const int32_t stored[] = {
      1,
      5, 4, 0, 1, 2, 0,  0, 0, 1, 2, 0,  0, 0, 1, 2, 0,  0, 0, 0, 0,  5, 0, 0, 0,
      0, 0, 4,
      5, 1, 2, 2,  1, 0, 1, 1,  0, 0, 1, 1,  0,
      14, 1, 2, 3,  2, 0, 1, 1,  1, 0, 1, 1,  1, 0, 1, 1,  0,
      32, 1, 2, 2,  3, 0, 1, 0,  2, 0, 1, 1,  0,
      6, 0, 2,  4, 0, 0,  3, 0, 0,  0};
  // clang-format on
  EXPECT_THAT(
      RunOnTwoRows({reinterpret_cast<const char*>(stored), sizeof(stored)}),
      ElementsAre(5, 25));
  EXPECT_EQ(static_cast<int>(Opcode::kArgSort), 38);
  EXPECT_EQ(static_cast<int>(Function::kTanh), 28);
}

TEST(ExecutableTest, ChecksItsInputs) {
  const auto executable = Executable::Load(Encode(SumOfSquares()));
  ASSERT_TRUE(executable.ok());
  EXPECT_EQ((*executable)
                ->LeadingShape({{Type::kInt32, {7, 3}, nullptr}})
                .status()
                .message(),
            "input 0 of the row program is int32[7,3], but it was compiled for "
            "float32[rows,2]");
}

TEST(ExecutableTest, RefusesWhatIsCutOff) {
  const std::string whole = Encode(SumOfSquares());
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_FALSE(Executable::Load(whole.substr(0, size)).ok()) << size;
}

TEST(ExecutableTest, RefusesWhatIsNotValid) {
  const std::pair<const char*, void (*)(Program&)> damages[] = {
      {"leaves its buffer",
       [](Program& p) { p.body[0].operands[1].offset = 1; }},
      {"leaves its buffer",
       [](Program& p) { p.body[1].operands[0].strides = {-1}; }},
      {"no such buffer", [](Program& p) { p.body[1].operands[2].buffer = 5; }},
      {"wrong space", [](Program& p) { p.body[1].operands[0].buffer = 0; }},
      {"wrong type", [](Program& p) { p.buffers[2].type = Type::kDouble; }},
      {"number of operands", [](Program& p) { p.body[1].operands.pop_back(); }},
      {"opcode", [](Program& p) { p.body[1].opcode = Opcode{99}; }},
      {"depends on the row",
       [](Program& p) { p.buffers[2].space = Space::kUniform; }},
      {"never stored", [](Program& p) { p.body.pop_back(); }},
      {"out of place", [](Program& p) { p.body.push_back({Opcode::kEnd}); }},
      {"no end", [](Program& p) { p.body.push_back({Opcode::kLoop}); }},
      {"too large",
       [](Program& p) { p.buffers[1].shape = {1 << 30, 1 << 30}; }},
  };
  for (const auto& [message, damage] : damages) {
    Program program = SumOfSquares();
    damage(program);
    EXPECT_THAT(Executable::Load(Encode(program)).status().message(),
                HasSubstr(message));
  }
}

TEST(ScratchTest, AResultTakesThePlaceOfWhatItEnds) {
  EXPECT_EQ(LayOutScratch(SumOfSquares()).row_words, 3);
}

TEST(ScratchTest, UnlessTheNextRoundNeedsThat) {
  Program program = SumOfSquares();
  program.body.insert(program.body.begin() + 3, {Opcode::kEnd});
  program.body.insert(program.body.begin() + 1, {Opcode::kLoop});
  EXPECT_EQ(LayOutScratch(program).row_words, 5);
}

}  // namespace
}  // namespace hoist::rows
