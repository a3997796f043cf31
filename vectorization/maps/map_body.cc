#include "hoist/vectorization/maps/map_body.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/constant.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/schedule/chunks.h"

namespace hoist {

namespace {

// The map has checked that its arguments have one length. Saying so in their
// types lets later passes see which shapes are equal.
Values WithCommonRows(Builder& b, const BatchedFunction& body,
                      Values arguments) {
  const std::vector<Form>& forms = body.request.forms;
  if (!b.status().ok() || forms.size() + 1 != arguments.size())
    return arguments;
  const Dim rows = RowCount(arguments[0]);
  for (int i = 0; i < forms.size() && rows.is_symbol(); ++i) {
    Value& argument = arguments[i + 1];
    const Dim own = argument.shape().dim(0);
    if (forms[i] != Form::kBatched || IsHandle(argument.dtype()) ||
        !own.is_symbol() || own == rows)
      continue;
    argument = AddIdentity(
        b.module(), b.graph(),
        absl::StrCat(b.scope().empty() ? "hoist" : b.scope(), "/rows"),
        argument);
    argument.node()->types[0].shape = argument.shape().Row().Batched(rows);
  }
  return arguments;
}

Values InlineOnce(Builder& b, const BatchedFunction& body,
                  const Values& arguments, const std::vector<Shape>& shapes,
                  std::vector<Node*>& controls) {
  Inlined inlined = Inline(b, body.graph, WithCommonRows(b, body, arguments));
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

// What a map returns when `rows` is 0. `run_time_shape` may be null.
Value EmptyResult(Builder& b, Value rows, DType dtype, const Shape& shape,
                  Value run_time_shape) {
  std::vector<int64_t> sizes;
  for (const Dim size : shape.dims())
    sizes.push_back(std::max<int64_t>(size.value(), 0));
  const Value dims =
      b.Vector({rows, run_time_shape ? b.Op("Maximum", {run_time_shape, 0})
                                     : b.Constant(sizes)});
  if (IsInexact(dtype) || IsInteger(dtype) || dtype == DType::kBool)
    return b.Zeros(dims, dtype);
  return b.Reshape(
      b.Op("Const", {},
           {{"dtype", dtype},
            {"value", IntegerTensor(dtype, Shape::Vector(0), {})}}),
      dims);
}

}  // namespace

Values InlineMapBody(Builder& b, const BatchedFunction& body,
                     const Values& arguments, const std::vector<Shape>& shapes,
                     std::vector<Node*>& controls) {
  if (body.request.chunk_rows == 0)
    return InlineOnce(b, body, arguments, shapes, controls);
  return RunInChunks(b, body, {b.Constant(body.request.chunk_rows)}, arguments,
                     controls, [&](Builder& inner, const Values& chunk) {
                       std::vector<Node*> inner_controls;
                       Values results = InlineOnce(inner, body, chunk, shapes,
                                                   inner_controls);
                       for (Node* node : inner_controls)
                         inner.graph().control_outputs.push_back({"", node});
                       return results;
                     });
}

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
                              std::vector<Node*>& controls,
                              const std::vector<Value>& run_time_shapes) {
  arguments.insert(arguments.begin(), rows);
  const int count = static_cast<int>(arguments.size());
  Values all = arguments;
  std::ranges::copy_if(run_time_shapes, std::back_inserter(all),
                       [](Value shape) { return shape != Value(); });
  // With a shape that it does not know, the map fails on an empty batch too.
  const bool may_succeed = shapes.empty() || all.size() > count ||
                           std::ranges::any_of(shapes, &Shape::IsFullyKnown);
  const Target& target = b.module().target();
  const bool needs_rows = body.risks.without_rows ||
                          (body.request.chunk_rows > 0 && target.is_exporter());
  if (!needs_rows || RowCount(rows).value() > 0 || !may_succeed)
    return InlineMapBody(b, body, arguments, shapes, controls);

  // An If needs an output, so without results it returns the number of rows.
  const auto some_rows = [&](Builder& inner, const Values& values) {
    std::vector<Node*> inner_controls;
    Values results = InlineMapBody(
        inner, body, Values(values.begin(), values.begin() + count), shapes,
        inner_controls);
    for (Node* node : inner_controls)
      inner.graph().control_outputs.push_back({"", node});
    if (shapes.empty()) results.push_back(values[0]);
    return results;
  };
  const auto no_rows = [&](Builder& inner, const Values& values) {
    Values empty = shapes.empty() ? Values{values[0]} : Values();
    for (int i = 0, next_shape = count; i < shapes.size(); ++i) {
      const bool is_given = i < run_time_shapes.size() && run_time_shapes[i];
      empty.push_back(EmptyResult(inner, values[0],
                                  body.graph.results[i].dtype(), shapes[i],
                                  is_given ? values[next_shape++] : Value()));
    }
    return empty;
  };
  // TensorFlow Lite lowers lists in the order of the functions' names, and
  // needs a branch to come before the loops in it.
  const std::string name = body.graph.name + "_any_rows";
  // XLA compiles both branches of an If, and goes wrong if their shapes differ.
  // Of a Case it compiles only the one that is taken.
  const Value has_rows = b.Op("Greater", {rows, 0});
  Values results =
      std::ranges::all_of(shapes, &Shape::IsFullyKnown) &&
              target.compiled != Target::Compiled::kAlways
          ? BuildIf(b, name, has_rows, all, some_rows, no_rows)
          : BuildCase(b, name, b.Cast(has_rows, DType::kInt32), all, 2,
                      [&](int branch, Builder& inner, const Values& values) {
                        return branch == 0 ? no_rows(inner, values)
                                           : some_rows(inner, values);
                      });
  if (shapes.empty() && !results.empty()) controls.push_back(results[0].node());
  results.resize(shapes.size());
  return results;
}

}  // namespace hoist
