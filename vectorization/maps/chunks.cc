#include "hoist/vectorization/maps/chunks.h"

#include <algorithm>
#include <vector>

#include "absl/status/status.h"
#include "hoist/graph/ir/dtype.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/conversion/xla.h"
#include "hoist/vectorization/values/lifted.h"

namespace hoist {
namespace {

// `rows` rows of `x`, which share its memory. Of a Slice, XLA knows the size
// even where it does not know `begin`.
Value RowsOf(Builder& b, Value x, Value begin, Value rows) {
  // The gradient of a Slice is a Pad.
  constexpr int kMaxRank = 6;
  if (x.rank() < 0 || x.rank() > kMaxRank)
    return b.Subvector(x, begin, b.Add(begin, rows));
  return b.Op("Slice",
              {x, b.Vector({begin, std::vector<int64_t>(x.rank() - 1, 0)}),
               b.Vector({rows, b.DimsOf(x, 1)})});
}

// The arguments for the rows from `begin` on.
Values Chunk(Builder& b, const BatchRequest& request, Values arguments,
             Value begin, Value size) {
  // XLA goes wrong on a size that it only knows a bound of.
  const Value rows = b.Select(
      IsCompiled(b), size, b.Op("Minimum", {b.Sub(arguments[0], begin), size}));
  if (!rows) return arguments;
  const Dim count = b.module().NewSymbol();
  SetElements(rows.node()->types[0], {count});
  for (int i = 0; i < request.forms.size(); ++i) {
    Value& argument = arguments[i + 1];
    if (request.forms[i] == Form::kUniform) continue;
    const Shape shape = argument.shape().Row().Batched(count);
    argument = RowsOf(b, argument, begin, rows);
    if (argument && shape.has_rank()) argument.node()->types[0].shape = shape;
  }
  arguments[0] = rows;
  return arguments;
}

// XLA gives all items of a list one shape, and would lose the rows of a shorter
// chunk. So there the size is the largest that divides the batch.
Value ChunkSize(Builder& b, Value rows, int limit) {
  const Value most = b.Op("Maximum", {b.Op("Minimum", {rows, limit}), 1});
  const Value sizes = b.Add(b.Range(0, most), 1);
  const Value divides = b.Op("Equal", {b.Op("FloorMod", {rows, sizes}), 0});
  return b.Select(IsCompiled(b), b.Op("Max", {b.Select(divides, sizes, 1), 0}),
                  limit);
}

}  // namespace

Values RunInChunks(Builder& b, const BatchedFunction& body,
                   const Values& arguments, std::vector<Node*>& controls,
                   BodyBuilder run) {
  const std::vector<DType> dtypes = DTypesOf(body.graph.results);
  if (std::ranges::any_of(dtypes, IsHandle))
    b.Fail(
        absl::UnimplementedError("its results are handles, which cannot be "
                                 "joined from the chunks of --max_batch"));
  const Value size = ChunkSize(b, arguments[0], body.request.chunk_rows);
  const Value chunks = b.Add(
      b.Op("FloorDiv", {b.Op("Maximum", {b.Sub(arguments[0], 1), 0}), size}),
      1);

  // The chunk, how many are left, a list for each result, the size of a chunk,
  // and the arguments. Counting down keeps this loop from being taken for a
  // map, and hoisted.
  Values initial = {b.Constant(0), chunks};
  for (const DType dtype : dtypes)
    initial.push_back(
        b.Op("TensorListReserve", {-1, chunks}, {{"element_dtype", dtype}}));
  const auto size_at = std::ssize(initial);
  initial.push_back(size);
  initial.insert(initial.end(), arguments.begin(), arguments.end());
  std::vector<TensorType> types = TypesOf(initial);
  types[0].elements = types[1].elements = nullptr;
  for (int i = 2; i < size_at; ++i) types[i].handle = nullptr;

  Values joined(dtypes.size());
  std::vector<Shape> shapes;
  const Values last = BuildWhile(
      b, body.graph.name + "_chunks", initial, types,
      [](Builder& inner, const Values& carries) {
        return inner.Op("Greater", {carries[1], 0});
      },
      [&](Builder& inner, Values carries) {
        const Values results = run(
            inner,
            Chunk(inner, body.request,
                  Values(carries.begin() + size_at + 1, carries.end()),
                  inner.Mul(carries[0], carries[size_at]), carries[size_at]));
        shapes = ShapesOf(results);
        for (int i = 0; i < results.size(); ++i)
          carries[2 + i] = inner.Op("TensorListSetItem",
                                    {carries[2 + i], carries[0], results[i]});
        carries[0] = inner.Add(carries[0], 1);
        carries[1] = inner.Sub(carries[1], 1);
        return carries;
      });
  if (last.empty()) return joined;
  // Chunks that overlapped in time would undo the bound.
  last[0].node()->attrs.Set("parallel_iterations", 1);
  controls.push_back(last[0].node());

  for (int i = 0; i < joined.size(); ++i) {
    joined[i] = b.Op(
        "TensorListConcatV2",
        {last[2 + i], -1, b.Constant(std::vector<int64_t>(), DType::kInt64)},
        {{"element_dtype", dtypes[i]}});
    if (joined[i])
      joined[i].node()->types[0].shape =
          Merge(WithoutSymbols({.shape = shapes[i]})
                    .shape.Row()
                    .Batched(RowCount(arguments[0])),
                joined[i].shape());
  }
  return joined;
}

}  // namespace hoist
