// Writes what each pass gives now into its file of cases. Review the diff.
//
//   tools/bazel run //tests/optimizer:refresh

#include <cstdlib>

#include "hoist/tests/optimizer/passes/pass_cases.h"

int main() {
  const char* root = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  for (const auto& file : hoist::CaseFiles(root != nullptr ? root : ".")) {
    auto cases = hoist::ReadCases(file);
    for (hoist::PassCase& one : cases) one.expected = hoist::Outcome(file, one);
    hoist::WriteCases(cases, file);
  }
}
