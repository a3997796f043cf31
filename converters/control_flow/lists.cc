// TensorList ops. As long as all rows use the same positions, a list stays one
// list of batched items; otherwise it becomes a padded tensor.

#include <cstdint>
#include <vector>

#include "hoist/converters/control_flow/families.h"
#include "hoist/converters/control_flow/padded_list.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// The type of the list that the node makes, or else of the one that it takes.
const TensorType& ListType(const Lifting& c) {
  const bool makes_one =
      ListOf(c.OutputType(0)) != nullptr && c.op() != "TensorListGetItem";
  return makes_one ? c.OutputType(0) : c.InputType(0);
}

TensorType ItemType(const Lifting& c) {
  const HandleType* list = ListOf(ListType(c));
  return list != nullptr ? list->item
                         : TensorType{c.Attr<DType>("element_dtype")};
}

Lifted ListIn(Lifting& c, Form form) {
  return c.batch().Widen(c.input(0), c.InputType(0), ListType(c), form);
}

Value BatchedList(Lifting& c) { return ListIn(c, Form::kBatched).value(); }
Padded PaddedList(Lifting& c) { return ListIn(c, Form::kPadded).As<Padded>(); }

Value ItemIn(Lifting& c, int input) {
  const Lifted& item = c.input(input);
  if (item.Is<Padded>())
    return c.Fail(absl::UnimplementedError(
        "its item is a list whose length differs between rows"));
  const bool is_handle = IsHandle(c.InputType(input).dtype);
  return c.batch()
      .Widen(item, c.InputType(input),
             is_handle ? ItemType(c) : c.InputType(input), Form::kBatched)
      .value();
}

// The `element_shape` operand of an op that reads, which sizes the gaps.
Value ShapeOfGaps(Lifting& c, int input) {
  const TensorType item = ItemType(c);
  const TensorType& content = ContentOf(item);
  if (IsHandle(content.dtype) || !c.sizes().Has(content.shape)) {
    return c.InputRank(input) < 0
               ? c.Constant(-1)
               : c.batch().ElementShape(c.Uniform(input), item);
  }
  return c.Vector({c.rows(), c.sizes().ShapeVector(c, content.shape)});
}

AttrMap HeldDType(const Lifting& c) {
  return {{"element_dtype", ContentOf(ItemType(c)).dtype}};
}

// For the ops that move many items at once.
absl::Status CheckItemsAreTensors(Lifting& c) {
  return IsHandle(c.Attr<DType>("element_dtype"))
             ? c.Decline("its items are lists or optionals")
             : absl::OkStatus();
}

Value Swapped(Lifting& c, Value x) {
  CheckItemsAreTensors(c).IgnoreError();
  return SwapLeadingAxes(c, x);
}

Value IndexIn(Lifting& c, int input) {
  return c.Reshape(c.Batched(input), c.Vector({c.rows()}));
}

Value IndicesIn(Lifting& c, int input) {
  return c.Reshape(c.Batched(input),
                   c.Vector({c.rows(), c.Product(c.RowShape(input))}));
}

// Reads at each row's own indices, without copying a uniform list for each row.
Value ReadOwnItems(Lifting& c, Value indices) {
  if (c.IsBatched(0)) return ReadItems(c, PaddedList(c), indices);
  CheckItemsAreTensors(c).IgnoreError();
  const Value shape = c.sizes().ShapeVector(c, ItemType(c).shape);
  return c.Gather(c.Op("TensorListStack", {c.Uniform(0), shape}, HeldDType(c)),
                  indices);
}

Padded EmptyLists(Lifting& c) {
  Batch batch = c.batch();
  return Padded::Zeros(batch, c.OutputType(0));
}

absl::Status ConvertReserve(Lifting& c) {
  c.Uniform(0);
  return c.ReturnLifted({Resize(c, EmptyLists(c), IndexIn(c, 1))});
}

absl::Status ConvertFromTensor(Lifting& c) {
  return c.ReuseOp({Swapped(c, c.Batched(0)),
                    c.batch().ElementShape(c.Uniform(1), ItemType(c))});
}

absl::Status ConvertStack(Lifting& c) {
  if (!c.IsPadded(0))
    return c.Return(Swapped(c, c.Reuse({c.Input(0), ShapeOfGaps(c, 1)})));
  CheckItemsAreTensors(c).IgnoreError();
  const Padded list = c.PaddedInput(0);
  const Dim length = c.OutputType(0).shape.dim(0);
  if (!c.sizes().Has(length)) return c.ReturnLifted({list});
  const Value size = c.sizes().Size(c, length);
  const Value items = Grow(c, list.value(), size);
  return c.Return(c.Op("StridedSlice",
                       {items, {0, 0}, c.Vector({0, size}), {1, 1}},
                       {{"begin_mask", 3}, {"end_mask", 1}}));
}

absl::Status ConvertConcat(Lifting& c) {
  const HandleType* list = ListOf(c.InputType(0));
  if (list == nullptr || list->item.shape.rank() < 1 ||
      (c.IsPadded(0) && !c.sizes().Has(list->length))) {
    return c.Decline(
        "the number or the shape of its items may differ between rows");
  }
  Value items = PaddedList(c).value();
  if (c.IsPadded(0))
    items = c.Gather(items, c.Range(0, c.sizes().Size(c, list->length)), 1);
  c.RequireRows();
  const Value count = c.DimOf(items, 1);
  const Value size = c.DimOf(items, 2);
  return c.ReturnLifted(
      {Batched{c.Reshape(items, c.Vector({c.rows(), c.Mul(count, size),
                                          c.DimsOf(items, 3)}))},
       Uniform{
           c.Op("Fill", {c.Vector({count}), c.Cast(size, DType::kInt64)})}});
}

absl::Status ConvertGetItem(Lifting& c) {
  if (c.IsPadded(0) || c.IsBatched(1))
    return c.Return(ReadOwnItems(c, IndexIn(c, 1)));
  return c.ReuseOp({BatchedList(c), c.Uniform(1), ShapeOfGaps(c, 2)},
                   HeldDType(c));
}

absl::Status ConvertGather(Lifting& c) {
  if (!c.IsPadded(0) && !c.IsBatched(1)) {
    return c.Return(
        Swapped(c, c.Reuse({BatchedList(c), c.Uniform(1), ShapeOfGaps(c, 2)})));
  }
  CheckItemsAreTensors(c).IgnoreError();
  return c.Return(ReadOwnItems(c, IndicesIn(c, 1)));
}

absl::Status ConvertSetItem(Lifting& c) {
  const bool extends = c.Attr<bool>("resize_if_index_out_of_bounds");
  Value item = ItemIn(c, 2);
  if (c.IsPadded(0) || c.IsBatched(1)) {
    const Value index = IndexIn(c, 1);
    const Padded list = PaddedList(c);
    return c.ReturnLifted({WriteItems(
        c, extends ? ExtendTo(c, list, index) : list, index, item)});
  }
  const Value list = BatchedList(c);
  if (c.live() && !extends && !IsHandle(item.dtype()) &&
      c.sizes().Has(ContentOf(ItemType(c)).shape)) {
    const Value old = c.Op("TensorListGetItem",
                           {list, c.Uniform(1), c.ShapeOf(item)}, HeldDType(c));
    item = c.batch().Choose(c.live(), Batched{item}, Batched{old});
  }
  return c.ReuseOp({list, c.Uniform(1), item});
}

absl::Status ConvertScatter(Lifting& c) {
  const bool has_length = c.num_inputs() > 3;
  if (c.IsBatched(1) || c.IsBatched(3)) {
    CheckItemsAreTensors(c).IgnoreError();
    Padded list = EmptyLists(c);
    if (has_length) list = Resize(c, list, c.Op("Maximum", {IndexIn(c, 3), 0}));
    const Value indices = IndicesIn(c, 1);
    return c.ReturnLifted(
        {WriteItems(c, ExtendTo(c, list, indices), indices, c.Batched(0))});
  }
  Operands inputs = {Swapped(c, c.Batched(0)), c.Uniform(1),
                     c.batch().ElementShape(c.Uniform(2), ItemType(c))};
  if (has_length) inputs.emplace_back(c.Uniform(3));
  return c.ReuseOp(inputs);
}

absl::Status ConvertScatterIntoList(Lifting& c) {
  if (!c.IsPadded(0) && !c.IsBatched(2))
    return c.ReuseOp({BatchedList(c), Swapped(c, c.Batched(1)), c.Uniform(2)});
  CheckItemsAreTensors(c).IgnoreError();
  const Value indices = IndicesIn(c, 2);
  return c.ReturnLifted({WriteItems(c, ExtendTo(c, PaddedList(c), indices),
                                    indices, c.Batched(1))});
}

absl::Status ConvertPushBack(Lifting& c) {
  if (!c.IsPadded(0)) return c.ReuseOp({BatchedList(c), ItemIn(c, 1)});
  const Value end = c.PaddedInput(0).lengths();
  const Value lengths = c.Add(end, 1);
  const Padded list{Grow(c, c.Input(0), Longest(c, lengths)), lengths};
  return c.ReturnLifted({WriteItems(c, list, end, ItemIn(c, 1))});
}

absl::Status ConvertPopBack(Lifting& c) {
  if (!c.IsPadded(0))
    return c.ReuseOp({BatchedList(c), ShapeOfGaps(c, 1)}, HeldDType(c));
  const Padded list{c.Input(0), c.Sub(c.PaddedInput(0).lengths(), 1)};
  return c.ReturnLifted(
      {list, Batched{c.Gather(list.value(), list.lengths(), 1, 1)}});
}

absl::Status ConvertResize(Lifting& c) {
  if (!c.IsPadded(0) && !c.IsBatched(1))
    return c.ReuseOp({c.Input(0), c.Uniform(1)});
  return c.ReturnLifted({Resize(c, PaddedList(c), IndexIn(c, 1))});
}

absl::Status ConvertLength(Lifting& c) {
  if (!c.IsPadded(0)) return c.ReturnUniform(c.Reuse({c.Input(0)}));
  const Dim length = ListOf(c.InputType(0)) != nullptr
                         ? ListOf(c.InputType(0))->length
                         : Dim();
  return c.sizes().Has(length) ? c.ReturnUniform(c.sizes().Size(c, length))
                               : c.Return(c.PaddedInput(0).lengths());
}

// An element shape that is a constant has been folded, and does not come here.
absl::Status ConvertElementShape(Lifting& c) {
  if (c.OutputType(0).shape.rank() != 1 || IsHandle(ItemType(c).dtype))
    return c.Decline("the rank of its items may not be known");
  const Value shape = c.IsPadded(0) ? c.DimsOf(c.Input(0), 2)
                                    : c.Subvector(c.Reuse({c.Input(0)}), 1);
  return c.ReturnUniform(c.Cast(shape, c.OutputType(0).dtype));
}

}  // namespace

void RegisterLists(LiftingRegistry& registry) {
  constexpr std::string_view kOwnPositions =
      "for positions or lengths that differ by row, the items have one known "
      "shape";
  registry.Add("TensorListReserve", ConvertReserve, kOwnPositions);
  registry.Add("TensorListFromTensor", ConvertFromTensor);
  registry.Add("TensorListStack", ConvertStack);
  registry.Add({"TensorListConcat", "TensorListConcatV2"}, ConvertConcat,
               "the items have one known shape");
  registry.Add("TensorListGetItem", ConvertGetItem, kOwnPositions);
  registry.Add("TensorListGather", ConvertGather, kOwnPositions);
  registry.Add("TensorListSetItem", ConvertSetItem, kOwnPositions);
  registry.Add({"TensorListScatter", "TensorListScatterV2"}, ConvertScatter,
               kOwnPositions);
  registry.Add("TensorListScatterIntoExistingList", ConvertScatterIntoList,
               kOwnPositions);
  registry.Add("TensorListPushBack", ConvertPushBack);
  registry.Add("TensorListPopBack", ConvertPopBack);
  registry.Add("TensorListResize", ConvertResize, kOwnPositions);
  registry.Add("TensorListLength", ConvertLength);
  registry.Add("TensorListElementShape", ConvertElementShape);
}

}  // namespace hoist
