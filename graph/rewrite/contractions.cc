#include "hoist/graph/rewrite/contractions.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/graph/ops/einsum.h"

namespace hoist {
namespace {

// A tensor with a label for each axis.
struct Labelled {
  bool Has(char label) const { return labels.find(label) != std::string::npos; }

  Value value;
  std::string labels;
};

// The axes of an ellipsis get digits, which count down to its end.
std::optional<std::string> LabelsOf(std::string term, int rank) {
  constexpr std::string_view kDigits = "9876543210";
  if (const size_t at = term.find("..."); at != std::string::npos) {
    const int64_t axes = rank - (std::ssize(term) - 3);
    if (axes < 0 || axes > std::ssize(kDigits)) return std::nullopt;
    term.replace(at, 3, kDigits.substr(kDigits.size() - axes));
  }
  const bool repeats = std::ranges::any_of(
      term, [&](char label) { return std::ranges::count(term, label) > 1; });
  if (repeats || std::ssize(term) != rank) return std::nullopt;
  return term;
}

// Puts the axes in the order of `wanted`, and sums over the others.
Value Arranged(Builder& b, Labelled x, std::string_view wanted) {
  std::vector<int64_t> summed;
  std::string kept;
  for (int axis = 0; axis < x.labels.size(); ++axis) {
    if (wanted.find(x.labels[axis]) == std::string::npos) {
      summed.push_back(axis);
    } else {
      kept += x.labels[axis];
    }
  }
  if (!summed.empty()) x.value = b.Op("Sum", {x.value, summed});
  std::vector<int64_t> order;
  for (const char label : wanted)
    order.push_back(static_cast<int64_t>(kept.find(label)));
  return b.Transpose(x.value, order);
}

Labelled Multiply(Builder& b, const Labelled& x, const Labelled& y,
                  const Labelled& result) {
  std::string stack;
  std::string inner;
  std::string left;
  std::string right;
  for (const char label : x.labels) {
    if (y.Has(label)) (result.Has(label) ? stack : inner) += label;
    if (!y.Has(label) && result.Has(label)) left += label;
  }
  for (const char label : y.labels) {
    if (!x.Has(label) && result.Has(label)) right += label;
  }
  const auto depth = std::ssize(stack);
  const auto as_matrices = [&](Value z, int64_t first_column) {
    return b.Reshape(z, b.Vector({b.DimsOf(z, 0, depth),
                                  b.Product(b.DimsOf(z, depth, first_column)),
                                  b.Product(b.DimsOf(z, first_column))}));
  };
  const Value rows = Arranged(b, x, stack + left + inner);
  const Value columns = Arranged(b, y, stack + inner + right);
  const int64_t end_of_left = depth + std::ssize(left);
  const int64_t start_of_right = depth + std::ssize(inner);
  const Value product = b.Op(
      depth == 0 ? "MatMul" : "BatchMatMulV2",
      {as_matrices(rows, end_of_left), as_matrices(columns, start_of_right)});
  return {b.Reshape(product, b.Vector({b.DimsOf(product, 0, depth),
                                       b.DimsOf(rows, depth, end_of_left),
                                       b.DimsOf(columns, start_of_right)})),
          stack + left + right};
}

}  // namespace

Value SpellOutEinsum(Builder& b, const Node& einsum) {
  const std::optional<Equation> equation = Equation::Of(einsum);
  if (!equation || einsum.num_inputs() > 2) return {};
  std::vector<Labelled> inputs;
  for (const Value input : einsum.inputs) {
    const auto labels = LabelsOf(equation->inputs[inputs.size()], input.rank());
    if (!labels) return {};
    inputs.push_back({input, *labels});
  }
  const auto result = LabelsOf(equation->result, einsum.types[0].shape.rank());
  if (!result || !std::ranges::all_of(*result, [&](char label) {
        return inputs[0].Has(label) || inputs.back().Has(label);
      }))
    return {};
  return Arranged(b,
                  inputs.size() == 1
                      ? inputs[0]
                      : Multiply(b, inputs[0], inputs[1], {.labels = *result}),
                  *result);
}

}  // namespace hoist
