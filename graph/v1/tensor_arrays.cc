#include "hoist/graph/v1/tensor_arrays.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/v1/frames.h"

namespace hoist {
namespace {

bool HandsOn(const Node& node) {
  return node.IsOneOf({"Enter", "Exit", "Identity", "Merge", "NextIteration",
                       "StopGradient", "Switch"});
}

bool Stores(const Node& node) {
  return node.IsOneOf({"TensorArrayScatterV3", "TensorArrayWriteV3"});
}

bool Accesses(const Node& node) {
  return Stores(node) ||
         node.IsOneOf({"TensorArrayConcatV3", "TensorArrayGatherV3",
                       "TensorArrayReadV3", "TensorArraySizeV3"});
}

// Where the handle or the flow of an array goes.
struct Course {
  Course(const Uses& uses, Value start, bool is_flow) : values({start}) {
    absl::flat_hash_set<const Node*> seen;
    for (std::vector<Value> pending = {start}; !pending.empty();) {
      const Value value = pending.back();
      pending.pop_back();
      is_plain &= !value.node()->is_named;
      for (Node* user : uses.Consumers(value.node())) {
        if (std::ranges::count(user->inputs, value) == 0 ||
            !seen.insert(user).second)
          continue;
        is_plain &= (HandsOn(*user) || Accesses(*user)) && HasAllInputs(*user);
        (HandsOn(*user) ? carriers : accesses).push_back(user);
        if (!HandsOn(*user) && !(is_flow && Stores(*user))) continue;
        for (int i = 0; i < (user->Is("Switch") ? 2 : 1); ++i)
          values.insert(pending.emplace_back(user->output(i)));
      }
    }
    for (const Node* carrier : carriers) {
      for (int i = 0; i < (carrier->Is("Switch") ? 1 : carrier->num_inputs());
           ++i)
        is_plain &= values.contains(carrier->inputs[i]);
    }
  }

  absl::flat_hash_set<Value> values;
  std::vector<Node*> carriers;
  std::vector<Node*> accesses;
  bool is_plain = true;
};

// The node that last did more to the flow of `access` than to let it through.
const Node& FlowSource(const Node& access) {
  const Node* source = access.inputs.back().node();
  while (source->IsOneOf({"Identity", "StopGradient", "Switch"}))
    source = source->inputs[0].node();
  return *source;
}

// An array changes in place, and a list does not. They agree if it is filled at
// once and then read, or written in a loop and then gathered.
bool IsUsedAsValue(const Node& array, const std::vector<Node*>& accesses) {
  const auto stores = std::ranges::count_if(
      accesses, [](const Node* access) { return Stores(*access); });
  return stores == 1 && std::ranges::all_of(accesses, [&](const Node* access) {
           const Node* source = &FlowSource(*access);
           if (access->Is("TensorArrayScatterV3")) return source == &array;
           if (access->Is("TensorArrayWriteV3")) return IsLoopMerge(*source);
           while (source->Is("Enter")) source = &FlowSource(*source);
           return source->Is("TensorArrayScatterV3") || source->Is("Exit");
         });
}

// The limit, if it is a range from 0.
Value LimitOfRange(Value indices) {
  const Node& range = *indices.node();
  return range.Is("Range") && range.inputs[0].type().Int() == 0 &&
                 range.inputs[2].type().Int() == 1
             ? range.inputs[1]
             : Value();
}

bool HasElement(Value scalar, Dim size) {
  const auto& elements = scalar.type().elements;
  return elements && elements->size() == 1 && (*elements)[0].SameAs(size);
}

bool IsLengthOf(const Node& array, Value list, Value count) {
  const Node& source = *count.node();
  if (source.IsOneOf({"TensorArraySizeV3", "TensorListLength"}))
    return source.inputs.back() == list;
  const Value size = array.inputs[0];
  return !array.Attr<bool>("dynamic_size") &&
         (count == size ||
          (size.type().Int() && size.type().Int() == count.type().Int()));
}

void Turn(Module& module, Node& node, std::string_view op,
          const std::vector<Value>& inputs, AttrMap attrs, DType result) {
  node.op = &module.Op(op);
  node.inputs.assign(inputs.begin(), inputs.end());
  node.attrs = std::move(attrs);
  node.types = {{result}};
}

void TurnAccess(Module& module, const Node& array, Node& node) {
  const Value shape = node.inputs[0];
  const Value list = node.inputs.back();
  const auto dtype = array.Attr<DType>("dtype");
  AttrMap attrs = {{"element_dtype", dtype}};
  if (node.Is("TensorArraySizeV3"))
    return Turn(module, node, "TensorListLength", {list}, {}, DType::kInt32);
  if (node.Is("TensorArrayConcatV3")) {
    attrs.Set("element_shape",
              node.Attr<Shape>("element_shape_except0").Batched(Dim()));
    Turn(module, node, "TensorListConcat", {list}, attrs, dtype);
    node.types.push_back({DType::kInt64});
    return;
  }
  const Value index = node.inputs[1];
  if (node.Is("TensorArrayReadV3"))
    return Turn(module, node, "TensorListGetItem", {list, index, shape}, attrs,
                dtype);
  if (node.Is("TensorArrayGatherV3")) {
    const Value limit = LimitOfRange(index);
    const bool takes_all = limit && IsLengthOf(array, list, limit);
    return takes_all ? Turn(module, node, "TensorListStack", {list, shape},
                            attrs, dtype)
                     : Turn(module, node, "TensorListGather",
                            {list, index, shape}, attrs, dtype);
  }
  const Value items = node.inputs[2];
  if (node.Is("TensorArrayWriteV3")) {
    attrs.Set("resize_if_index_out_of_bounds",
              array.Attr<bool>("dynamic_size"));
    return Turn(module, node, "TensorListSetItem", {list, index, items}, attrs,
                DType::kVariant);
  }
  Turn(module, node, "TensorListScatterIntoExistingList", {list, items, index},
       attrs, DType::kVariant);
}

// Of an array that is written, only the gather knows it.
Shape ItemShape(const Node& array, const std::vector<Node*>& accesses) {
  Shape shape = array.Attr<Shape>("element_shape");
  for (const Node* access : accesses) {
    if (access->Is("TensorArrayGatherV3"))
      shape = Merge(shape, access->Attr<Shape>("element_shape"));
  }
  return shape;
}

}  // namespace

std::optional<ArrayAsList> ArrayAsList::Convert(Module& module, Graph& graph,
                                                const Uses& uses, Node& array) {
  if (!HasAllInputs(array) || array.num_outputs() != 2 ||
      IsSwitch(*array.inputs[0].node()))
    return std::nullopt;
  const Course handle(uses, array.output(0), false);
  const Course flow(uses, array.output(1), true);
  const auto is_in_place = [&](const Node* access) {
    return handle.values.contains(access->inputs[0]) &&
           flow.values.contains(access->inputs.back());
  };
  const auto is_returned = [&](Value x) {
    return handle.values.contains(x) || flow.values.contains(x);
  };
  if (!handle.is_plain || !flow.is_plain ||
      !std::ranges::is_permutation(handle.accesses, flow.accesses) ||
      !std::ranges::all_of(flow.accesses, is_in_place) ||
      std::ranges::any_of(graph.results, is_returned) ||
      !IsUsedAsValue(array, flow.accesses))
    return std::nullopt;

  Builder b(module, graph, array.name);
  const Shape item = ItemShape(array, flow.accesses);
  std::vector<int64_t> sizes(item.dims().size());
  std::ranges::transform(item.dims(), sizes.begin(), &Dim::value);
  const Value shape = item.has_rank() ? b.Constant(sizes) : b.Constant(-1);
  if (!shape) return std::nullopt;
  // That puts it in the array's frame.
  shape.node()->control_inputs = {array.inputs[0].node()};

  ArrayAsList converted;
  const auto change = [&](Node* node) -> Node& {
    converted.changes_.emplace_back(node, *node);
    for (Value& input : node->inputs) {
      if (input.node() == &array)
        input = input.index() == 0 ? shape : array.output(0);
    }
    return *node;
  };
  for (const auto& [course, dtype] :
       {std::pair(&handle, DType::kInt32), std::pair(&flow, DType::kVariant)}) {
    for (Node* carrier : course->carriers) {
      change(carrier).attrs.Set("T", dtype);
      carrier->attrs.Erase("_output_shapes");
      for (int i = 0; i < (carrier->Is("Switch") ? 2 : 1); ++i)
        carrier->types[i] = {dtype};
    }
  }
  for (Node* access : flow.accesses) TurnAccess(module, array, change(access));
  Turn(module, change(&array), "TensorListReserve", {shape, array.inputs[0]},
       {{"element_dtype", array.Attr<DType>("dtype")},
        {"shape_type", DType::kInt32}},
       DType::kVariant);
  converted.start_ = &array;
  return converted;
}

bool ArrayAsList::FillAtOnce(Module& module) {
  for (const auto& [node, original] : changes_) {
    if (!node->Is("TensorListScatterIntoExistingList") ||
        !LimitOfRange(node->inputs[2]) ||
        !HasElement(start_->inputs[1], node->inputs[1].shape().dim(0)))
      continue;
    Turn(module, *node, "TensorListFromTensor",
         {node->inputs[1], start_->inputs[0]}, start_->attrs, DType::kVariant);
    return true;
  }
  return false;
}

void ArrayAsList::Undo() && {
  for (auto& [node, original] : changes_) *node = std::move(original);
}

}  // namespace hoist
