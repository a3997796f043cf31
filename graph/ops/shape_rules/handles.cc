// Variables, TensorLists and optionals.

#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

using enum HandleType::Kind;

void VarHandle(ShapeContext& c) {
  c.SetType(0,
            TypeOfHandle(
                {kVariable, {c.Attr<DType>("dtype"), c.Attr<Shape>("shape")}}));
}

void ReadVariable(ShapeContext& c) {
  if (const HandleType* variable = HandleOf(c.Type(0), kVariable))
    c.Set(variable->item.shape);
}

// A size that is not declared may change with each assignment.
void VariableShape(ShapeContext& c) {
  const HandleType* variable = HandleOf(c.Type(0), kVariable);
  if (variable == nullptr || !variable->item.shape.has_rank()) return;
  c.Set(Shape::Vector(variable->item.shape.rank()));
  c.SetElements(WithoutSymbols(variable->item).shape.dims());
}

HandleType ListInput(const ShapeContext& c, int input = 0) {
  const HandleType* list = ListOf(c.Type(input));
  return list != nullptr ? *list : HandleType{kList};
}

HandleType NewList(const ShapeContext& c, int element_shape, Dim length) {
  TensorType declared = c.Type(element_shape);
  declared.dtype = DType::kInt32;
  return {kList,
          {c.Attr<DType>("element_dtype"), c.ShapeFrom(element_shape)},
          length,
          true,
          std::move(declared)};
}

HandleType Store(HandleType list, TensorType item) {
  if (list.blank) item.shape = Merge(item.shape, list.item.shape);
  // Gaps read as zeros.
  if (list.blank && list.length != 0) item.elements = nullptr;
  list.item = list.blank ? std::move(item) : Join(list.item, item);
  list.blank = false;
  return list;
}

TensorType RowOf(const TensorType& tensor) {
  return {tensor.dtype, tensor.shape.Row()};
}

TensorType Item(const ShapeContext& c, int element_shape) {
  TensorType item = ListInput(c).item;
  item.shape = Merge(item.shape, c.ShapeFrom(element_shape));
  return item;
}

void SetList(ShapeContext& c, HandleType list) {
  c.SetType(0, TypeOfHandle(std::move(list)));
}

// For ops that may leave gaps and change the length.
void SetSparseList(ShapeContext& c, HandleType list, Dim length) {
  list.item.elements = nullptr;
  list.length = length;
  SetList(c, std::move(list));
}

void SetItem(ShapeContext& c) {
  const HandleType list = Store(ListInput(c), c.Type(2));
  SetSparseList(
      c, list,
      c.Attr<bool>("resize_if_index_out_of_bounds") ? Dim() : list.length);
}

void PushBack(ShapeContext& c) {
  HandleType list = Store(ListInput(c), c.Type(1));
  list.length = list.length + 1;
  SetList(c, std::move(list));
}

void PopBack(ShapeContext& c) {
  HandleType list = ListInput(c);
  list.length = list.length.value() > 0 ? list.length - 1 : Dim();
  SetList(c, std::move(list));
  c.SetType(1, Item(c, 1));
}

// Scattering past the end makes a list longer.
Dim LengthAfterScatter(const ShapeContext& c, int indices, Dim length) {
  const auto places = c.Ints(indices);
  if (!places || !length.known()) return {};
  int64_t longest = length.value();
  for (const int64_t place : *places) longest = std::max(longest, place + 1);
  return longest;
}

void Scatter(ShapeContext& c) {
  const Dim length =
      LengthAfterScatter(c, 1, c.num_inputs() > 3 ? c.Element(3) : 0);
  SetSparseList(c, Store(NewList(c, 2, length), RowOf(c.Type(0))), length);
}

void ScatterIntoList(ShapeContext& c) {
  SetSparseList(c, Store(ListInput(c), RowOf(c.Type(1))),
                LengthAfterScatter(c, 2, ListInput(c).length));
}

void ConcatItems(ShapeContext& c) {
  const Shape item = ListInput(c).item.shape;
  if (item.rank() > 0 && !ListInput(c).blank)
    c.Set(item.Row().Batched(item.dim(0) * ListInput(c).length));
  c.Set(1, Shape::Vector(ListInput(c).length));
}

void Length(ShapeContext& c) {
  c.Set(Shape::Scalar());
  c.SetElements({ListInput(c).length});
}

// ZerosLike and AddN work on the items of lists and optionals.
void ItemWise(ShapeContext& c) {
  TensorType type = c.Type(0);
  for (int i = 1; i < c.num_inputs(); ++i) {
    const Shape shape = Merge(type.shape, c.In(i));
    type = Join(type, c.Type(i));
    type.shape = shape;
  }
  for (TensorType* level = &type; level != nullptr;) {
    level->elements = nullptr;
    const auto handle =
        level->handle ? std::make_shared<HandleType>(*level->handle) : nullptr;
    level->handle = handle;
    level = handle ? &handle->item : nullptr;
  }
  c.SetType(0, std::move(type));
}

void OptionalFromValue(ShapeContext& c) {
  c.Set(Shape::Scalar());
  if (c.num_inputs() == 1)
    c.SetType(0, TypeOfHandle({kOptional, c.Type(0), 1}));
}

void OptionalNone(ShapeContext& c) {
  c.SetType(0, TypeOfHandle({kOptional, {}, 0, true}));
}

void OptionalGetValue(ShapeContext& c) {
  const HandleType* optional = OptionalOf(c.Type(0));
  const auto declared = c.Attr<std::vector<Shape>>("output_shapes");
  for (int i = 0; i < declared.size(); ++i) {
    TensorType type = optional != nullptr && declared.size() == 1
                          ? optional->item
                          : TensorType();
    type.shape = Merge(type.shape, declared[i]);
    c.SetType(i, std::move(type));
  }
}

}  // namespace

void AddHandleRules(ShapeRules& rules) {
  rules.Add("VarHandleOp", VarHandle);
  rules.Add("ReadVariableOp", ReadVariable);
  rules.Add("VariableShape", VariableShape);

  rules.Add("EmptyTensorList",
            [](ShapeContext& c) { SetList(c, NewList(c, 0, 0)); });
  rules.Add("TensorListReserve",
            [](ShapeContext& c) { SetList(c, NewList(c, 0, c.Element(1))); });
  rules.Add("TensorListFromTensor", [](ShapeContext& c) {
    SetList(c, Store(NewList(c, 1, c.In(0).dim(0)), RowOf(c.Type(0))));
  });
  rules.Add({"TensorListScatter", "TensorListScatterV2"}, Scatter);
  rules.Add("TensorListScatterIntoExistingList", ScatterIntoList);
  rules.Add("TensorListSetItem", SetItem);
  rules.Add("TensorListPushBack", PushBack);
  rules.Add("TensorListPopBack", PopBack);
  rules.Add("TensorListResize", [](ShapeContext& c) {
    SetSparseList(c, ListInput(c), c.Element(1));
  });
  rules.Add("TensorListGetItem",
            [](ShapeContext& c) { c.SetType(0, Item(c, 2)); });
  rules.Add("TensorListStack", [](ShapeContext& c) {
    c.Set(Item(c, 1).shape.Batched(ListInput(c).length));
  });
  rules.Add("TensorListGather", [](ShapeContext& c) {
    c.Set(Item(c, 2).shape.Batched(c.In(1).NumElements()));
  });
  rules.Add({"TensorListConcat", "TensorListConcatV2"}, ConcatItems);
  rules.Add("TensorListLength", Length);
  rules.Add("TensorListElementShape",
            [](ShapeContext& c) { c.SetType(0, ListInput(c).element_shape); });
  rules.Add({"AddN", "ZerosLike"}, ItemWise);

  rules.Add("OptionalFromValue", OptionalFromValue);
  rules.Add("OptionalNone", OptionalNone);
  rules.Add("OptionalGetValue", OptionalGetValue);
}

}  // namespace hoist
