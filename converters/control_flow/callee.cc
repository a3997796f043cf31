#include "hoist/converters/control_flow/callee.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {

absl::StatusOr<std::vector<FunctionRef>> NamedFunctions(Lifting& c) {
  const NodeKind kind = KindOf(c.node());
  const int needed = kind == NodeKind::kIf || kind == NodeKind::kWhile ? 2 : 1;
  std::vector<FunctionRef> functions = CalleesOf(c.node());
  if (functions.size() < needed)
    return c.Decline("the name of a function that it runs is missing");
  return functions;
}

absl::StatusOr<Callees> BatchCallees(Lifting& c, const BatchRequest& request) {
  HOIST_ASSIGN_OR_RETURN(const auto functions, NamedFunctions(c));
  Callees callees;
  for (const FunctionRef& function : functions) {
    HOIST_ASSIGN_OR_RETURN(callees.emplace_back(),
                           c.BatchFunction(function, request));
    const bool is_condition =
        KindOf(c.node()) == NodeKind::kWhile && callees.size() == 1;
    if (callees.back()->result_forms.size() !=
        (is_condition ? 1 : c.num_outputs())) {
      return c.Decline(absl::StrCat("'", function.name,
                                    "' returns the wrong number of results"));
    }
  }
  return callees;
}

absl::Status UseCallees(Lifting& c, const Callees& callees) {
  const auto looping =
      std::ranges::find_if(callees, &BatchedFunction::has_loop);
  // Moving a leftover loop inside of another would only swap the two, and the
  // next step could swap them back.
  const Node& node = c.node();
  if (looping != callees.end() &&
      ((IsLeftover(node) && KindOf(node) == NodeKind::kWhile) ||
       std::ranges::none_of(callees, &BatchedFunction::batched_work))) {
    const LeftoverNode& cause = (*looping)->causes.front();
    c.Fail(StaysForOthers(absl::StrCat("it runs '", cause.name, "' (", cause.op,
                                       "), which must stay"),
                          (*looping)->causes));
    return c.status();
  }
  c.Runs(callees);
  return absl::OkStatus();
}

bool Forwards(const BatchedFunction& function, int parameter, int result) {
  return SkipIdentities(function.source.results[result]) ==
         function.source.parameters[parameter];
}

bool DiffersByRow(const TensorType& type, Form form) {
  return form != Form::kUniform && type.shape.rank() <= 0;
}

Value Truth(Builder& b, const Lifted& condition, const TensorType& type) {
  if (condition.Is<Boxed>())
    return b.Fail(absl::UnimplementedError(
        "the size of its condition differs between rows"));
  const Value x = condition.value();
  const bool is_bool_scalar =
      type.dtype == DType::kBool && type.shape.rank() == 0;
  if (is_bool_scalar) return x;
  if (condition.Is<Uniform>()) return b.Op("ToBool", {x});

  const Value size = b.Product(b.DimsOf(x, 1));
  const Value has_elements = b.Op("Greater", {size, 0});
  if (type.shape.rank() > 0) return has_elements;
  const Value nonzero =
      type.dtype == DType::kBool
          ? x
          : b.Op("NotEqual", {x, b.Zeros(std::vector<int64_t>(), type.dtype)});
  if (type.shape.rank() == 0) return nonzero;
  const Value as_scalar =
      b.Op("Any", {b.Reshape(nonzero, b.Vector({b.DimOf(x, 0), size})), 1});
  return b.Select(b.Op("Equal", {b.RankOf(x), 1}), as_scalar, has_elements);
}

SizeTable SizesOf(absl::Span<const TensorType> types,
                  absl::Span<const Lifted> values) {
  SizeTable sizes;
  for (int i = 0; i < values.size(); ++i) sizes.Add(types[i], values[i]);
  return sizes;
}

bool HasOneShape(const SizeTable& sizes, const TensorType& type) {
  const TensorType& content = ContentOf(type);
  const HandleType* list = ListOf(content);
  const TensorType& item = list != nullptr ? ContentOf(list->item) : content;
  return !IsHandle(item.dtype) && sizes.Has(item.shape);
}

bool CanBeBoxed(const SizeTable& sizes, const TensorType& type) {
  return Padded::CanCrossLoop(type) && !sizes.Has(type.shape);
}

}  // namespace hoist
