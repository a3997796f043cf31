// TensorLists whose items have one static shape, and optionals.

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/ir/type_lattice.h"

namespace hoist::compiler {
namespace {

using Kind = Datum::Kind;

// Input 0, with parts. Unless the emitter has failed, its items are like
// `item`.
Datum FilledList(Step& s, Kind kind, const TensorType& item) {
  Datum list = s.Take(0);
  if (s.Require(list.kind == kind, "its list is also used in other ways"))
    FillBlank(s, list, item);
  if (!s.ok()) return {kind, {s.emitter().Fail(""), s.emitter().Fail("")}};
  const Sizes shape = list.parts[0].At(0, 0).shape;
  s.Require(
      TypeOf(item.dtype) == list.parts[0].type &&
      item.shape.IsCompatibleWith(Shape(Dims(shape.begin(), shape.end()))));
  return list;
}

// The type of an input, with the shape that it has here.
TensorType ItemType(Step& s, int input) {
  const Sizes shape = s.In(input).shape;
  const TensorType type{s.node().inputs[input].dtype(),
                        Shape(Dims(shape.begin(), shape.end()))};
  const HandleType* list = ListOf(s.node().inputs[0].type());
  s.Require(list == nullptr || list->item.shape.IsCompatibleWith(type.shape));
  return type;
}

void FromTensor(Step& s) {
  s.Return(Datum{Kind::kList, {s.In(0)}, s.In(0).dim(0)});
  s.Require(s.In(0).rank() > 0);
}

void GetItem(Step& s) {
  const Datum list = FilledList(s, Kind::kList, s.node().types[0]);
  if (const std::optional<int64_t> index = s.Known(1, 0))
    return s.Return(list.parts[0].At(0, *index));
  s.Return(
      TakeAlong(list.parts[0], 0, s.Checked(s.In(1).Reshape({}), list.length)));
}

void SetItem(Step& s) {
  s.Require(!s.Attr<bool>("resize_if_index_out_of_bounds"), "its list grows");
  Datum list = FilledList(s, Kind::kList, ItemType(s, 2));
  list.parts[0] = PutAt(Opcode::kScatter, std::move(list.parts[0]),
                        s.Checked(s.In(1).Reshape({}), list.length), s.In(2));
  s.Return(std::move(list));
}

void StackItems(Step& s) {
  const TensorType& all = s.node().types[0];
  const Datum list = FilledList(s, Kind::kList, {all.dtype, all.shape.Row()});
  const auto count = s.Attr<int64_t>("num_elements");
  s.Require(count == -1 || count == list.length);
  s.Return(list.parts[0]);
}

void GatherItems(Step& s) {
  const TensorType& all = s.node().types[0];
  const Datum list = FilledList(s, Kind::kList, {all.dtype, all.shape.Row()});
  s.Require(s.In(1).rank() == 1);
  s.Return(TakeAlong(list.parts[0], 0, s.Checked(s.In(1), list.length)));
}

void PushBack(Step& s) {
  Datum list = FilledList(s, Kind::kStack, ItemType(s, 1));
  s.Require(!list.is_sealed, "the length of its list is not bounded");
  const Array count = list.parts[1];
  list.parts[0] = PutAt(Opcode::kScatter, std::move(list.parts[0]),
                        s.Checked(count, list.length), s.In(1));
  list.parts[1] = count + 1;
  s.Return(std::move(list));
}

void PopBack(Step& s) {
  Datum list = FilledList(s, Kind::kStack, s.node().types[1]);
  list.parts[1] = s.Checked(list.parts[1] - 1, list.length);
  const Array item = TakeAlong(list.parts[0], 0, list.parts[1]);
  s.Return(std::move(list));
  s.Return(item);
}

void OptionalFromValue(Step& s) {
  Datum optional{Kind::kOptional, s.Ins(0, s.num_inputs())};
  optional.parts.insert(optional.parts.begin(),
                        s.emitter().Number(Type::kBool, 1));
  s.Return(std::move(optional));
}

void OptionalGetValue(Step& s) {
  const Datum optional = s.Take(0);
  if (!s.Require(optional.kind == Kind::kOptional && !optional.parts.empty(),
                 "its optional is empty"))
    return;
  s.FailIf(!optional.parts[0], "The given optional does not have a value.");
  for (int i = 1; i < optional.parts.size(); ++i) s.Return(optional.parts[i]);
}

}  // namespace

void FillBlank(Step& s, Datum& list, const TensorType& item) {
  if (!list.parts.empty() ||
      !s.Require(list.length > 0, "the length of a list is not bounded") ||
      !s.Require(CanCross(item), "the items of a list have no static shape"))
    return;
  Emitter& e = s.emitter();
  list.parts = {e.Number(*TypeOf(item.dtype), 0)
                    .BroadcastTo(*SizesOf(item.shape))
                    .Expand(0, list.length)};
  if (list.kind == Kind::kStack)
    list.parts.push_back(e.Number(Type::kInt32, 0));
}

void AddListRules(Rules& rules) {
  rules.Add("TensorListReserve", [](Step& s) {
    s.Return(Datum{.kind = Kind::kList, .length = s.Int(1)});
    s.Require(s.Int(1) >= 0);
  });
  rules.Add("EmptyTensorList", [](Step& s) {
    s.Return(Datum{.kind = Kind::kStack, .length = s.Int(1)});
  });
  rules.Add("TensorListFromTensor", FromTensor);
  rules.Add("TensorListGetItem", GetItem);
  rules.Add("TensorListSetItem", SetItem);
  rules.Add("TensorListStack", StackItems);
  rules.Add("TensorListGather", GatherItems);
  rules.Add("TensorListPushBack", PushBack);
  rules.Add("TensorListPopBack", PopBack);
  rules.Add("OptionalNone",
            [](Step& s) { s.Return(Datum{.kind = Kind::kOptional}); });
  rules.Add("OptionalFromValue", OptionalFromValue);
  rules.Add("OptionalGetValue", OptionalGetValue);
}

}  // namespace hoist::compiler
