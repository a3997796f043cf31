// Each pass alone, text in and text out.
//
// <room>/<pass>.txt holds the cases of a pass, in the notation of text_graph.h:
//
//   == What the case shows
//   the graph
//   --
//   what the pass makes of it, and its report; or "unchanged"
//
// A clean-up pass leaves the user's nodes alone. For it, Hoist is taken to have
// written all functions and all nodes but those whose names start with "user".

#ifndef HOIST_TESTS_OPTIMIZER_PASSES_PASS_CASES_H_
#define HOIST_TESTS_OPTIMIZER_PASSES_PASS_CASES_H_

#include <filesystem>
#include <string>
#include <vector>

namespace hoist {

struct PassCase {
  std::string title;
  std::string input;
  std::string expected;
};

// The files of cases in the checkout at `root`.
std::vector<std::filesystem::path> CaseFiles(const std::filesystem::path& root);

std::vector<PassCase> ReadCases(const std::filesystem::path& file);
void WriteCases(const std::vector<PassCase>& cases,
                const std::filesystem::path& file);

// What should stand in `file` for that case.
std::string Outcome(const std::filesystem::path& file, const PassCase& one);

}  // namespace hoist

#endif  // HOIST_TESTS_OPTIMIZER_PASSES_PASS_CASES_H_
