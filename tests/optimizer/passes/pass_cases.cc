#include "hoist/tests/optimizer/passes/pass_cases.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/validate.h"
#include "hoist/optimizer/passes/hoisting/passes.h"
#include "hoist/optimizer/pipeline/pipeline.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {
namespace {

absl::Status PretendHoistWrote(Module& module, Graph& graph) {
  InferTypes(module, graph);
  graph.modified = true;
  graph.origin = nullptr;
  for (Node* node : graph.nodes())
    node->generated =
        !node->name.starts_with("user") && !node->Is("Placeholder");
  return absl::OkStatus();
}

absl::StatusOr<Report> RunAlone(const Pass& pass, bool cleans_up,
                                proto::GraphDef& def) {
  // The text cannot hold a row program, so such a case starts from its map.
  const bool needs_programs = pass.name.ends_with("_row_programs");
  HOIST_ASSIGN_OR_RETURN(
      const std::unique_ptr<Module> module,
      Module::Import(
          def, nullptr, {},
          needs_programs ? **Target::Named("hoist") : Target::Stock()));
  HOIST_ASSIGN_OR_RETURN(const PreservedNodes preserved,
                         FindPreservedNodes(module->top(), {}, {}));
  if (cleans_up) {
    HOIST_RETURN_IF_ERROR(module->ForEachGraph(
        [&](Graph& graph) { return PretendHoistWrote(*module, graph); }));
  }
  const OptimizeOptions options;
  const Scope scope;
  const SourceMap sources(def, def.debug_info());
  Report report;
  bool has_unreported_map = false;
  PassContext context{*module, options,           scope, preserved, sources,
                      report,  has_unreported_map};
  if (needs_programs) HOIST_RETURN_IF_ERROR(Vectorize(context).status());
  HOIST_RETURN_IF_ERROR(pass.run(context).status());
  module->RemoveOrphanedFunctions();
  HOIST_RETURN_IF_ERROR(
      module->ForEachGraph([](Graph& graph) { return Validate(graph); }));
  std::move(*module).WriteBack(def);
  return report;
}

}  // namespace

std::vector<std::filesystem::path> CaseFiles(
    const std::filesystem::path& root) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           root / "tests/optimizer/passes")) {
    if (entry.path().extension() == ".txt") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<PassCase> ReadCases(const std::filesystem::path& file) {
  std::vector<PassCase> cases;
  std::string* part = nullptr;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("== ")) {
      part = &cases.emplace_back(PassCase{line.substr(3)}).input;
    } else if (part != nullptr && line == "--") {
      part = &cases.back().expected;
    } else if (part != nullptr && !line.empty()) {
      absl::StrAppend(part, line, "\n");
    }
  }
  return cases;
}

void WriteCases(const std::vector<PassCase>& cases,
                const std::filesystem::path& file) {
  std::ofstream out(file);
  for (const PassCase& one : cases) {
    out << (&one == cases.data() ? "" : "\n") << "== " << one.title << "\n"
        << one.input << "--\n"
        << one.expected;
  }
}

std::string Outcome(const std::filesystem::path& file, const PassCase& one) {
  const Pass* pass =
      std::ranges::find(BuiltinPasses(), file.stem().string(), &Pass::name);
  if (pass == BuiltinPasses().end()) return "There is no such pass.\n";
  proto::GraphDef graph = ParseGraph(one.input);
  const std::string before = PrintGraph(graph);
  const absl::StatusOr<Report> report =
      RunAlone(*pass, file.parent_path().filename() == "cleanup", graph);
  if (!report.ok())
    return absl::StrCat("error: ", report.status().message(), "\n");
  std::string text = PrintGraph(graph);
  if (text == before) text = "unchanged\n";
  if (report->loops.empty()) return text;
  for (const std::string_view line :
       absl::StrSplit(report->Summary(), '\n', absl::SkipEmpty()))
    absl::StrAppend(&text, "# ", line, "\n");
  return text;
}

}  // namespace hoist
