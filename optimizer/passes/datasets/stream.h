// Moving maps down a pipeline, as far as the stage that is to batch them.

#ifndef HOIST_OPTIMIZER_PASSES_DATASETS_STREAM_H_
#define HOIST_OPTIMIZER_PASSES_DATASETS_STREAM_H_

#include <functional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/ops/effects.h"
#include "hoist/optimizer/passes/datasets/stages.h"

namespace hoist {

// A dataset, as another one and a function that is still to be applied to each
// of its elements.
struct Stream {
  using Function = std::function<Values(Builder&, const Values& element,
                                        const Values& captures)>;

  static Stream Of(Value dataset);

  // Puts a further function behind its own, or in front of it.
  void Append(const Function& function, const Values& its_captures);
  void Prepend(const Function& function, const Values& its_captures);

  Value source;
  Elements elements;
  // Null if there is nothing to apply.
  Function apply;
  Values captures;
  Effects effects;
  // Whether what it reads may be written while the pipeline runs.
  bool reads_variables = false;

  // The stages that the function comes from, in order; and all that it
  // replaces.
  std::vector<Node*> maps;
  std::vector<Node*> replaced;
  // Of those, one that ran in parallel and one that prefetched. May be null.
  const Node* parallel = nullptr;
  const Node* prefetch = nullptr;
};

// Emits what is left of a pipeline once its last maps are taken out.
class StreamPuller {
 public:
  // The stages that are `kept` stay where they are, with all before them.
  StreamPuller(Builder& b, const Uses& uses,
               const absl::flat_hash_set<const Node*>& kept)
      : b_(b), uses_(uses), kept_(kept) {}

  // For the elements that `stage` takes, with its function if it has one.
  Stream PullInto(Node& stage);

 private:
  Stream Pull(Value dataset);
  bool IsFree(Node& stage) const;
  void Apply(Stream& stream, Node& stage, const Values& captures) const;
  bool MayPass(const Stream& stream, const Node& stage) const;
  Stream Pass(Node& stage);
  Stream Zip(Node& stage);
  Stream Concatenate(Node& stage);
  Stream Expand(Node& stage);

  Builder& b_;
  const Uses& uses_;
  const absl::flat_hash_set<const Node*>& kept_;
  int depth_ = 0;
};

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_DATASETS_STREAM_H_
