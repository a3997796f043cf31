#include "hoist/optimizer/passes/datasets/stream.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/graph/rewrite/transaction.h"
#include "hoist/optimizer/passes/datasets/sources.h"

namespace hoist {
namespace {

// Longer pipelines are planned in pieces.
constexpr int kMostStages = 64;

template <typename T>
std::vector<T> Concatenated(std::vector<T> first,
                            const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Values Portion(const Values& all, size_t first, size_t count) {
  const auto part = absl::MakeConstSpan(all).subspan(first, count);
  return {part.begin(), part.end()};
}

// Takes in all of `other` but its function and its source.
void Absorb(Stream& stream, const Stream& other) {
  stream.effects |= other.effects;
  stream.reads_variables |= other.reads_variables;
  stream.maps = Concatenated(stream.maps, other.maps);
  stream.replaced = Concatenated(stream.replaced, other.replaced);
  if (other.parallel != nullptr) stream.parallel = other.parallel;
  if (other.prefetch != nullptr) stream.prefetch = other.prefetch;
}

// A table that is filled once is as good as a constant.
bool MayChange(Value capture) {
  return capture.dtype() == DType::kResource &&
         !SkipIdentities(capture).node()->Is("HashTableV2");
}

bool DoesNothing(Module& module, const Node& stage) {
  if (StageKindOf(stage) == StageKind::kPrefetch)
    return stage.inputs[1].type().Int() == 0;
  const Graph* function = module.FindFunction(FunctionOf(stage).name);
  return function != nullptr &&
         std::ranges::equal(function->results, function->parameters, {},
                            SkipIdentities);
}

// TensorFlow fuses a shuffle with a repeat right after it, and that gives
// another order. Whether a map or a prefetch has kept it from that.
bool IsApartFromShuffle(Module& module, const Node& repeat) {
  bool is_apart = false;
  for (const Node* stage = repeat.inputs[0].node();;
       stage = stage->inputs[0].node()) {
    const StageKind kind = StageKindOf(*stage);
    if (kind == StageKind::kMap || kind == StageKind::kPrefetch) {
      is_apart |= !DoesNothing(module, *stage);
    } else if (kind != StageKind::kPassesOn && kind != StageKind::kSkips) {
      return kind == StageKind::kShuffle && is_apart;
    }
  }
}

}  // namespace

Stream Stream::Of(Value dataset) {
  return {dataset, ElementsOf(*SkipIdentities(dataset).node())};
}

void Stream::Append(const Function& function, const Values& its_captures) {
  apply = [first = apply, function, count = captures.size()](
              Builder& b, const Values& element, const Values& all) {
    const Values between =
        first ? first(b, element, Portion(all, 0, count)) : element;
    return b.status().ok()
               ? function(b, between, Portion(all, count, all.size()))
               : Values();
  };
  captures = Concatenated(captures, its_captures);
}

void Stream::Prepend(const Function& function, const Values& its_captures) {
  const Function second = std::exchange(apply, function);
  const Values more = std::exchange(captures, its_captures);
  if (second) Append(second, more);
}

Stream StreamPuller::PullInto(Node& stage) {
  Stream stream = Pull(stage.inputs[0]);
  const StageKind kind = StageKindOf(stage);
  if (kind != StageKind::kBatch && kind != StageKind::kPaddedBatch)
    Apply(stream, stage, CapturesOf(stage));
  return stream;
}

// Whether nothing but the next stage has a use for it.
bool StreamPuller::IsFree(Node& stage) const {
  const auto takes_it = [&](const Node* user) {
    return uses_.IsLive(user) &&
           std::ranges::count(user->inputs, &stage, &Value::node) > 0;
  };
  return !kept_.contains(&stage) && stage.num_outputs() == 1 &&
         !uses_.IsExposed(stage.output(0)) &&
         std::ranges::count_if(uses_.Consumers(&stage), takes_it) <= 1;
}

Stream StreamPuller::Pull(Value dataset) {
  Node& stage = *dataset.node();
  if (depth_ == kMostStages || !IsFree(stage)) return Stream::Of(dataset);
  ++depth_;
  Transaction attempt(b_.graph());
  Stream stream;
  switch (StageKindOf(stage)) {
    case StageKind::kMap:
      if (!IsPlanned(stage)) stream = PullInto(stage);
      break;
    case StageKind::kPassesOn:
    case StageKind::kSkips:
    case StageKind::kShuffle:
    case StageKind::kPrefetch:
      stream = Pass(stage);
      break;
    case StageKind::kZip:
      stream = Zip(stage);
      break;
    case StageKind::kConcatenate:
      stream = Concatenate(stage);
      break;
    case StageKind::kExpands:
      stream = Expand(stage);
      break;
    default:
      break;
  }
  --depth_;
  if (!stream.apply) return Stream::Of(dataset);
  attempt.Commit();
  stream.replaced.push_back(&stage);
  return stream;
}

// A filter's function gives the element, and then whether it passes.
void StreamPuller::Apply(Stream& stream, Node& stage,
                         const Values& captures) const {
  const auto function = b_.module().Instantiate(FunctionOf(stage));
  if (!function.ok()) {
    b_.Fail(function.status());
    return;
  }
  const Graph& body = **function;
  if (!stream.apply && body.parameters.size() >= captures.size()) {
    // Some datasets hand on elements without declaring them.
    stream.elements.resize(body.parameters.size() - captures.size());
    for (int i = 0; i < stream.elements.size(); ++i) {
      const TensorType declared = DeclaredType(body.parameters[i]);
      stream.elements[i] = {declared.dtype,
                            Merge(declared.shape, stream.elements[i].shape)};
    }
  }
  const bool filters = StageKindOf(stage) == StageKind::kFilter;
  stream.Append(
      [&body, filters](Builder& b, const Values& element, const Values& own) {
        const Values results =
            Inline(b, body, Concatenated(element, own)).results;
        return filters ? Concatenated(element, results) : results;
      },
      captures);
  stream.effects |= EffectsOf(b_.module(), body);
  stream.reads_variables |= std::ranges::any_of(captures, MayChange);
  stream.maps.push_back(&stage);
  if (stage.op->name.starts_with("ParallelMap") ||
      StageKindOf(stage) == StageKind::kMapAndBatch)
    stream.parallel = &stage;
}

bool StreamPuller::MayPass(const Stream& stream, const Node& stage) const {
  const StageKind kind = StageKindOf(stage);
  if (!stream.apply || (kind == StageKind::kSkips && stream.effects.checks))
    return false;
  if (kind != StageKind::kShuffle) return true;
  // It would read a variable later, and the buffer holds other elements.
  const CostModel& costs = b_.module().costs();
  return !stream.reads_variables &&
         costs.BuffersInstead(BytesOf(costs, stream.elements),
                              BytesOf(costs, ElementsOf(stage)),
                              stage.inputs[1].type().Int());
}

Stream StreamPuller::Pass(Node& stage) {
  Stream stream = Pull(stage.inputs[0]);
  if (!MayPass(stream, stage)) return {};
  if (StageKindOf(stage) == StageKind::kPrefetch) {
    stream.prefetch = &stage;
    return stream;
  }
  Values inputs(stage.inputs.begin(), stage.inputs.end());
  inputs[0] = stream.source;
  if (stage.Is("RepeatDataset") && IsApartFromShuffle(b_.module(), stage)) {
    AttrMap no_options = AttrsFor(stream.elements);
    no_options.Set("serialized_options", "");
    inputs[0] = b_.Op("OptionsDataset", {stream.source}, no_options);
  }
  stream.source =
      Restage(b_, stage, stage.op->name, inputs, AttrsFor(stream.elements));
  return stream;
}

Stream StreamPuller::Zip(Node& stage) {
  Stream zipped;
  std::vector<Stream> sides;
  Values sources;
  for (const Value input : stage.inputs) {
    const Stream& side = sides.emplace_back(Pull(input));
    if (side.elements.empty()) return {};
    sources.push_back(side.source);
    zipped.elements = Concatenated(zipped.elements, side.elements);
    zipped.captures = Concatenated(zipped.captures, side.captures);
    Absorb(zipped, side);
  }
  if (zipped.replaced.empty()) return {};
  zipped.source =
      Restage(b_, stage, stage.op->name, sources, AttrsFor(zipped.elements));
  zipped.apply = [sides](Builder& b, const Values& element,
                         const Values& captures) {
    Values results;
    size_t component = 0;
    size_t capture = 0;
    for (const Stream& side : sides) {
      const Values own = Portion(element, component, side.elements.size());
      results = Concatenated(
          results, side.apply ? side.apply(b, own,
                                           Portion(captures, capture,
                                                   side.captures.size()))
                              : own);
      component += side.elements.size();
      capture += side.captures.size();
    }
    return results;
  };
  return zipped;
}

// Both sides have to end in one and the same map.
Stream StreamPuller::Concatenate(Node& stage) {
  Node& first = *stage.inputs[0].node();
  Node& second = *stage.inputs[1].node();
  for (Node* map : {&first, &second}) {
    if (StageKindOf(*map) != StageKind::kMap || IsPlanned(*map) ||
        !IsFree(*map))
      return {};
  }
  if (FunctionOf(first).name != FunctionOf(second).name ||
      CapturesOf(first) != CapturesOf(second))
    return {};
  Stream stream = Stream::Of(first.inputs[0]);
  if (AttrKey(AttrsFor(stream.elements)) !=
      AttrKey(AttrsFor(Stream::Of(second.inputs[0]).elements)))
    return {};
  Apply(stream, first, CapturesOf(first));
  stream.maps.push_back(&second);
  stream.replaced = stream.maps;
  stream.source =
      Restage(b_, stage, stage.op->name, {first.inputs[0], second.inputs[0]},
              AttrsFor(stream.elements));
  return stream;
}

// The last map of the function comes out, if it is the same for all elements.
Stream StreamPuller::Expand(Node& stage) {
  if (std::optional<Stream> windows = WindowsAsGathers(b_, stage))
    return *std::move(windows);
  Module& module = b_.module();
  const Graph* function = module.FindFunction(FunctionOf(stage).name);
  if (function == nullptr || function->results.size() != 1) return {};
  Node& map = *SkipIdentities(function->results[0]).node();
  if (StageKindOf(map) != StageKind::kMap || IsPlanned(map) ||
      kept_.contains(&map))
    return {};
  const Values outer = CapturesOf(stage);
  Values captures;
  for (const Value capture : CapturesOf(map)) {
    const auto from_end =
        function->parameters.end() -
        std::ranges::find(function->parameters, SkipIdentities(capture));
    if (from_end == 0 || from_end > std::ssize(outer)) return {};
    captures.push_back(*(outer.end() - from_end));
  }
  Stream stream = Stream::Of(map.inputs[0]);
  Apply(stream, map, captures);
  // How many calls it had is not known out here.
  if (stream.parallel != nullptr || stage.op->name.starts_with("Parallel"))
    stream.parallel = &stage;

  AttrMap changes = AttrsFor(stream.elements);
  Elements parameters;
  for (const Value parameter : function->parameters)
    parameters.push_back(DeclaredType(parameter));
  changes.Set("f", BuildStageFunction(
                       b_, function->name, parameters,
                       [&](Builder& inner, const Values& values) -> Values {
                         const Value last =
                             Inline(inner, *function, values).results[0];
                         if (!last) return {};
                         Node& copy = *SkipIdentities(last).node();
                         Forward(module, copy, {copy.inputs[0]}, {});
                         return {last};
                       }));
  stream.source = Restage(b_, stage, stage.op->name,
                          {stage.inputs.begin(), stage.inputs.end()}, changes);
  return stream;
}

}  // namespace hoist
