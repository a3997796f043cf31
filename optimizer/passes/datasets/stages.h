// The stages of a pipeline, one by one.

#ifndef HOIST_OPTIMIZER_PASSES_DATASETS_STAGES_H_
#define HOIST_OPTIMIZER_PASSES_DATASETS_STAGES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/function_builder.h"

namespace hoist {

// What a stage does with the elements of its first input.
enum class StageKind : uint8_t {
  // It has none, and gives those of memory or of files.
  kSource,
  kMap,
  kFilter,
  kBatch,
  kPaddedBatch,
  kMapAndBatch,
  // These choose or order elements by their positions alone. The first asks its
  // input for no element that it does not give.
  kPassesOn,
  kSkips,
  kShuffle,
  kPrefetch,
  kZip,
  kConcatenate,
  // It gives the elements of a dataset that it makes for each.
  kExpands,
  kCache,
  kOther,
};

// kOther for all that is no well-formed stage, too.
StageKind StageKindOf(const Node& node);
bool IsDataset(const Node& node);
// Whether it is a map or a filter.
bool WorksOnElements(const Node& stage);

// The types of the components of an element.
using Elements = std::vector<TensorType>;

// As the stage declares them; none if it does not.
Elements ElementsOf(const Node& stage);
Elements InBatches(Elements elements, Dim rows);
AttrMap AttrsFor(const Elements& elements);
// A guess, where sizes are not known.
double BytesOf(const CostModel& costs, const Elements& elements);

// The function of a map, a filter or a stage that expands, and the arguments
// that follow the element.
FunctionRef FunctionOf(const Node& stage);
Values CapturesOf(const Node& stage);

// Whether Hoist has written its function, which the name of that says.
bool IsPlanned(const Node& stage);
// Adds such a function.
FunctionRef BuildStageFunction(Builder& b, const std::string& name,
                               absl::Span<const TensorType> parameters,
                               BodyBuilder body);

// Adds a stage that has the attrs of `model` that suit `op`, and `changes`.
Value Restage(Builder& b, const Node& model, std::string_view op,
              const Values& inputs, const AttrMap& changes);

// These look at all that lies before `dataset`, too.

// Whether its functions may write state, or run Python.
bool MayWrite(Module& module, Value dataset);
// Whether no one can tell that it is read a batch ahead, and that takes no long
// wait.
bool MayReadAhead(Module& module, Value dataset);
// Whether TensorFlow knows its cardinality.
bool HasKnownLength(Value dataset);
bool GivesBatches(Value dataset);
// Whether a map or a filter lies there.
bool AppliesFunction(Module& module, Value dataset);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_DATASETS_STAGES_H_
