#include "hoist/vectorization/map_body.h"

#include <algorithm>
#include <vector>

#include "hoist/graph/constant.h"
#include "hoist/graph/function_builder.h"

namespace hoist {
namespace {

Values InlineAndCheckShapes(Builder& b, const BatchedFunction& body,
                            const Values& arguments,
                            const std::vector<Shape>& shapes,
                            std::vector<Node*>& controls) {
  Inlined inlined = Inline(b, body.graph, arguments);
  for (int i = 0; i < shapes.size(); ++i) {
    const Shape declared = shapes[i].Batched(Dim());
    Value& result = inlined.results[i];
    if (!result.shape().Refines(declared))
      result = b.Op("EnsureShape", {result}, {{"shape", declared}});
  }
  controls.insert(controls.end(), inlined.control_outputs.begin(),
                  inlined.control_outputs.end());
  return inlined.results;
}

}  // namespace

Value CommonLength(Builder& b, const std::vector<Value>& lengths,
                   std::vector<Node*>& controls) {
  const auto known = std::ranges::find_if(
      lengths, [](Value length) { return RowCount(length).known(); });
  const Value common = known != lengths.end() ? *known : lengths[0];
  Value agree;
  for (const Value length : lengths) {
    if (length == common || RowCount(length).SameAs(RowCount(common))) continue;
    const Value same = b.Op("Equal", {length, common});
    agree = agree ? b.Op("LogicalAnd", {agree, same}) : same;
  }
  if (agree)
    controls.push_back(
        b.Op("Assert",
             {agree,
              b.String(
                  "The arguments of a map differ in their first dimension.")})
            .node());
  return common;
}

std::vector<Value> RunMapBody(Builder& b, const BatchedFunction& body,
                              Value rows, std::vector<Value> arguments,
                              const std::vector<Shape>& shapes,
                              std::vector<Node*>& controls) {
  arguments.insert(arguments.begin(), rows);
  // With a shape that it does not know, the map fails on an empty batch too.
  if (!body.risks.without_rows || RowCount(rows).value() > 0 ||
      std::ranges::none_of(shapes, &Shape::IsFullyKnown)) {
    return InlineAndCheckShapes(b, body, arguments, shapes, controls);
  }
  const auto some_rows = [&](Builder& inner, const Values& values) {
    std::vector<Node*> inner_controls;
    const Values results =
        InlineAndCheckShapes(inner, body, values, shapes, inner_controls);
    for (Node* node : inner_controls)
      inner.graph().control_outputs.push_back({"", node});
    return results;
  };
  const auto no_rows = [&](Builder& inner, const Values&) {
    Values empty;
    for (int i = 0; i < shapes.size(); ++i) {
      const DType dtype = body.graph.results[i].dtype();
      Dims dims = {0};
      for (const Dim size : shapes[i].dims())
        dims.push_back(size.known() ? size : 0);
      empty.push_back(
          inner.Op("Const", {},
                   {{"dtype", dtype},
                    {"value", IntegerTensor(dtype, Shape(dims), {})}}));
    }
    return empty;
  };
  return BuildIf(b, body.graph.name, b.Op("Greater", {rows, 0}), arguments,
                 some_rows, no_rows);
}

}  // namespace hoist
