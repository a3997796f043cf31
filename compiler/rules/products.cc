// Products of vectors and matrices.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "hoist/compiler/rules/rules.h"

namespace hoist::compiler {
namespace {

Array Contract(Step& s, const Array& a, const Array& b) {
  const Array terms = a.BroadcastTo(BroadcastShape({a, b}));
  s.Require(s.compilation().module.costs().CompilesProduct(terms.cells()),
            "TensorFlow's own kernel is faster for a product of that size");
  return Dot(a, b);
}

Rule Multiplying(const char* turns_a, const char* turns_b) {
  return [=](Step& s) {
    // Both with the contracted axis last.
    const Array a = s.Attr<bool>(turns_a) ? s.In(0).MoveAxis(-2, -1) : s.In(0);
    const Array b = s.Attr<bool>(turns_b) ? s.In(1) : s.In(1).MoveAxis(-2, -1);
    s.Require(a.rank() >= 2 && b.rank() >= 2 && a.type == b.type &&
              a.dim(-1) == b.dim(-1) &&
              (!s.node().Is("MatMul") || a.rank() + b.rank() == 4));
    s.Return(Contract(s, a.Expand(-2), b.Expand(-3)));
  };
}

// With digits for the last `count` of the axes that an ellipsis stands for.
std::string Spelled(std::string_view term, int count) {
  constexpr std::string_view kDigits = "9876543210";
  std::string labels(term);
  if (const size_t place = labels.find("..."); place != std::string::npos)
    labels.replace(place, 3, kDigits.substr(10 - std::clamp(count, 0, 10)));
  return labels;
}

// `x` with an axis for each of `all`. A label that it has twice is a diagonal.
Array Aligned(Step& s, const Array& x, const std::string& labels,
              const std::string& all) {
  Array aligned = x;
  aligned.shape.assign(all.size(), 1);
  aligned.view.strides.assign(all.size(), 0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const size_t place = all.find(labels[axis]);
    s.Require(x.dim(axis) == x.dim(labels.find(labels[axis])));
    aligned.shape[place] = x.dim(axis);
    aligned.view.strides[place] += x.stride(axis);
  }
  return aligned;
}

void Einsum(Step& s) {
  const auto equation = s.Attr<std::string>("equation");
  const std::vector<std::string> sides = absl::StrSplit(equation, "->");
  std::vector<std::string> terms = absl::StrSplit(sides[0], ',');
  if (!s.Require(sides.size() == 2 && terms.size() == s.num_inputs() &&
                 terms.size() <= 2 &&
                 std::ranges::none_of(equation, absl::ascii_isdigit)))
    return;
  int spread = 0;
  for (int i = 0; i < terms.size(); ++i) {
    const int own = s.In(i).rank() + 3 - static_cast<int>(terms[i].size());
    if (terms[i].find("...") != std::string::npos)
      spread = std::max(spread, own);
    terms[i] = Spelled(terms[i], own);
    s.Require(terms[i].size() == s.In(i).rank());
  }
  std::string all = Spelled(sides[1], spread);
  const std::string given = terms.front() + terms.back();
  const int kept = static_cast<int>(all.size());
  for (const char label : all)
    s.Require(std::ranges::count(all, label) == 1 &&
              given.find(label) != std::string::npos);
  for (const char label : given) {
    if (all.find(label) != std::string::npos) continue;
    s.Require(absl::ascii_isalpha(label));
    all += label;
  }
  if (!s.ok()) return;
  Array result = Aligned(s, s.In(0), terms[0], all);
  if (terms.size() == 2) {
    for (int axis = 0; axis < terms[0].size(); ++axis) {
      const size_t twin = terms[1].find(terms[0][axis]);
      s.Require(twin == std::string::npos ||
                absl::ascii_isdigit(terms[0][axis]) ||
                s.In(0).dim(axis) == s.In(1).dim(twin));
    }
    const Array other = Aligned(s, s.In(1), terms[1], all);
    result = all.size() > kept ? Contract(s, result, other) : result * other;
  }
  Sizes rest;
  for (int axis = kept; axis < result.rank(); ++axis) rest.push_back(axis);
  s.Return(Reduce(Opcode::kSum, result, rest));
}

void Cross(Step& s) {
  const Array a = s.In(0);
  const Array b = s.In(1);
  s.Require(a.shape == b.shape && a.dim(-1) == 3);
  const auto minor = [&](int i, int j) {
    return a.At(-1, i) * b.At(-1, j) - a.At(-1, j) * b.At(-1, i);
  };
  s.Return(Stack({minor(1, 2), minor(2, 0), minor(0, 1)}, -1));
}

}  // namespace

void AddProductRules(Rules& rules) {
  rules.Add("MatMul", Multiplying("transpose_a", "transpose_b"));
  rules.Add({"BatchMatMulV2", "BatchMatMulV3"}, Multiplying("adj_x", "adj_y"));
  rules.Add("Einsum", Einsum);
  rules.Add("Cross", Cross);
}

}  // namespace hoist::compiler
