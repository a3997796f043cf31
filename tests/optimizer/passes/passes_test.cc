#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/optimizer/pipeline/pipeline.h"
#include "hoist/tests/optimizer/passes/pass_cases.h"

namespace hoist {
namespace {

class PassTest : public testing::TestWithParam<std::filesystem::path> {};

INSTANTIATE_TEST_SUITE_P(All, PassTest, testing::ValuesIn(CaseFiles(".")),
                         [](const auto& test) {
                           return test.param.stem().string();
                         });

TEST_P(PassTest, GivesWhatItsFileSays) {
  const std::vector<PassCase> cases = ReadCases(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const PassCase& one : cases) {
    EXPECT_THAT(one.expected, testing::Not(testing::StartsWith("error:")))
        << one.title;
    EXPECT_EQ(Outcome(GetParam(), one), one.expected)
        << one.title
        << "\nIf that is right: tools/bazel run //tests/optimizer:refresh";
  }
}

TEST(PassesTest, EachHasAFile) {
  std::vector<std::string> files;
  for (const std::filesystem::path& file : CaseFiles("."))
    files.push_back(file.stem());
  std::vector<std::string> passes;
  for (const Pass& pass : BuiltinPasses()) passes.emplace_back(pass.name);
  EXPECT_THAT(files, testing::UnorderedElementsAreArray(passes));
}

}  // namespace

}  // namespace hoist
