// Constants, and ops that pass their inputs on.

#include <cstdint>
#include <optional>
#include <string>

#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/ir/constant.h"

namespace hoist::compiler {
namespace {

void Const(Step& s) {
  const AttrValue* value = s.node().attrs.Find("value");
  if (!s.Require(value != nullptr)) return;
  if (std::optional<std::string> text = SingleString(*value))
    return s.Return(Datum{.kind = Datum::Kind::kText, .text = *text});
  const Type type = s.TypeAttr("dtype");
  const TensorType tensor = TypeOfTensor(*value);
  const std::optional<Sizes> shape = SizesOf(tensor.shape);
  if (!s.Require(shape && TypeOf(tensor.dtype) == type &&
                     s.compilation().module.costs().StoresInProgram(tensor),
                 "it is empty or large"))
    return;
  s.Return(
      s.emitter().Constant(type, *shape, PackedElements(*value).value_or("")));
}

void PassOn(Step& s) {
  for (int i = 0; i < s.num_inputs(); ++i) s.Return(s.Take(i));
}

void EnsureShape(Step& s) {
  const Sizes shape = s.In(0).shape;
  s.Require(s.Attr<Shape>("shape").IsCompatibleWith(
      Shape(Dims(shape.begin(), shape.end()))));
  s.Return(s.In(0));
}

Rule FillLike(double number) {
  return [number](Step& s) {
    s.Return(
        s.emitter().Number(s.In(0).type, number).BroadcastTo(s.In(0).shape));
  };
}

void Fill(Step& s) {
  s.Require(s.In(1).rank() == 0);
  s.Return(s.In(1).BroadcastTo(s.Ints(0)));
}

// Those that are too long for inference to know.
void Range(Step& s) {
  const std::optional<Sizes> shape = SizesOf(s.node().types[0].shape);
  const Array start = s.In(0);
  if (!s.Require(shape && shape->size() == 1 && start.number &&
                     s.In(1).number && s.In(2).number && !start.is_float(),
                 "it is of floats, or no constant"))
    return;
  s.Return(Cast(s.emitter().Iota(shape->front()), start.type) * s.In(2) +
           start);
}

}  // namespace

void AddSourceRules(Rules& rules) {
  rules.Add("Const", Const);
  rules.Add({"Identity", "IdentityN", "NoOp", "PreventGradient", "Snapshot",
             "StopGradient"},
            PassOn);
  rules.Add("ReadVariableOp", [](Step& s) { s.Return(s.Read(0)); });
  rules.Add("EnsureShape", EnsureShape);
  rules.Add("ZerosLike", FillLike(0));
  rules.Add("OnesLike", FillLike(1));
  rules.Add("Fill", Fill);
  rules.Add("Range", Range);
}

}  // namespace hoist::compiler
