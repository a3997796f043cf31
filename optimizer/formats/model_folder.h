// The folder of a SavedModel: what it holds, and how another takes its place.

#ifndef HOIST_OPTIMIZER_FORMATS_MODEL_FOLDER_H_
#define HOIST_OPTIMIZER_FORMATS_MODEL_FOLDER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hoist {

struct ModelEntry {
  // From the model's folder, and without links.
  std::filesystem::path name;
  std::filesystem::path resolved;
  bool is_folder;
};

// The name of the file in `folder` that has the graph.
absl::StatusOr<std::string> FindGraphFile(const std::filesystem::path& folder);

// All that the folder holds, through links too, each folder before its content.
absl::StatusOr<std::vector<ModelEntry>> ListModel(const std::string& folder);

// A copy of a model that is made beside its place, and gets there by Commit().
// Until then, whatever is there stays as it is.
class StagedModel {
 public:
  StagedModel() = default;
  StagedModel(const StagedModel&) = delete;
  StagedModel& operator=(const StagedModel&) = delete;
  ~StagedModel();

  // Writes nothing. Fails unless `output` is new, empty or, with `overwrite`, a
  // SavedModel, and `input` would lose nothing by it.
  absl::Status Plan(const std::string& input, const std::string& output,
                    bool overwrite);

  // Copies all but the graph, and returns the folder to write that to. Links
  // are copied as what they point to, so the copy stands alone.
  absl::StatusOr<std::filesystem::path> Copy();

  // What takes the place of a file or folder gets its permissions.
  absl::Status Commit();

 private:
  std::filesystem::path staged() const { return staging_ / "model"; }

  std::string output_;
  std::filesystem::path from_;
  std::filesystem::path to_;
  std::vector<ModelEntry> entries_;
  bool replaces_ = false;
  // Private, so nothing shows before it has its permissions.
  std::filesystem::path staging_;
};

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_FORMATS_MODEL_FOLDER_H_
