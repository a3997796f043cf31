// SavedModels as folders.

#ifndef HOIST_OPTIMIZER_FORMATS_SAVED_MODEL_H_
#define HOIST_OPTIMIZER_FORMATS_SAVED_MODEL_H_

#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/proto/saved_model.pb.h"

namespace hoist {

// Is given the finished model, in a folder beside the output. An error keeps it
// from becoming the output.
using Approval =
    absl::FunctionRef<absl::Status(const Report&, const std::string& folder)>;

absl::StatusOr<Report> RewriteSavedModel(const std::string& input,
                                         const std::string& output,
                                         const OptimizeOptions& options,
                                         bool overwrite, Approval approve);

// Reads saved_model.pb or saved_model.pbtxt, and returns the file's name.
absl::StatusOr<std::string> ReadSavedModel(const std::filesystem::path& folder,
                                           proto::SavedModel& model);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_FORMATS_SAVED_MODEL_H_
