// Making sure, before any work, that a run of the command can lose nothing.

#ifndef HOIST_TOOLS_CLI_PATH_CHECKS_H_
#define HOIST_TOOLS_CLI_PATH_CHECKS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace hoist {

struct FlagPath {
  std::string flag;
  // Empty if the flag was not given, and "-" for a standard stream.
  std::string path;
};

struct RunPaths {
  std::string input;
  std::string output;
  // What else the run reads, and what else it writes.
  std::vector<FlagPath> sources;
  std::vector<FlagPath> results;
};

// Fails if a result cannot be written, or would take the place of a source or
// of another result. Only the output may replace the input.
absl::Status CheckPaths(const RunPaths& paths);

}  // namespace hoist

#endif  // HOIST_TOOLS_CLI_PATH_CHECKS_H_
