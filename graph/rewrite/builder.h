#ifndef HOIST_GRAPH_REWRITE_BUILDER_H_
#define HOIST_GRAPH_REWRITE_BUILDER_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "hoist/graph/ir/attr.h"
#include "hoist/graph/ir/value.h"

namespace hoist {

class Graph;
class Module;

// An input of an op: a value, or a literal number or vector of integers. A
// literal takes the dtype that the op needs; if that is open, int32 or float.
class Operand {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(Value value) : content_(value) {}
  Operand(std::integral auto number) : content_(static_cast<int64_t>(number)) {}
  Operand(double number) : content_(number) {}
  Operand(std::vector<int64_t> numbers) : content_(std::move(numbers)) {}
  Operand(std::initializer_list<int64_t> numbers)
      : content_(std::vector<int64_t>(numbers)) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Builder;

  std::variant<Value, int64_t, double, std::vector<int64_t>> content_;
};

class Operands : public std::vector<Operand> {
 public:
  using std::vector<Operand>::vector;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Operands(const std::vector<Value>& values)
      : std::vector<Operand>(values.begin(), values.end()) {}
};

// Adds nodes to a graph, and infers their types as it goes.
//
// The builder keeps its first error and from then on returns null values, so
// that code which uses it can check once, at the end:
//
//   Value rows = b.DimOf(x, 0);
//   Value flat = b.Reshape(x, b.Vector({rows, -1}));
//   Value half = b.Op("Mul", {flat, 0.5});
//   return b.status();
//
// Integer arithmetic whose result is known becomes a constant, so the same code
// serves static and dynamic shapes.
class Builder {
 public:
  // New nodes are named `scope/<op>`.
  Builder(Module& module, Graph& graph, std::string scope = "")
      : module_(module), graph_(graph), scope_(std::move(scope)) {}

  // Adds a node, and returns its first output; Value::output() gives the
  // others. Attrs that the inputs determine, such as T and N, need not be
  // given. If the target has no kernel for the dtypes or ranks, other ops may
  // stand in; otherwise that is an error.
  Value Op(std::string_view op, const Operands& inputs, AttrMap attrs = {});

  // `operand` as a value. A literal gets `dtype`, if one is given.
  Value Constant(const Operand& operand, DType dtype = DType::kUnknown);
  Value String(std::string_view text);
  // Zeros, false or empty strings.
  Value Zeros(const Operand& shape, DType dtype);

  // Shape arithmetic, in int32. Negative positions count from the end.
  Value ShapeOf(Value x) { return Op("Shape", {x}); }
  Value RankOf(Value x) { return Op("Rank", {x}); }
  Value DimOf(Value x, int64_t axis) { return Element(ShapeOf(x), axis); }
  Value DimsOf(Value x, int64_t begin,
               std::optional<int64_t> end = std::nullopt) {
    return Subvector(ShapeOf(x), begin, end);
  }
  Value Element(Value vector, const Operand& index);
  Value Subvector(Value vector, const Operand& begin,
                  const std::optional<Operand>& end = std::nullopt);
  // Joins integer scalars and vectors into one vector, of the widest dtype.
  Value Vector(const Operands& parts);
  Value Product(Value vector);
  Value Range(const Operand& start, const Operand& limit) {
    return Op("Range", {start, limit, 1});
  }

  Value Add(const Operand& a, const Operand& b) { return Op("AddV2", {a, b}); }
  Value Sub(const Operand& a, const Operand& b) { return Op("Sub", {a, b}); }
  Value Mul(const Operand& a, const Operand& b) { return Op("Mul", {a, b}); }
  // All three broadcast.
  Value Select(Value condition, const Operand& then, const Operand& otherwise) {
    return Op("SelectV2", {condition, then, otherwise});
  }
  Value Gather(Value params, const Operand& indices, const Operand& axis = 0,
               int batch_dims = 0);

  // These return `x` itself where they would not change it.
  Value Cast(Value x, DType dtype);
  Value Reshape(Value x, const Operand& shape);
  Value BroadcastTo(Value x, const Operand& shape);
  Value Transpose(Value x, const Operand& permutation);

  Value ExpandDims(Value x, const Operand& axis) {
    return Op("ExpandDims", {x, axis});
  }
  Value Squeeze(Value x, std::vector<int64_t> axes);

  // Returns `x` once the scalar `condition` holds; the graph fails if it does
  // not.
  Value Checked(Value x, Value condition, std::string_view message);

  const absl::Status& status() const { return status_; }
  // Records `error`, unless there is one already, and returns a null value.
  Value Fail(absl::Status error);

  // For Hoist's own use.
  Module& module() const { return module_; }
  Graph& graph() const { return graph_; }
  const std::string& scope() const { return scope_; }

 private:
  absl::Status BindInputs(const Operands& inputs, Node& node);

  Module& module_;
  Graph& graph_;
  std::string scope_;
  absl::Status status_;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_BUILDER_H_
