// TensorList ops. As long as all rows use the same positions, a list stays one
// list of batched items; otherwise it becomes a padded tensor.

#include <cstdint>
#include <vector>

#include "hoist/converters/control_flow/families.h"
#include "hoist/converters/control_flow/padded_list.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/type_lattice.h"

namespace hoist {
namespace {

// The type of the list that the node makes, or else of the one that it takes.
const TensorType& ListType(const Conversion& c) {
  const bool makes_one =
      ListOf(c.OutputType(0)) != nullptr && c.op() != "TensorListGetItem";
  return makes_one ? c.OutputType(0) : c.InputType(0);
}

TensorType ItemType(const Conversion& c) {
  const HandleType* list = ListOf(ListType(c));
  return list != nullptr ? list->item
                         : TensorType{c.Attr<DType>("element_dtype")};
}

Lifted ListIn(Conversion& c, Form form) {
  return BatchOf(c).Widen(c.state().inputs[0], c.InputType(0), ListType(c),
                          form);
}

Value ItemIn(Conversion& c, int input) {
  const Lifted& item = c.state().inputs[input];
  if (item.form == Form::kPadded)
    return c.Fail(absl::UnimplementedError(
        "its item is a list whose length differs between rows"));
  const bool is_handle = IsHandle(c.InputType(input).dtype);
  return BatchOf(c)
      .Widen(item, c.InputType(input),
             is_handle ? ItemType(c) : c.InputType(input), Form::kBatched)
      .value;
}

// The `element_shape` operand of an op that reads, which sizes the gaps.
Value ShapeOfGaps(Conversion& c, int input) {
  const TensorType item = ItemType(c);
  const TensorType& content = ContentOf(item);
  if (IsHandle(content.dtype) || !c.state().sizes.Has(content.shape)) {
    return c.InputRank(input) < 0
               ? c.Constant(-1)
               : BatchOf(c).ElementShape(c.Uniform(input), item);
  }
  return c.Vector({c.rows(), c.state().sizes.ShapeVector(c, content.shape)});
}

AttrMap HeldDType(const Conversion& c) {
  return {{"element_dtype", ContentOf(ItemType(c)).dtype}};
}

// For the ops that move many items at once.
absl::Status CheckItemsAreTensors(Conversion& c) {
  return IsHandle(c.Attr<DType>("element_dtype"))
             ? c.Decline("its items are lists or optionals")
             : absl::OkStatus();
}

Value Swapped(Conversion& c, Value x) {
  CheckItemsAreTensors(c).IgnoreError();
  return BatchOf(c).SwapLeadingAxes(x);
}

Value IndexIn(Conversion& c, int input) {
  return c.Reshape(c.Batched(input), c.Vector({c.rows()}));
}

Value IndicesIn(Conversion& c, int input) {
  return c.Reshape(c.Batched(input),
                   c.Vector({c.rows(), c.Product(c.RowShape(input))}));
}

// Reads at each row's own indices, without copying a uniform list for each row.
Value ReadOwnItems(Conversion& c, Value indices) {
  if (c.IsBatched(0)) return ReadItems(c, ListIn(c, Form::kPadded), indices);
  CheckItemsAreTensors(c).IgnoreError();
  const Value shape = c.state().sizes.ShapeVector(c, ItemType(c).shape);
  return c.Gather(c.Op("TensorListStack", {c.Uniform(0), shape}, HeldDType(c)),
                  indices);
}

absl::Status ConvertReserve(Conversion& c) {
  c.Uniform(0);
  return ReturnLifted(
      c, {Resize(c, BatchOf(c).Zeros(c.OutputType(0), Form::kPadded),
                 IndexIn(c, 1))});
}

absl::Status ConvertFromTensor(Conversion& c) {
  return c.ReuseOp({Swapped(c, c.Batched(0)),
                    BatchOf(c).ElementShape(c.Uniform(1), ItemType(c))});
}

absl::Status ConvertStack(Conversion& c) {
  if (!IsPadded(c, 0))
    return c.Return(Swapped(c, c.Reuse({c.Input(0), ShapeOfGaps(c, 1)})));
  CheckItemsAreTensors(c).IgnoreError();
  const Lifted& list = c.state().inputs[0];
  const Dim length = c.OutputType(0).shape.dim(0);
  if (!c.state().sizes.Has(length)) return ReturnLifted(c, {list});
  const Value size = c.state().sizes.Size(c, length);
  const Value items = BatchOf(c).Grow(list.value, size);
  return c.Return(c.Op("StridedSlice",
                       {items, {0, 0}, c.Vector({0, size}), {1, 1}},
                       {{"begin_mask", 3}, {"end_mask", 1}}));
}

absl::Status ConvertConcat(Conversion& c) {
  const HandleType* list = ListOf(c.InputType(0));
  if (list == nullptr || list->item.shape.rank() < 1 ||
      (IsPadded(c, 0) && !c.state().sizes.Has(list->length))) {
    return c.Decline(
        "the number or the shape of its items may differ between rows");
  }
  Value items = ListIn(c, Form::kPadded).value;
  if (IsPadded(c, 0))
    items =
        c.Gather(items, c.Range(0, c.state().sizes.Size(c, list->length)), 1);
  c.RequireRows();
  const Value count = c.DimOf(items, 1);
  const Value size = c.DimOf(items, 2);
  return ReturnLifted(
      c,
      {{Form::kBatched, c.Reshape(items, c.Vector({c.rows(), c.Mul(count, size),
                                                   c.DimsOf(items, 3)}))},
       {Form::kUniform,
        c.Op("Fill", {c.Vector({count}), c.Cast(size, DType::kInt64)})}});
}

absl::Status ConvertGetItem(Conversion& c) {
  if (IsPadded(c, 0) || c.IsBatched(1))
    return c.Return(ReadOwnItems(c, IndexIn(c, 1)));
  return c.ReuseOp(
      {ListIn(c, Form::kBatched).value, c.Uniform(1), ShapeOfGaps(c, 2)},
      HeldDType(c));
}

absl::Status ConvertGather(Conversion& c) {
  if (!IsPadded(c, 0) && !c.IsBatched(1)) {
    return c.Return(Swapped(c, c.Reuse({ListIn(c, Form::kBatched).value,
                                        c.Uniform(1), ShapeOfGaps(c, 2)})));
  }
  CheckItemsAreTensors(c).IgnoreError();
  return c.Return(ReadOwnItems(c, IndicesIn(c, 1)));
}

absl::Status ConvertSetItem(Conversion& c) {
  const bool extends = c.Attr<bool>("resize_if_index_out_of_bounds");
  Value item = ItemIn(c, 2);
  if (IsPadded(c, 0) || c.IsBatched(1)) {
    const Value index = IndexIn(c, 1);
    const Lifted list = ListIn(c, Form::kPadded);
    return ReturnLifted(
        c, {WriteItems(c, extends ? ExtendTo(c, list, index) : list, index,
                       item)});
  }
  const Value list = ListIn(c, Form::kBatched).value;
  if (c.state().live && !extends && !IsHandle(item.dtype()) &&
      c.state().sizes.Has(ContentOf(ItemType(c)).shape)) {
    const Value old = c.Op("TensorListGetItem",
                           {list, c.Uniform(1), c.ShapeOf(item)}, HeldDType(c));
    item = BatchOf(c).Choose(c.state().live, {Form::kBatched, item},
                             {Form::kBatched, old});
  }
  return c.ReuseOp({list, c.Uniform(1), item});
}

absl::Status ConvertScatter(Conversion& c) {
  const bool has_length = c.num_inputs() > 3;
  if (c.IsBatched(1) || c.IsBatched(3)) {
    CheckItemsAreTensors(c).IgnoreError();
    Lifted list = BatchOf(c).Zeros(c.OutputType(0), Form::kPadded);
    if (has_length) list = Resize(c, list, c.Op("Maximum", {IndexIn(c, 3), 0}));
    const Value indices = IndicesIn(c, 1);
    return ReturnLifted(
        c, {WriteItems(c, ExtendTo(c, list, indices), indices, c.Batched(0))});
  }
  Operands inputs = {Swapped(c, c.Batched(0)), c.Uniform(1),
                     BatchOf(c).ElementShape(c.Uniform(2), ItemType(c))};
  if (has_length) inputs.emplace_back(c.Uniform(3));
  return c.ReuseOp(inputs);
}

absl::Status ConvertScatterIntoList(Conversion& c) {
  if (!IsPadded(c, 0) && !c.IsBatched(2))
    return c.ReuseOp({ListIn(c, Form::kBatched).value, Swapped(c, c.Batched(1)),
                      c.Uniform(2)});
  CheckItemsAreTensors(c).IgnoreError();
  const Value indices = IndicesIn(c, 2);
  return ReturnLifted(
      c, {WriteItems(c, ExtendTo(c, ListIn(c, Form::kPadded), indices), indices,
                     c.Batched(1))});
}

absl::Status ConvertPushBack(Conversion& c) {
  if (!IsPadded(c, 0))
    return c.ReuseOp({ListIn(c, Form::kBatched).value, ItemIn(c, 1)});
  Lifted list = c.state().inputs[0];
  const Value end = list.lengths;
  list.lengths = c.Add(end, 1);
  list.value = BatchOf(c).Grow(list.value, BatchOf(c).Longest(list.lengths));
  return ReturnLifted(c, {WriteItems(c, list, end, ItemIn(c, 1))});
}

absl::Status ConvertPopBack(Conversion& c) {
  if (!IsPadded(c, 0))
    return c.ReuseOp({ListIn(c, Form::kBatched).value, ShapeOfGaps(c, 1)},
                     HeldDType(c));
  Lifted list = c.state().inputs[0];
  list.lengths = c.Sub(list.lengths, 1);
  return ReturnLifted(
      c, {list, {Form::kBatched, c.Gather(list.value, list.lengths, 1, 1)}});
}

absl::Status ConvertResize(Conversion& c) {
  if (!IsPadded(c, 0) && !c.IsBatched(1))
    return c.ReuseOp({c.Input(0), c.Uniform(1)});
  return ReturnLifted(c, {Resize(c, ListIn(c, Form::kPadded), IndexIn(c, 1))});
}

absl::Status ConvertLength(Conversion& c) {
  if (!IsPadded(c, 0)) return c.ReturnUniform(c.Reuse({c.Input(0)}));
  const Dim length = ListOf(c.InputType(0)) != nullptr
                         ? ListOf(c.InputType(0))->length
                         : Dim();
  return c.state().sizes.Has(length)
             ? c.ReturnUniform(c.state().sizes.Size(c, length))
             : c.Return(c.state().inputs[0].lengths);
}

// An element shape that is a constant has been folded, and does not come here.
absl::Status ConvertElementShape(Conversion& c) {
  if (c.OutputType(0).shape.rank() != 1 || IsHandle(ItemType(c).dtype))
    return c.Decline("the rank of its items may not be known");
  const Value shape = IsPadded(c, 0) ? c.DimsOf(c.Input(0), 2)
                                     : c.Subvector(c.Reuse({c.Input(0)}), 1);
  return c.ReturnUniform(c.Cast(shape, c.OutputType(0).dtype));
}

}  // namespace

void RegisterLists(ConverterRegistry& registry) {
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
