#include "hoist/vectorization/conversion/row_loop.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/conversion/xla.h"

namespace hoist {

namespace {

// Its value starts with a version. One that is not known counts as none.
constexpr std::string_view kPurposeAttr = "_hoist_loop";
constexpr const char* kPurposes[] = {"", "1:leftover", "1:for_xla", "1:retries",
                                     "1:fallback"};

// The carries are the row, the number of rows, a list for each result, and the
// arguments.
constexpr int kFirstList = 2;

Values Step(Builder& b, const Graph& body, int sliced,
            const std::vector<Shape>& shapes, Values carries) {
  const Value row = carries[0];
  Values arguments(carries.begin() + kFirstList + std::ssize(body.results),
                   carries.end());
  for (int i = 0; i < sliced; ++i) {
    const Value parameter = body.parameters[i];
    arguments[i] = b.Op("TensorListGetItem",
                        {arguments[i], row, ElementShape(b, parameter.shape())},
                        {{"element_dtype", parameter.dtype()}});
  }
  const Inlined inlined = Inline(b, body, arguments);
  for (Node* node : inlined.control_outputs)
    b.graph().control_outputs.push_back({"", node});
  for (int i = 0; i < body.results.size(); ++i) {
    Value& list = carries[kFirstList + i];
    list = b.Op("TensorListSetItem",
                {list, row, ExactForXla(b, inlined.results[i], shapes[i])});
  }
  carries[0] = b.Add(row, 1);
  return carries;
}

}  // namespace

Value ElementShape(Builder& b, const Shape& shape) {
  std::vector<int64_t> sizes(shape.dims().size());
  std::ranges::transform(shape.dims(), sizes.begin(), &Dim::value);
  return shape.has_rank() ? b.Constant(sizes) : b.Constant(-1);
}

// It has the form that tf.map_fn gives, whose gradient is known to be fast.
std::pair<Node*, Values> BuildRowLoop(Builder& b, Value rows, const Graph& body,
                                      const Values& arguments, int sliced,
                                      const std::vector<Shape>& shapes) {
  const int results = static_cast<int>(shapes.size());
  Values initial = {b.Constant(0), rows};
  for (int i = 0; i < results; ++i) {
    initial.push_back(b.Op("TensorListReserve",
                           {ElementShape(b, shapes[i]), rows},
                           {{"element_dtype", body.results[i].dtype()}}));
  }
  for (int i = 0; i < arguments.size(); ++i) {
    initial.push_back(
        i >= sliced ? arguments[i]
                    : b.Op("TensorListFromTensor",
                           {arguments[i],
                            ElementShape(b, body.parameters[i].shape())}));
  }
  std::vector<TensorType> types = TypesOf(initial);
  types[0].elements = nullptr;
  for (int i = 0; i < results; ++i) types[kFirstList + i].handle = nullptr;
  const Values last = BuildWhile(
      b, body.name, initial, types,
      [](Builder& inner, const Values& carries) {
        return inner.Op("Less", {carries[0], carries[1]});
      },
      [&](Builder& inner, const Values& carries) {
        return Step(inner, body, sliced, shapes, carries);
      });
  if (last.empty()) return {};
  Values stacked(results);
  for (int i = 0; i < results; ++i) {
    stacked[i] = b.Op("TensorListStack",
                      {last[kFirstList + i], ElementShape(b, shapes[i])},
                      {{"element_dtype", body.results[i].dtype()}});
  }
  return {last[0].node(), stacked};
}

Values RedoByRow(Builder& b, Value is_needed, const Values& results,
                 const Values& arguments, BodyBuilder for_row) {
  Values all = results;
  all.insert(all.end(), arguments.begin(), arguments.end());
  for (Value& value : all) {
    if (IsInexact(value.dtype())) value = b.Op("StopGradient", {value});
  }
  const auto count = std::ssize(results);
  const auto redo = [&](Builder& outer, const Values& values) {
    Graph body(outer.graph().name + "_row");
    for (const Value value : values)
      body.AddParameter("", {value.dtype(), value.shape().Row()});
    Builder inner(b.module(), body, b.scope());
    body.results = for_row(
        inner, {body.parameters.begin() + count, body.parameters.end()});
    for (int i = 0; i < body.results.size(); ++i) {
      Value& result = body.results[i];
      const Value model = body.parameters[i];
      if (model.rank() == 0) continue;
      const Value missing =
          inner.Sub(inner.ShapeOf(model), inner.ShapeOf(result));
      result = inner.Op(
          "Pad", {result, inner.Op("Pack", {inner.Mul(missing, 0), missing},
                                   {{"axis", 1}})});
    }
    if (!inner.status().ok()) return Values{outer.Fail(inner.status())};
    auto [loop, stacked] = BuildRowLoop(
        outer, outer.DimOf(values[0], 0), body, values,
        static_cast<int>(values.size()),
        ShapesOf(absl::MakeConstSpan(body.parameters).first(count)));
    if (loop != nullptr) SetPurpose(*loop, LoopPurpose::kFallback);
    return stacked;
  };
  Values redone =
      BuildIf(b, b.graph().name + "_redo", is_needed, all, redo,
              [&](Builder&, const Values& values) {
                return Values(values.begin(), values.begin() + count);
              });
  redone.resize(count);
  for (int i = 0; i < count; ++i) {
    if (redone[i]) redone[i].node()->types[i].shape = results[i].shape();
  }
  return redone;
}

LoopPurpose PurposeOf(const Node& loop) {
  const auto* const known =
      std::ranges::find(kPurposes, loop.attrs.Get<std::string>(kPurposeAttr));
  return known == std::end(kPurposes)
             ? LoopPurpose::kNone
             : static_cast<LoopPurpose>(known - std::begin(kPurposes));
}

void SetPurpose(Node& loop, LoopPurpose purpose) {
  if (purpose != LoopPurpose::kNone)
    loop.attrs.Set(kPurposeAttr, kPurposes[static_cast<int>(purpose)]);
}

}  // namespace hoist
