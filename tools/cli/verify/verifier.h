// Running a graph and its rewrite in TensorFlow, and comparing them.

#ifndef HOIST_TOOLS_CLI_VERIFY_VERIFIER_H_
#define HOIST_TOOLS_CLI_VERIFY_VERIFIER_H_

#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "hoist/graph/ir/tensor_type.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/tools/cli/verify/tensorflow.h"

namespace hoist {

class Verifier {
 public:
  // `feeds` are "name=file.npy". What is found is written to `log`.
  static absl::StatusOr<Verifier> Create(const std::string& tensorflow,
                                         const std::vector<std::string>& feeds,
                                         std::ostream& log);

  // These return whether the results agree. An error means that nothing could
  // be compared, for example because the original does not run.
  absl::StatusOr<bool> CompareGraphs(const proto::GraphDef& original,
                                     const proto::GraphDef& rewritten,
                                     const OptimizeOptions& options);
  absl::StatusOr<bool> CompareSavedModels(const std::string& original,
                                          const std::string& rewritten);

 private:
  struct Input {
    std::string tensor;
    // Another name for it, in a signature.
    std::string key;
    TensorType type;
  };

  Verifier(TensorFlow tensorflow, std::ostream& log)
      : tensorflow_(tensorflow), log_(log) {}

  absl::StatusOr<Feeds> FeedsFor(const std::vector<Input>& inputs);
  // `control` is the original in a session of its own, which shows what is
  // random.
  absl::StatusOr<bool> Compare(Session& original, Session& control,
                               Session& rewritten,
                               const std::vector<Input>& inputs,
                               const std::vector<std::string>& fetches,
                               std::string_view title);
  absl::Status CheckFeedsWereUsed() const;

  TensorFlow tensorflow_;
  std::ostream& log_;
  std::map<std::string, Tensor> given_;
  absl::flat_hash_set<std::string> used_;
};

}  // namespace hoist

#endif  // HOIST_TOOLS_CLI_VERIFY_VERIFIER_H_
