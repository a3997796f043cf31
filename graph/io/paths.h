// Where a path really leads, and who may read what is written there.

#ifndef HOIST_GRAPH_IO_PATHS_H_
#define HOIST_GRAPH_IO_PATHS_H_

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hoist {

// Whether `path` leads to what has no name to replace: a device, a pipe, or an
// open file that has been deleted.
bool IsWrittenInPlace(const std::string& path);

// The absolute path without links, also where the last one leads to nothing
// yet. What is written in place keeps its links, which may end in no path.
absl::StatusOr<std::filesystem::path> Resolve(const std::string& path);

// For resolved paths: whether `path` is `folder`, or lies in it.
bool IsWithin(const std::filesystem::path& path,
              const std::filesystem::path& folder);

// Fails unless the folder around the resolved `path` takes new entries. The
// error names `given`.
absl::Status CheckFolderTakes(const std::filesystem::path& path,
                              const std::string& given);

// Gives `successor` the permissions of `old`, and its owners as far as that is
// allowed. Does nothing if there is no `old`.
absl::Status InheritPermissions(const std::filesystem::path& old,
                                const std::filesystem::path& successor);

}  // namespace hoist

#endif  // HOIST_GRAPH_IO_PATHS_H_
