#include "hoist/optimizer/formats/saved_model.h"

#include <system_error>

#include "absl/strings/str_cat.h"
#include "google/protobuf/arena.h"
#include "hoist/graph/io/files.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/optimizer/formats/meta_graph.h"
#include "hoist/optimizer/formats/model_folder.h"

namespace hoist {
namespace {

namespace fs = std::filesystem;

// What tf.saved_model.save writes with `save_debug_info`. It only adds lines to
// the report, so a model does not fail for it.
proto::GraphDebugInfo ReadDebugInfo(const fs::path& folder) {
  proto::GraphDebugInfo info;
  if (!ReadMessage((folder / "debug/saved_model_debug_info.pb").string(),
                   Format::kBinary, info)
           .ok())
    info.Clear();
  return info;
}

absl::StatusOr<Report> OptimizeAll(proto::SavedModel& model,
                                   const proto::GraphDebugInfo& debug_info,
                                   const OptimizeOptions& options) {
  Report all;
  for (proto::MetaGraphDef& meta_graph : *model.mutable_meta_graphs()) {
    HOIST_ASSIGN_OR_RETURN(
        const Report report,
        OptimizeMetaGraph(meta_graph, options,
                          debug_info.files().empty() ? nullptr : &debug_info));
    all.loops.insert(all.loops.end(), report.loops.begin(), report.loops.end());
    all.dot += report.dot;
  }
  return all;
}

}  // namespace

absl::StatusOr<std::string> ReadSavedModel(const fs::path& folder,
                                           proto::SavedModel& model) {
  HOIST_ASSIGN_OR_RETURN(std::string name, FindGraphFile(folder));
  const std::string path = (folder / name).string();
  HOIST_RETURN_IF_ERROR(ReadMessage(path, *FormatOf(name), model));
  if (model.meta_graphs().empty())
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": it holds no graph"));
  return name;
}

absl::StatusOr<Report> RewriteSavedModel(const std::string& input,
                                         const std::string& output,
                                         const OptimizeOptions& options,
                                         bool overwrite, Approval approve) {
  StagedModel copy;
  HOIST_RETURN_IF_ERROR(copy.Plan(input, output, overwrite));
  google::protobuf::Arena arena;
  auto& model = *google::protobuf::Arena::Create<proto::SavedModel>(&arena);
  HOIST_ASSIGN_OR_RETURN(const std::string name, ReadSavedModel(input, model));
  absl::StatusOr<Report> report =
      OptimizeAll(model, ReadDebugInfo(input), options);
  if (!report.ok())
    return absl::InvalidArgumentError(
        absl::StrCat(input, ": ", report.status().message()));

  HOIST_ASSIGN_OR_RETURN(const fs::path staged, copy.Copy());
  HOIST_RETURN_IF_ERROR(WriteMessage(model, *FormatOf(name),
                                     (staged / name).string(),
                                     (fs::path(input) / name).string()));
  HOIST_RETURN_IF_ERROR(approve(*report, staged.string()));
  HOIST_RETURN_IF_ERROR(copy.Commit());
  return report;
}

absl::StatusOr<Report> OptimizeSavedModel(const std::string& input,
                                          const std::string& output,
                                          const OptimizeOptions& options,
                                          bool overwrite) {
  return RewriteSavedModel(
      input, output, options, overwrite,
      [](const Report&, const std::string&) { return absl::OkStatus(); });
}

}  // namespace hoist
