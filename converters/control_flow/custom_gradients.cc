// The backward function of a custom gradient is batched like any other, so it
// goes on acting on each row by itself.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/control_flow/callee.h"
#include "hoist/converters/control_flow/families.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// The gradient for all rows of an input that is held as `input`.
Value GradientOf(Batch batch, const Lifted& input, const Lifted& by_row) {
  const Value rows =
      by_row.Is<Uniform>() ? batch.Tile(by_row.value()) : by_row.value();
  return input.Is<Uniform>() ? batch.builder().Op("Sum", {rows, 0}) : rows;
}

}  // namespace

absl::Status ConvertCustomGradient(Lifting& c, CustomGradient gradient) {
  const auto is_plain = [](Form form) { return form <= Form::kBatched; };
  if (!std::ranges::all_of(FormsOf(c.inputs()), is_plain) ||
      std::ranges::count(DTypesOf(c.node().inputs), DType::kVariant) > 0)
    return c.Decline("its custom gradient takes sizes that differ by row");

  std::vector<Lifted> inputs(c.inputs().begin(), c.inputs().end());
  BatchRequest request{.rows = RowCount(c.rows()), .origin = c.origin()};
  std::vector<Lifted> arguments;
  const auto pass = [&](int64_t i, const TensorType& type) {
    request.types.push_back(type);
    arguments.push_back(inputs[i]);
  };
  for (const int64_t i : gradient.incoming) {
    const TensorType& type = c.node().types[i];
    inputs[i] = Batched{c.Batched(static_cast<int>(i))};
    pass(i, {type.dtype, type.shape});
  }
  for (const int64_t i : gradient.saved) pass(i, c.node().inputs[i].type());
  request.forms = FormsOf(arguments);
  HOIST_RETURN_IF_ERROR(c.status());

  HOIST_ASSIGN_OR_RETURN(const BatchedFunction* backward,
                         c.BatchFunction(gradient.backward, request));
  if (EffectsOf(c.module(), backward->source).writes)
    return c.Decline("its custom gradient has side effects");
  if (backward->result_forms.size() != gradient.outgoing.size() ||
      !std::ranges::all_of(backward->result_forms, is_plain))
    return c.Decline("its custom gradient gives sizes that differ by row");
  // One that uses itself is followed only so far. The loop at the end of that
  // is for higher derivatives, and no news.
  if (std::ranges::any_of(backward->source.nodes(), [](const Node* node) {
        return HasGradientOverride(*node);
      })) {
    c.risks() = backward->risks;
  } else {
    HOIST_RETURN_IF_ERROR(UseCallees(c, {backward}));
  }
  // It may make something of an idle row's gradient of zero.
  c.risks().with_idle_rows = c.risks().with_only_idle_rows = true;

  Values parameters = Flatten(arguments);
  parameters.push_back(c.rows());
  gradient.backward = BuildFunction(
      c, backward->graph.name, TypesOf(parameters),
      [&](Builder& b, const Values& values) {
        const Value rows = values.back();
        const std::vector<Lifted> by_row = InlineBatched(
            b, *backward, rows, {}, ValueReader(values).Next(request.forms));
        Values results;
        for (int i = 0; i < by_row.size(); ++i) {
          results.push_back(GradientOf(Batch(b, rows, c.sizes()),
                                       inputs[gradient.outgoing[i]],
                                       by_row[i]));
        }
        return results;
      });
  gradient.saved.push_back(c.num_inputs());
  AttrMap attrs = gradient.ToAttrs();
  attrs.Set("_gradient_op_type",
            c.attrs().Get<std::string>("_gradient_op_type"));
  Values all = Flatten(inputs);
  all.push_back(c.rows());
  const Value batched = c.Op("IdentityN", all, attrs);
  HOIST_RETURN_IF_ERROR(c.status());
  for (int i = 0; i < inputs.size(); ++i)
    inputs[i] = inputs[i].WithValue(batched.output(i));
  return c.ReturnLifted(inputs);
}

}  // namespace hoist
