#include "hoist/tools/cli/path_checks.h"

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/io/paths.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/optimizer/formats/model_folder.h"

namespace hoist {

namespace {

namespace fs = std::filesystem;

struct Place {
  // As the user wrote it, and for the system.
  std::string label;
  std::string path;
  fs::path resolved;
};

absl::StatusOr<std::vector<Place>> PlacesOf(const std::vector<FlagPath>& given,
                                            const char* stream) {
  std::vector<Place> places;
  for (const auto& [flag, path] : given) {
    if (path.empty()) continue;
    Place& place = places.emplace_back(
        Place{absl::StrCat(flag, "=", path), path == "-" ? stream : path});
    HOIST_ASSIGN_OR_RETURN(place.resolved, Resolve(place.path));
  }
  return places;
}

// The files of a SavedModel. Notes and reports at its top are no part of it.
absl::Status AddModel(const std::string& folder, std::vector<Place>& sources) {
  HOIST_ASSIGN_OR_RETURN(const std::vector<ModelEntry> entries,
                         ListModel(folder));
  for (const auto& [name, resolved, is_folder] : entries) {
    if (!is_folder && (name.has_parent_path() || name.extension() == ".pb" ||
                       name.extension() == ".pbtxt"))
      sources.push_back({absl::StrCat("the input's ", name.string()),
                         resolved.string(), resolved});
  }
  return absl::OkStatus();
}

// A terminal or /dev/null takes any number of results.
bool AreOneFile(const Place& a, const Place& b) {
  std::error_code missing;
  return !fs::is_character_file(a.path, missing) &&
         (a.resolved == b.resolved || fs::equivalent(a.path, b.path, missing));
}

absl::Status Clash(const Place& a, std::string_view how, const Place& b) {
  return absl::InvalidArgumentError(absl::StrCat(a.label, how, b.label));
}

absl::Status CheckFileTakes(const Place& result) {
  std::error_code missing;
  if (fs::is_directory(result.path, missing) || result.path.ends_with('/'))
    return absl::ErrnoToStatus(EISDIR,
                               absl::StrCat("cannot write ", result.path));
  if (IsWrittenInPlace(result.path) || result.path == "/dev/stdout")
    return absl::OkStatus();
  return CheckFolderTakes(result.resolved, result.path);
}

}  // namespace

absl::Status CheckPaths(const RunPaths& paths) {
  std::error_code missing;
  const bool is_model = fs::is_directory(paths.input, missing);
  HOIST_ASSIGN_OR_RETURN(const auto outputs,
                         PlacesOf({{"--output", paths.output}}, "/dev/stdout"));
  HOIST_ASSIGN_OR_RETURN(const auto results,
                         PlacesOf(paths.results, "/dev/stdout"));
  HOIST_ASSIGN_OR_RETURN(const auto others,
                         PlacesOf(paths.sources, "/dev/stdin"));
  HOIST_ASSIGN_OR_RETURN(auto sources,
                         PlacesOf({{"--input", paths.input}}, "/dev/stdin"));
  HOIST_ASSIGN_OR_RETURN(const fs::path input, Resolve(paths.input));
  if (is_model) HOIST_RETURN_IF_ERROR(AddModel(paths.input, sources));
  sources.insert(sources.end(), others.begin(), others.end());

  const Place& output = outputs.front();
  if (!is_model) HOIST_RETURN_IF_ERROR(CheckFileTakes(output));
  // A model that replaces itself keeps its other files.
  for (const Place& source : others) {
    if (is_model ? output.resolved != input &&
                       IsWithin(source.resolved, output.resolved)
                 : fs::is_regular_file(source.path, missing) &&
                       AreOneFile(source, output))
      return Clash(output, " would replace ", source);
  }
  for (auto result = results.begin(); result != results.end(); ++result) {
    if (is_model && IsWithin(result->resolved, output.resolved))
      return Clash(*result, " would be lost with the folder of ", output);
    HOIST_RETURN_IF_ERROR(CheckFileTakes(*result));
    if (AreOneFile(*result, output))
      return Clash(*result, " is the same file as ", output);
    for (auto earlier = results.begin(); earlier != result; ++earlier) {
      if (AreOneFile(*result, *earlier))
        return Clash(*result, " is the same file as ", *earlier);
    }
    for (const Place& source : sources) {
      if (fs::is_regular_file(source.path, missing) &&
          AreOneFile(*result, source))
        return Clash(*result, " would replace ", source);
    }
  }
  return absl::OkStatus();
}

}  // namespace hoist
