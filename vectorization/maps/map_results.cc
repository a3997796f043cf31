#include "hoist/vectorization/maps/map_results.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/vectorization/maps/composites.h"
#include "hoist/vectorization/maps/gathering.h"
#include "hoist/vectorization/maps/row_count.h"
#include "hoist/vectorization/reasons/reasons.h"
#include "hoist/vectorization/values/joined.h"

namespace hoist {
namespace {

// The shape that an `element_shape` operand spells.
Shape SpelledShape(Value shape) {
  const auto& sizes = shape.type().elements;
  return sizes && shape.rank() == 1
             ? WithoutSymbols({.shape = Shape(*sizes)}).shape
             : Shape();
}

// The end of an inlined call waits for its results, which would keep them
// alive. Only the effects on the way to those matter.
void WaitOnlyForEffects(Module& module, Graph& body) {
  const auto effects_before = [&](std::vector<Node*> pending) {
    std::vector<Node*> found;
    absl::flat_hash_set<const Node*> seen;
    while (!pending.empty()) {
      Node* node = pending.back();
      pending.pop_back();
      if (!seen.insert(node).second) continue;
      if (node->Is("NoOp") || !EffectsOf(module, *node).is_pure()) {
        found.push_back(node);
      } else {
        node->ForEachPredecessor([&](Node* x) { pending.push_back(x); });
      }
    }
    return found;
  };
  for (Node* node : body.nodes())
    node->control_inputs = effects_before(node->control_inputs);
}

absl::Status DiffersInShape() {
  return Stays("what it gathers may differ in shape between rows",
               "Give it one shape, or return it from a tf.map_fn.");
}

}  // namespace

MapResults::MapResults(Splice& splice, const Uses& uses, Node& loop,
                       MapLoop& map, LoopOutputs outputs, Value limit,
                       Value rows)
    : splice_(splice),
      b_(splice.builder()),
      uses_(uses),
      loop_(loop),
      map_(map),
      outputs_(std::move(outputs)),
      limit_(limit),
      rows_(rows) {}

const Node& MapResults::Start(int carry) const {
  return *SkipIdentities(map_.inputs[carry]).node();
}

Value MapResults::LengthAtStart(int carry) {
  if (map_.carries[carry].role == Carry::Role::kPush) return limit_;
  if (Start(carry).Is("TensorListReserve")) return Start(carry).inputs[1];
  return b_.Op("TensorListLength", {splice_.Input(map_.inputs[carry])});
}

// The node that takes the stack apart, if that is all its use.
Node* MapResults::DecoderOf(const LoopOutputs::Stack& stack) {
  const Value result = stack.node->output(0);
  const auto& users = uses_.Consumers(stack.node);
  const Node& encoder = *SkipIdentities(map_.body.results[stack.carry]).node();
  const bool decodes =
      users.size() == 1 && !uses_.IsExposed(result) && !stack.stops_gradient &&
      map_.carries[stack.carry].role == Carry::Role::kStore &&
      users[0]->num_inputs() == 1 && users[0]->inputs[0] == result &&
      users[0]->control_inputs.empty() && DecodesStackOf(encoder, *users[0]) &&
      AreSame(LengthAtStart(stack.carry), limit_);
  return decodes ? users[0] : nullptr;
}

// Null unless each size is known, or is one of a tensor before the loop. Only
// then is it certain to be the same in all rows.
Value MapResults::ShapeOutside(const Shape& shape) {
  const auto size_of = [&](Dim size) -> Value {
    if (size.known()) return b_.Constant(size.value());
    for (int i = 0; i < map_.inputs.size(); ++i) {
      const Value x = Start(i).Is("TensorListFromTensor") ? Start(i).inputs[0]
                                                          : map_.inputs[i];
      for (int axis = 0; axis < x.rank(); ++axis) {
        if (x.shape().dim(axis).SameAs(size))
          return b_.DimOf(splice_.Input(x), axis);
      }
    }
    return {};
  };
  if (!shape.has_rank()) return {};
  Operands sizes;
  for (const Dim dim : shape.dims()) {
    const Value size = size_of(dim);
    if (!size) return {};
    sizes.emplace_back(size);
  }
  return b_.Vector(sizes);
}

void MapResults::Add(Value item, const Shape& shape, Value run_time_shape) {
  items_.push_back(item);
  shapes_.push_back(WithoutSymbols({.shape = shape}).shape);
  run_time_shapes_.push_back(run_time_shape);
}

// Adds items that the loop has not stacked, if all rows agree on their shapes.
bool MapResults::AddAlike(const Values& items) {
  Values shapes;
  for (const Value item : items) {
    if (!item || IsHandle(item.dtype())) return false;
    const bool is_known = item.shape().IsFullyKnown();
    if (!shapes.emplace_back(is_known ? Value() : ShapeOutside(item.shape())) &&
        !is_known)
      return false;
  }
  for (int i = 0; i < items.size(); ++i)
    Add(items[i], items[i].shape(), shapes[i]);
  return true;
}

void MapResults::SelectStacked(Builder& b, Use& use) {
  const Value item = map_.body.results[use.carry];
  if (use.decoder != nullptr) {
    for (const Value part : PartsOfRow(b, *SkipIdentities(item).node())) {
      if (part) Add(part, DeclaredShapeOf(part));
    }
    return;
  }
  use.sums = FindSumsOf(uses_, *use.stack);
  if (!use.sums.sums.empty() && !use.stops_gradient &&
      AreSame(LengthAtStart(use.carry), limit_)) {
    use.sum = SumOverRows(b, item, /*is_built=*/true);
    if (use.sum.is_factored && AddAlike(use.sum.items)) return;
  }
  use.sums = {};

  const Node& start = Start(use.carry);
  const Value given = use.stack->inputs[1];
  const Value reserved =
      start.Is("TensorListReserve") ? start.inputs[0] : given;
  Shape shape = Merge(SpelledShape(given), SpelledShape(reserved));
  if (!start.Is("TensorListReserve") && item.shape().IsFullyKnown())
    shape = item.shape();
  const bool is_constant = given.type().Ints() && reserved.type().Ints();
  Add(item, shape,
      is_constant ? Value()
                  : b_.Op("Maximum",
                          {splice_.Input(given),
                           b_.Cast(splice_.Input(reserved), DType::kInt32)}));
}

absl::Status MapResults::SelectAppended(Builder& b, Use& use) {
  const Value item = map_.body.results[use.carry];
  if (AddAlike({item})) return absl::OkStatus();
  if (!joins_ || map_.runs_backwards || item.rank() <= 0 ||
      !item.shape().Row().IsFullyKnown())
    return DiffersInShape();
  use.is_joined = true;
  Add(Wrap(b, item), item.shape().Row());
  return absl::OkStatus();
}

// The op gives the length of each item, too.
absl::Status MapResults::SelectConcatenated(Builder& b, Use& use) {
  const Value length = LengthAtStart(use.carry);
  if (!AreSame(length, limit_) &&
      !(map_.carries[use.carry].grows && length.type().Int() == 0))
    return absl::UnimplementedError("it may not fill the list that is joined");
  HOIST_RETURN_IF_ERROR(SelectAppended(b, use));
  Add(b.Cast(b.DimOf(map_.body.results[use.carry], 0), DType::kInt64),
      Shape::Scalar());
  return absl::OkStatus();
}

absl::Status MapResults::SelectNeeded(Builder& b, Use& use) {
  const Carry& carry = map_.carries[use.carry];
  if (!carry.gathers()) return absl::OkStatus();
  const Value item = map_.body.results[use.carry];
  const Shape& start = map_.inputs[use.carry].shape();
  if (carry.role == Carry::Role::kAppend) return SelectAppended(b, use);
  const bool reduces = carry.role == Carry::Role::kReduce;
  if (reduces && carry.op == "Sum")
    use.sum = SumOverRows(b, item, /*is_built=*/false);
  Values items = use.sum.total ? use.sum.items : Values{item};
  const bool chooses = carry.role == Carry::Role::kChoose;
  if (chooses) items.push_back(map_.body.results[carry.key]);
  // Without rows, a reduction would still broadcast its start.
  if ((reduces && !Broadcast(start, item.shape()).SameAs(start)) ||
      !AddAlike(items))
    return DiffersInShape();
  for (const Value folded : reduces || chooses ? items : Values()) {
    folded_bytes_ +=
        b_.module().costs().Size(folded.type()) * ByteSize(folded.dtype());
  }
  return absl::OkStatus();
}

absl::Status MapResults::Select() {
  for (const LoopOutputs::Stack& stack : outputs_.stacks) {
    const Value shape = stack.node->inputs.back();
    if (stack.node->Is("TensorListStack") && !shape.type().Ints() &&
        b_.graph().Ancestors({shape.node()})[loop_.id]) {
      return absl::UnimplementedError(
          "the shape of its items is computed from its results");
    }
    all_.push_back(
        {stack.carry, stack.node, stack.stops_gradient, DecoderOf(stack)});
  }
  joins_ = std::ranges::all_of(all_, [](const Use& use) {
    return !IsHandle(use.stack->types[0].dtype) || use.decoder != nullptr;
  });
  for (const int carry : outputs_.needed) all_.push_back({carry});

  Builder b(b_.module(), map_.body, "result");
  for (Use& use : all_) {
    if (!joins_) use.decoder = nullptr;
    use.first = static_cast<int>(items_.size());
    if (use.stack == nullptr) {
      HOIST_RETURN_IF_ERROR(SelectNeeded(b, use));
    } else if (use.stack->Is("TensorListStack")) {
      SelectStacked(b, use);
    } else {
      HOIST_RETURN_IF_ERROR(SelectConcatenated(b, use));
    }
    HOIST_RETURN_IF_ERROR(b.status());
    use.count = static_cast<int>(items_.size()) - use.first;
  }
  map_.body.results = items_;
  if (std::ranges::any_of(all_,
                          [](const Use& use) { return use.sum.is_factored; }))
    WaitOnlyForEffects(b_.module(), map_.body);
  map_.body.Prune();
  return b_.status();
}

Value MapResults::InOrder(int carry, Value items) {
  const Carry& role = map_.carries[carry];
  const bool is_by_row =
      role.role == Carry::Role::kStore || role.role == Carry::Role::kScatter;
  return map_.runs_backwards && !is_by_row ? b_.Op("ReverseV2", {items, {0}})
                                           : items;
}

// The items that the loop did not reach are zeros.
Value MapResults::FillList(int carry, Value items) {
  const Value size = LengthAtStart(carry);
  if (AreSame(size, limit_)) return items;
  const bool grows = map_.carries[carry].grows;
  Value missing = b_.Sub(splice_.Input(size), rows_);
  if (!grows)
    missing = b_.Checked(missing, b_.Op("GreaterEqual", {missing, 0}),
                         "A map has more rows than its list has items.");
  if (size.type().Int() == 0 && grows) return items;
  missing = b_.Op("Maximum", {missing, 0});
  return b_.Op(
      "ConcatV2",
      {items,
       b_.Zeros(b_.Vector({missing, b_.DimsOf(items, 1)}), items.dtype()), 0});
}

// TensorFlow Lite leaves a sum of no rows unwritten.
Value MapResults::UnlessEmpty(Value reduced, Value otherwise) {
  return b_.module().target().is_exporter() && !RowCount(rows_).known()
             ? b_.Select(b_.Op("Greater", {rows_, 0}), reduced, otherwise)
             : reduced;
}

// What its decoder gives, each of its sums, its stack or else the carry.
Values MapResults::OutputsOf(const Use& use, const Values& results) {
  const Values parts(results.begin() + use.first,
                     results.begin() + use.first + use.count);
  const Carry& carry = map_.carries[use.carry];
  if (use.decoder != nullptr) return Assemble(b_, *use.decoder, parts);
  if (!use.sums.sums.empty()) {
    Value total = use.sum.total(b_, parts);
    total = UnlessEmpty(total, b_.Constant(0, total.dtype()));
    Values outputs;
    for (const Node* sum : use.sums.sums) {
      const Value x =
          sum->Is("Sum")
              ? total
              : b_.Op("RealDiv", {total, b_.Cast(rows_, total.dtype())});
      outputs.push_back(sum->Attr<bool>("keep_dims") ? b_.ExpandDims(x, 0) : x);
    }
    return outputs;
  }
  const auto part = [&](int i) { return InOrder(use.carry, parts[i]); };
  const auto end_to_end = [&] {
    return use.is_joined ? parts[0] : JoinRows(b_, part(0));
  };
  if (use.stack != nullptr) {
    Values outputs = use.stack->Is("TensorListStack")
                         ? Values{FillList(use.carry, part(0))}
                         : Values{end_to_end(), part(1)};
    if (use.stops_gradient) outputs[0] = b_.Op("StopGradient", {outputs[0]});
    return outputs;
  }
  const Value start = splice_.Input(map_.inputs[use.carry]);
  if (carry.role == Carry::Role::kInvariant) return {start};
  if (carry.role == Carry::Role::kCounter)
    return {b_.Cast(rows_, start.dtype())};
  if (carry.role == Carry::Role::kAppend)
    return {Extended(b_, carry, start, end_to_end())};
  if (carry.role == Carry::Role::kChoose) {
    const Value best = splice_.Input(map_.inputs[carry.key]);
    return {Chosen(b_, Winner(b_, carry, best, part(1)), start, part(0))};
  }
  const Value end = use.sum.total ? b_.Add(start, use.sum.total(b_, parts))
                                  : Gathered(b_, carry, start, part(0));
  return {carry.role == Carry::Role::kReduce ? UnlessEmpty(end, start) : end};
}

void MapResults::Hand(const Use& use, const Values& outputs,
                      std::vector<Node*>& dead) {
  Module& module = b_.module();
  const auto forward = [&](Node& node, const Values& values) {
    Forward(module, node, values, {node.inputs[0].node()});
  };
  if (use.stack == nullptr) {
    const Value output = AddIdentity(module, b_.graph(), loop_.name + "/output",
                                     outputs[0], {&loop_});
    Redirect(b_.graph(), {{loop_.output(use.carry), output}});
  } else if (use.decoder != nullptr) {
    Forward(module, *use.decoder, outputs, {use.stack->inputs[0].node()});
    dead.push_back(use.stack);
  } else if (use.sums.sums.empty()) {
    forward(*use.stack, outputs);
  } else {
    for (int i = 0; i < outputs.size(); ++i)
      forward(*use.sums.sums[i], {outputs[i]});
    for (Node* forwarder : use.sums.forwarders) forward(*forwarder, {});
    forward(*use.stack, {});
  }
}

absl::Status MapResults::Deliver(const Values& results,
                                 std::vector<Node*>& dead) {
  std::vector<Values> outputs;
  std::vector<const Node*> decoders;
  for (const Use& use : all_) {
    // What waited for the loop, such as a write to a variable, waits for this.
    for (const Value value : outputs.emplace_back(OutputsOf(use, results)))
      splice_.controls().push_back(value.node());
    if (use.decoder != nullptr) decoders.push_back(use.decoder);
  }
  HOIST_RETURN_IF_ERROR(splice_.Replace({}));
  for (Node* node : outputs_.forwarders)
    Forward(b_.module(), *node, {}, {node->inputs[0].node()});
  for (int i = 0; i < all_.size(); ++i) Hand(all_[i], outputs[i], dead);
  InferAfter(decoders);
  dead.insert(dead.end(), outputs_.dead.begin(), outputs_.dead.end());
  return absl::OkStatus();
}

// Nothing was known of what came out of a variant, which a later map needs.
void MapResults::InferAfter(const std::vector<const Node*>& changed) {
  if (changed.empty()) return;
  absl::flat_hash_set<const Node*> stale(changed.begin(), changed.end());
  for (Node* node :
       b_.graph().TopologicalOrder().value_or(std::vector<Node*>())) {
    for (const Value input : node->inputs) {
      if (stale.contains(input.node())) stale.insert(node);
    }
    if (stale.contains(node)) InferNode(b_.module(), *node);
  }
}

}  // namespace hoist
