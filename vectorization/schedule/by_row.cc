#include "hoist/vectorization/schedule/by_row.h"

#include <algorithm>
#include <vector>

#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/values/joined.h"

namespace hoist {
namespace {

// The gradient of each row's slice would be as large as the whole tensor, so
// the rows of a ragged one enter the loop as variants. Returns those, and puts
// their parameters in front.
Values WrapRaggedRows(Builder& b, Graph& body, const Values& arguments) {
  Values wrapped;
  const auto argument = [&](Value inside) {
    const int position = ParameterOf(inside);
    return position >= 0 && position < arguments.size() ? arguments[position]
                                                        : Value();
  };
  for (int id = 0, size = body.size(); id < size; ++id) {
    Node& slice = *body.nodes()[id];
    if (!IsRowOfRagged(slice)) continue;
    UnmarkRowOfRagged(slice);
    if (!IsInexact(slice.types[0].dtype)) continue;
    const auto bound = [&](int input) {
      const Node& pack = *slice.inputs[input].node();
      return pack.Is("Pack") ? argument(pack.inputs[0]) : Value();
    };
    const Value table = argument(slice.inputs[0]);
    if (!table || bound(1).rank() != 1 || bound(2).rank() != 1) continue;
    wrapped.push_back(
        WrapRows(b, ItemsOfRagged(b, table, bound(1), bound(2)), bound(2)));
    Builder inner(b.module(), body, slice.name);
    const Value row =
        Unwrap(inner, body.AddParameter("", {DType::kVariant, Shape::Scalar()}),
               slice.types[0]);
    if (!row) return {b.Fail(inner.status())};
    Forward(b.module(), slice, {row}, {});
  }
  std::ranges::rotate(body.parameters,
                      body.parameters.end() - std::ssize(wrapped));
  return wrapped;
}

}  // namespace

Values RunByRow(Builder& b, const Graph& function,
                const BatchedFunction& version, const Values& arguments) {
  const BatchRequest& request = version.request;
  absl::StatusOr<Graph> body =
      Specialize(b.module(), function, TypesOf(function.parameters));
  if (!body.ok()) return {b.Fail(body.status())};
  const Values given(arguments.begin() + 1, arguments.end());
  Values all = WrapRaggedRows(b, *body, given);
  const auto sliced =
      std::ssize(all) + std::ranges::count(request.forms, Form::kBatched);
  all.insert(all.end(), given.begin(), given.end());
  auto [loop, results] =
      BuildRowLoop(b, arguments[0], *body, all, static_cast<int>(sliced),
                   *request.map_shapes);
  if (loop == nullptr) return {};
  SetPurpose(*loop, LoopPurpose::kFallback);
  for (int i = 0; i < results.size(); ++i) {
    if (version.result_forms[i] == Form::kJoined)
      results[i] = UnwrapRows(b, results[i],
                              WrappedBy(version.source.results[i]).type());
  }
  return results;
}

}  // namespace hoist
