// TensorFlow's C API, loaded at run time.

#ifndef HOIST_TOOLS_CLI_VERIFY_TENSORFLOW_H_
#define HOIST_TOOLS_CLI_VERIFY_TENSORFLOW_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/kernels/tensorflow/c_api.h"
#include "hoist/tools/cli/verify/tensor.h"

namespace hoist {

// By the name of a tensor: "node" or "node:1".
using Feeds = std::map<std::string, Tensor>;

class Session {
 public:
  virtual ~Session() = default;
  virtual absl::StatusOr<std::vector<Tensor>> Run(
      const Feeds& feeds, const std::vector<std::string>& fetches) = 0;
};

class TensorFlow {
 public:
  // `location` is the library, or the folder of the Python package. If it is
  // empty, the library is looked for on the system, and then through python3.
  static absl::StatusOr<TensorFlow> Load(const std::string& location);

  // After Load().
  static absl::Status LoadPlugin(const std::string& path);

  absl::StatusOr<std::unique_ptr<Session>> OpenGraph(
      const std::string& serialized) const;
  absl::StatusOr<std::unique_ptr<Session>> OpenSavedModel(
      const std::string& folder, const std::vector<std::string>& tags) const;

 private:
  explicit TensorFlow(const tf::SessionApi& api) : api_(api) {}

  tf::SessionApi api_;
};

}  // namespace hoist

#endif  // HOIST_TOOLS_CLI_VERIFY_TENSORFLOW_H_
