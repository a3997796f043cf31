// A SavedModel has a custom gradient as a function that names tensors of the
// forward function. The optimizer needs those to be inputs of the IdentityN, as
// graph/ops/custom_gradient.h has it.

#ifndef HOIST_OPTIMIZER_FORMATS_SAVED_GRADIENTS_H_
#define HOIST_OPTIMIZER_FORMATS_SAVED_GRADIENTS_H_

#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "hoist/proto/saved_model.pb.h"

namespace hoist {

class SavedGradients {
 public:
  // Spells out the gradients that allow it.
  explicit SavedGradients(proto::MetaGraphDef& meta_graph);

  // Whether none that still needs them names tensors of that function.
  bool MayCopy(const std::string& function) const {
    return !pinned_.contains(function);
  }

  // Puts them back as they were, and gives their copies gradients of their own.
  void Store() &&;

 private:
  bool SpellOut(proto::FunctionDef& function, proto::NodeDef& node,
                const proto::FunctionDef& gradient);
  void Wrap(proto::NodeDef& node);
  std::string NewName(const std::string& stem);
  proto::FunctionDef& AddFunction(proto::FunctionDef function);

  proto::MetaGraphDef& meta_graph_;
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_set<std::string> pinned_;
  // By function and node, how many inputs it had.
  absl::flat_hash_map<std::pair<std::string, std::string>, int> originals_;
};

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_FORMATS_SAVED_GRADIENTS_H_
