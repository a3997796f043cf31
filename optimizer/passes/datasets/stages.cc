#include "hoist/optimizer/passes/datasets/stages.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/module/call_graph.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"

namespace hoist {
namespace {

using enum StageKind;

// With a version. TensorFlow loads no function that has an attr of ours.
constexpr char kPlanned[] = "_hoist1_stage";

constexpr std::pair<std::string_view, StageKind> kStageKinds[] = {
    {"BatchDataset", kBatch},
    {"BatchDatasetV2", kBatch},
    {"CSVDataset", kSource},
    {"CSVDatasetV2", kSource},
    {"CacheDataset", kCache},
    {"CacheDatasetV2", kCache},
    {"ConcatenateDataset", kConcatenate},
    {"ExperimentalMapAndBatchDataset", kMapAndBatch},
    {"FilterDataset", kFilter},
    {"FixedLengthRecordDatasetV2", kSource},
    {"FlatMapDataset", kExpands},
    {"InterleaveDataset", kExpands},
    {"MapAndBatchDataset", kMapAndBatch},
    {"MapDataset", kMap},
    {"OptionsDataset", kPassesOn},
    {"PaddedBatchDatasetV2", kPaddedBatch},
    {"ParallelBatchDataset", kBatch},
    {"ParallelInterleaveDatasetV4", kExpands},
    {"ParallelMapDataset", kMap},
    {"ParallelMapDatasetV2", kMap},
    {"PrefetchDataset", kPrefetch},
    {"RangeDataset", kSource},
    {"RepeatDataset", kPassesOn},
    {"ShardDataset", kSkips},
    {"ShuffleAndRepeatDataset", kShuffle},
    {"ShuffleAndRepeatDatasetV2", kShuffle},
    {"ShuffleDataset", kShuffle},
    {"ShuffleDatasetV2", kShuffle},
    {"ShuffleDatasetV3", kShuffle},
    {"SkipDataset", kSkips},
    {"TFRecordDataset", kSource},
    {"TFRecordDatasetV2", kSource},
    {"TakeDataset", kPassesOn},
    {"TensorDataset", kSource},
    {"TensorSliceDataset", kSource},
    {"TextLineDataset", kSource},
    {"ZipDataset", kZip},
};

// Whether `test` holds for `dataset` or a stage that feeds it. With `module`,
// also for the nodes of their functions.
bool AnyStage(Module* module, Value dataset,
              absl::FunctionRef<bool(const Node&)> test) {
  std::vector<const Node*> pending = {SkipIdentities(dataset).node()};
  absl::flat_hash_set<const Node*> seen;
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (!seen.insert(&node).second) continue;
    if (test(node)) return true;
    if (!IsDataset(node) || StageKindOf(node) == kSource) continue;
    for (const Value input : node.inputs) {
      if (input.dtype() == DType::kVariant)
        pending.push_back(SkipIdentities(input).node());
    }
    if (module == nullptr) continue;
    for (const Graph* function : CalledGraphs(*module, node)) {
      for (const Node* inner : function->nodes()) {
        if (!inner->is_parameter()) pending.push_back(inner);
      }
    }
  }
  return false;
}

}  // namespace

bool IsDataset(const Node& node) {
  return absl::StrContains(node.op->name, "Dataset") && !node.op->is_function;
}

StageKind StageKindOf(const Node& node) {
  const auto* entry =
      std::ranges::find(kStageKinds, node.op->name,
                        &std::pair<std::string_view, StageKind>::first);
  return entry != std::end(kStageKinds) && IsDataset(node) &&
                 node.op->is_known && HasKnownArity(node) &&
                 HasAllInputs(node) && !node.inputs.empty()
             ? entry->second
             : kOther;
}

Elements ElementsOf(const Node& stage) {
  if (StageKindOf(stage) == kSource && !stage.op->FindAttr("output_shapes"))
    return {{DType::kString, Shape::Scalar()}};
  const auto shapes = stage.Attr<std::vector<Shape>>("output_shapes");
  const auto dtypes = stage.Attr<std::vector<DType>>(
      stage.op->FindAttr("output_types") ? "output_types" : "Toutput_types");
  Elements elements;
  for (int i = 0; i < shapes.size() && shapes.size() == dtypes.size(); ++i)
    elements.push_back({dtypes[i], shapes[i]});
  return elements;
}

Elements InBatches(Elements elements, Dim rows) {
  for (TensorType& type : elements)
    type = {type.dtype, type.shape.Batched(rows)};
  return elements;
}

AttrMap AttrsFor(const Elements& elements) {
  std::vector<DType> dtypes;
  std::vector<Shape> shapes;
  for (const TensorType& type : elements) {
    dtypes.push_back(type.dtype);
    shapes.push_back(type.shape);
  }
  return {{"output_types", dtypes}, {"output_shapes", shapes}};
}

double BytesOf(const CostModel& costs, const Elements& elements) {
  double bytes = 0;
  for (const TensorType& type : elements) {
    const bool is_opaque = type.dtype == DType::kString || IsHandle(type.dtype);
    bytes += costs.Size(type) *
             (is_opaque ? costs.large_size() : ByteSize(type.dtype));
  }
  return bytes;
}

FunctionRef FunctionOf(const Node& stage) {
  return stage.Attr<FunctionRef>(StageKindOf(stage) == kFilter ? "predicate"
                                                               : "f");
}

Values CapturesOf(const Node& stage) {
  const auto count = std::ssize(stage.Attr<std::vector<DType>>("Targuments"));
  return {stage.inputs.begin() + 1, stage.inputs.begin() + 1 + count};
}

bool IsPlanned(const Node& stage) {
  return absl::StrContains(FunctionOf(stage).name, kPlanned);
}

FunctionRef BuildStageFunction(Builder& b, const std::string& name,
                               absl::Span<const TensorType> parameters,
                               BodyBuilder body) {
  FunctionRef function = BuildFunction(b, name + kPlanned, parameters, body);
  // TensorFlow treats the functions of datasets apart.
  if (Graph* added = b.module().FindFunction(function.name))
    added->attrs.Set("_tf_data_function", true);
  return function;
}

Value Restage(Builder& b, const Node& model, std::string_view op,
              const Values& inputs, const AttrMap& changes) {
  AttrMap attrs = changes;
  for (const auto& [name, value] : model.attrs) {
    if (attrs.Find(name) == nullptr && name != "Targuments" &&
        b.module().Op(op).FindAttr(name) != nullptr)
      attrs.Set(name, value);
  }
  const Value dataset = b.Op(op, inputs, attrs);
  if (dataset) {
    dataset.node()->control_inputs = model.control_inputs;
    dataset.node()->device = model.device;
  }
  return dataset;
}

// Making a dataset counts as a write elsewhere.
bool MayWrite(Module& module, Value dataset) {
  return AnyStage(&module, dataset, [&](const Node& node) {
    return !IsDataset(node) && !node.Is("DummySeedGenerator") &&
           !node.Is("DummyMemoryCache") && EffectsOf(module, node).writes;
  });
}

bool MayReadAhead(Module& module, Value dataset) {
  const auto is_unknown = [](const Node& node) {
    return StageKindOf(node) == kOther && !node.Is("UnbatchDataset") &&
           !node.Is("WindowDataset") && !node.Is("AssertCardinalityDataset");
  };
  return !MayWrite(module, dataset) &&
         !AnyStage(nullptr, dataset, is_unknown) &&
         !AnyStage(&module, dataset, [&](const Node& node) {
           return (IsDataset(node) && is_unknown(node)) ||
                  node.Is("ReadVariableOp") || node.Is("ResourceGather");
         });
}

bool HasKnownLength(Value dataset) {
  return !AnyStage(nullptr, dataset, [](const Node& node) {
    switch (StageKindOf(node)) {
      case kSource:
        return !node.Is("RangeDataset") && !node.op->name.starts_with("Tensor");
      case kMap:
      case kMapAndBatch:
        return !node.Attr<bool>("preserve_cardinality");
      case kFilter:
      case kExpands:
        return true;
      case kOther:
        return !node.Is("WindowDataset") &&
               !node.Is("AssertCardinalityDataset");
      default:
        return false;
    }
  });
}

bool WorksOnElements(const Node& stage) {
  const StageKind kind = StageKindOf(stage);
  return kind == kMap || kind == kFilter || kind == kMapAndBatch;
}

bool AppliesFunction(Module& module, Value dataset) {
  return AnyStage(&module, dataset, WorksOnElements);
}

bool GivesBatches(Value dataset) {
  for (const Node* stage = SkipIdentities(dataset).node();
       IsDataset(*stage) && StageKindOf(*stage) != kSource &&
       !stage->inputs.empty() && !stage->Is("UnbatchDataset");
       stage = SkipIdentities(stage->inputs[0]).node()) {
    // Bucketing and grouping batch in their functions.
    if (absl::StrContains(stage->op->name, "Batch") ||
        absl::StrContains(stage->op->name, "GroupByWindow") ||
        (StageKindOf(*stage) == kMap && IsPlanned(*stage) &&
         !SkipIdentities(stage->inputs[0]).node()->Is("UnbatchDataset")))
      return true;
  }
  return false;
}

}  // namespace hoist
