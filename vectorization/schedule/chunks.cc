#include "hoist/vectorization/schedule/chunks.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/ir/dtype.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/conversion/xla.h"
#include "hoist/vectorization/values/lifted.h"
#include "hoist/vectorization/values/rows.h"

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

// The gradient of each chunk's slice would be as large as the whole argument,
// so one that has a gradient is split into a list.
bool IsSplit(const Builder& b, const BatchRequest& request, int argument) {
  return request.forms[argument] != Form::kUniform &&
         IsInexact(request.types[argument].dtype) &&
         request.origin == LoopKind::kWhile && request.chunk_rows == 0 &&
         !b.module().target().has_row_programs &&
         !b.module().target().is_exporter();
}

// `cuts` is the size of a chunk, or else where each starts and the last ends.
Values SplitArguments(Builder& b, const BatchRequest& request, Values arguments,
                      Value chunks, Value cuts) {
  const Value splits =
      cuts.rank() == 1
          ? cuts
          : b.Op("Minimum",
                 {b.Mul(b.Range(0, b.Add(chunks, 1)), cuts), arguments[0]});
  const Value lengths = b.Cast(Differences(b, splits), DType::kInt64);
  for (int i = 0; i < request.forms.size(); ++i) {
    Value& x = arguments[i + 1];
    if (IsSplit(b, request, i))
      x = b.Op("TensorListSplit", {x, b.Vector({-1, b.DimsOf(x, 1)}), lengths});
  }
  return arguments;
}

// For an exporter all chunks have one size, so the last repeats the last row.
Values EvenChunk(Builder& b, const BatchRequest& request, Values arguments,
                 Value index, Value size) {
  const Value places = b.Op(
      "Minimum",
      {b.Add(b.Mul(index, size), b.Range(0, size)), b.Sub(arguments[0], 1)});
  for (int i = 0; i < request.forms.size(); ++i) {
    if (request.forms[i] != Form::kUniform)
      arguments[i + 1] = b.Gather(arguments[i + 1], places);
  }
  arguments[0] = b.DimOf(places, 0);
  return arguments;
}

// The shape of a result for such a chunk.
Value EvenShape(Builder& b, const BatchedFunction& body, int result,
                Value size) {
  Shape row = body.graph.results[result].shape().Row();
  if (body.request.map_shapes)
    row = Merge((*body.request.map_shapes)[result], row);
  if (!row.IsFullyKnown())
    return b.Fail(b.module().target().Refusal(
        "cannot join chunks whose rows have a shape that is not known"));
  return b.Vector({size, ElementShape(b, row)});
}

Value JoinEvenChunks(Builder& b, Value list, Value shape, DType dtype,
                     Value rows) {
  const Value stack =
      b.Op("TensorListStack", {list, shape}, {{"element_dtype", dtype}});
  const Value count = b.Mul(b.DimOf(stack, 0), b.Element(shape, 0));
  return b.Subvector(b.Reshape(stack, b.Vector({count, b.Subvector(shape, 1)})),
                     0, rows);
}

// The arguments for one chunk. `whole` has their types before they were split.
Values Chunk(Builder& b, const BatchRequest& request,
             const std::vector<TensorType>& whole, Values arguments,
             Value index, Value cuts) {
  if (b.module().target().is_exporter())
    return EvenChunk(b, request, std::move(arguments), index, cuts);
  const bool is_even = cuts.rank() != 1;
  const Value begin = is_even ? b.Mul(index, cuts) : b.Gather(cuts, index);
  // XLA goes wrong on a size that it only knows a bound of.
  const Value rows =
      is_even ? b.Select(IsCompiled(b), cuts,
                         b.Op("Minimum", {b.Sub(arguments[0], begin), cuts}))
              : b.Sub(b.Gather(cuts, b.Add(index, 1)), begin);
  if (!rows) return arguments;
  const Dim count = b.module().NewSymbol();
  SetElements(rows.node()->types[0], {count});
  for (int i = 0; i < request.forms.size(); ++i) {
    Value& x = arguments[i + 1];
    if (request.forms[i] == Form::kUniform) continue;
    const Shape shape = whole[i + 1].shape.Row().Batched(count);
    x = IsSplit(b, request, i)
            ? b.Op("TensorListGetItem", {x, index, ElementShape(b, shape)},
                   {{"element_dtype", whole[i + 1].dtype}})
            : RowsOf(b, x, begin, rows);
    if (x && shape.has_rank()) x.node()->types[0].shape = shape;
  }
  arguments[0] = rows;
  return arguments;
}

// `rows` / `divisor` rounded up, and at least 1.
Value Share(Builder& b, Value rows, Value divisor) {
  return b.Add(
      b.Op("FloorDiv", {b.Op("Maximum", {b.Sub(rows, 1), 0}), divisor}), 1);
}

// XLA gives all items of a list one shape, and would lose the rows of a shorter
// chunk. So if it turns up, the size is the largest that divides the batch.
Value ChunkSize(Builder& b, Value rows, Value limit) {
  if (b.module().target().is_exporter())
    return Share(b, rows, Share(b, rows, limit));
  const Value most = b.Op("Maximum", {b.Op("Minimum", {rows, limit}), 1});
  const Value sizes = b.Add(b.Range(0, most), 1);
  const Value divides = b.Op("Equal", {b.Op("FloorMod", {rows, sizes}), 0});
  return b.Select(IsCompiled(b), b.Op("Max", {b.Select(divides, sizes, 1), 0}),
                  limit);
}

Value CutsAround(Builder& b, Value rows, const Chunking& chunking) {
  const auto shifted = [&](int before) {
    return b.Op("PadV2", {chunking.is_alone,
                          b.Reshape(b.Constant({before, 1 - before}), {1, 2}),
                          b.Constant(1, DType::kBool)});
  };
  const Value places = b.Range(0, b.Add(rows, 1));
  const Value is_due =
      b.Op("Equal", {b.Op("FloorMod", {places, chunking.rows}), 0});
  return Positions(
      b,
      b.Op("LogicalOr", {is_due, b.Op("LogicalOr", {shifted(0), shifted(1)})}));
}

}  // namespace

Values RunInChunks(Builder& b, const BatchedFunction& body,
                   const Chunking& chunking, const Values& arguments,
                   std::vector<Node*>& controls, BodyBuilder run) {
  const std::vector<DType> dtypes = DTypesOf(body.graph.results);
  if (std::ranges::any_of(dtypes, IsHandle))
    b.Fail(
        absl::UnimplementedError("its results are handles, which cannot be "
                                 "joined from the chunks of --max_batch"));
  const Target& target = b.module().target();
  if (target.is_exporter() && EffectsOf(b.module(), body.source).writes)
    b.Fail(
        target.Refusal("needs chunks of one size, and a row that filled "
                       "one up would repeat its side effects"));
  const Value cuts = chunking.is_alone
                         ? CutsAround(b, arguments[0], chunking)
                         : ChunkSize(b, arguments[0], chunking.rows);
  const Value chunks = chunking.is_alone ? b.Sub(b.DimOf(cuts, 0), 1)
                                         : Share(b, arguments[0], cuts);

  // The chunk, how many are left, a list for each result, the cuts,
  // and the arguments. Counting down keeps this loop from being taken for a
  // map, and hoisted.
  Values initial = {b.Constant(0), chunks};
  Values items;
  for (int i = 0; i < dtypes.size(); ++i) {
    items.push_back(target.is_exporter() ? EvenShape(b, body, i, cuts)
                                         : b.Constant(-1));
    initial.push_back(b.Op("TensorListReserve", {items[i], chunks},
                           {{"element_dtype", dtypes[i]}}));
  }
  const auto cuts_at = std::ssize(initial);
  initial.push_back(cuts);
  const Values split = SplitArguments(b, body.request, arguments, chunks, cuts);
  initial.insert(initial.end(), split.begin(), split.end());
  std::vector<TensorType> types = TypesOf(initial);
  types[0].elements = types[1].elements = nullptr;
  for (int i = 2; i < cuts_at; ++i) types[i].handle = nullptr;

  Values joined(dtypes.size());
  std::vector<Shape> shapes;
  const Values last = BuildWhile(
      b, body.graph.name + "_chunks", initial, types,
      [](Builder& inner, const Values& carries) {
        return inner.Op("Greater", {carries[1], 0});
      },
      [&](Builder& inner, Values carries) {
        const Values results = run(
            inner, Chunk(inner, body.request, TypesOf(arguments),
                         Values(carries.begin() + cuts_at + 1, carries.end()),
                         carries[0], carries[cuts_at]));
        shapes = ShapesOf(results);
        for (int i = 0; i < results.size(); ++i)
          carries[2 + i] = inner.Op("TensorListSetItem",
                                    {carries[2 + i], carries[0], results[i]});
        carries[0] = inner.Add(carries[0], 1);
        carries[1] = inner.Sub(carries[1], 1);
        return carries;
      });
  if (last.empty()) return joined;
  last[0].node()->attrs.Set("parallel_iterations", chunking.at_once);
  controls.push_back(last[0].node());

  for (int i = 0; i < joined.size(); ++i) {
    joined[i] =
        target.is_exporter()
            ? JoinEvenChunks(b, last[2 + i], items[i], dtypes[i], arguments[0])
            : b.Op("TensorListConcatV2",
                   {last[2 + i], -1,
                    b.Constant(std::vector<int64_t>(), DType::kInt64)},
                   {{"element_dtype", dtypes[i]}});
    if (joined[i])
      joined[i].node()->types[0].shape =
          Merge(WithoutSymbols({.shape = shapes[i]})
                    .shape.Row()
                    .Batched(body.result_forms[i] == Form::kJoined
                                 ? Dim()
                                 : RowCount(arguments[0])),
                joined[i].shape());
  }
  return joined;
}

}  // namespace hoist
