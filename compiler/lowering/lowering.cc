#include "hoist/compiler/lowering/lowering.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/compiler/lowering/step.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/copier.h"

namespace hoist::compiler {
namespace {

constexpr int kDeepestNesting = 32;

// Guards against a faulty rule.
bool Fits(const Datum& datum, const TensorType& type) {
  if (datum.kind != Datum::Kind::kTensor) return !TypeOf(type.dtype);
  const Array& x = datum.parts[0];
  return TypeOf(type.dtype) == x.type && type.shape.IsCompatibleWith(Shape(Dims(
                                             x.shape.begin(), x.shape.end())));
}

}  // namespace

const Rule* Rules::Find(std::string_view op) const {
  const auto found = rules_.find(op);
  return found == rules_.end() ? nullptr : &found->second;
}

Lowering::Lowering(Compilation& compilation, const Graph& graph)
    : compilation_(compilation),
      emitter_(compilation.emitter),
      graph_(graph),
      needed_(graph.size()) {
  const auto use = [&](Value value) {
    needed_[value.node()->id] = true;
    ++uses_left_[value];
  };
  std::ranges::for_each(graph.results, use);
  for (const ControlOutput& output : graph.control_outputs)
    needed_[output.node->id] = true;
  for (const Node* node : graph.nodes() | std::views::reverse) {
    if (!needed_[node->id]) continue;
    if (!IsFolded(compilation.module, *node))
      std::ranges::for_each(node->inputs, use);
    for (const Node* control : node->control_inputs)
      needed_[control->id] = true;
  }
}

Data Lowering::Run(Data arguments) {
  if (arguments.size() != graph_.parameters.size()) {
    emitter_.Fail("its arguments do not match its function");
    return {};
  }
  for (int i = 0; i < arguments.size(); ++i)
    Bind(graph_.parameters[i], std::move(arguments[i]));
  if (++compilation_.depth > kDeepestNesting)
    emitter_.Fail("its functions are nested too deeply");
  for (const Node* node : graph_.nodes()) {
    if (!emitter_.status().ok()) break;
    if (!IsNeeded(*node) || node->is_parameter()) continue;
    Lower(*node);
    if (!emitter_.status().ok() && KindOf(*node) == NodeKind::kPlain) {
      emitter_.Fail(absl::StrCat("it runs '", node->name, "' (", node->op->name,
                                 "): ", emitter_.TakeError().message()));
    }
  }
  --compilation_.depth;
  Data results;
  for (const Value result : graph_.results) {
    if (std::optional<Datum> datum = Use(result)) {
      results.push_back(*std::move(datum));
    } else {
      emitter_.Fail("a result of its function is no tensor of numbers");
    }
  }
  return emitter_.status().ok() ? std::move(results) : Data();
}

void Lowering::Bind(Value value, std::optional<Datum> datum) {
  data_.erase(value);
  if (datum && uses_left_[value] > 0) data_.emplace(value, *std::move(datum));
}

std::optional<Datum> Lowering::Use(Value value) {
  std::optional<Datum> datum;
  if (const auto found = data_.find(value); found != data_.end()) {
    datum = found->second;
    if (--uses_left_[value] == 0) data_.erase(found);
  }
  const TensorType& type = value.type();
  if (const auto ints = type.Ints(); ints && CanCross(type))
    return Datum::Of(
        emitter_.Integers(*TypeOf(type.dtype), *SizesOf(type.shape), *ints));
  return datum;
}

bool Lowering::Admits(const Node& node) {
  Module& module = compilation_.module;
  const Effects effects = EffectsOf(module, node);
  if (--compilation_.nodes_left < 0) {
    emitter_.Fail("its program would be too long");
  } else if (!MayRunOnCpu(node) || IsForXla(node)) {
    emitter_.Fail("it is meant for another device");
  } else if (!effects.is_repeatable()) {
    emitter_.Fail(effects.draws ? "it draws random numbers"
                                : "it changes state");
  } else if (!HasKnownArity(node) || !HasAllInputs(node) ||
             !module.CheckLegal(node).ok()) {
    emitter_.Fail("TensorFlow itself may not run it");
  }
  return emitter_.status().ok();
}

void Lowering::Lower(const Node& node) {
  if (IsFolded(compilation_.module, node)) return;
  std::vector<std::optional<Datum>> inputs;
  for (const Value input : node.inputs) inputs.push_back(Use(input));
  if (!Admits(node)) return;
  const Rule* rule = compilation_.rules.Find(
      node.op->is_function ? "PartitionedCall" : node.op->name);
  if (rule == nullptr) {
    emitter_.Fail("row programs have no such op");
    return;
  }
  std::vector<bool> used;
  used.reserve(node.num_outputs());
  for (int i = 0; i < node.num_outputs(); ++i)
    used.push_back(uses_left_[Value(graph_.nodes()[node.id], i)] > 0);
  Step step(compilation_, node, std::move(inputs), std::move(used));
  (*rule)(step);
  Data outputs = std::move(step).outputs();
  if (!std::ranges::equal(outputs, node.types, Fits))
    emitter_.Fail("its results are not what the graph says");
  for (int i = 0; i < outputs.size() && emitter_.status().ok(); ++i)
    Bind(graph_.nodes()[node.id]->output(i), std::move(outputs[i]));
}

}  // namespace hoist::compiler
