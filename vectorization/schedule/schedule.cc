#include "hoist/vectorization/schedule/schedule.h"

#include <algorithm>
#include <string>
#include <vector>

#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/conversion/xla.h"
#include "hoist/vectorization/schedule/by_row.h"
#include "hoist/vectorization/schedule/chunks.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// Emits a schedule. All `arguments` start with the number of rows.
class ScheduleEmitter {
 public:
  ScheduleEmitter(const Schedule& schedule, const Graph& function)
      : schedule_(schedule),
        function_(function),
        request_(schedule.ways[0].version->request) {}

  Values Run(Builder& b, const Values& arguments) const {
    const bool packs = std::ranges::any_of(schedule_.ways, [](const Way& way) {
      return way.version->request.packs;
    });
    const auto choose = [&](Builder& inner, const Values& values) {
      return Choose(inner, values);
    };
    // XLA could not have compiled a MapDefun, or a map over ragged rows.
    const bool is_ragged = std::ranges::any_of(
        function_.nodes(),
        [](const Node* node) { return IsRowOfRagged(*node); });
    if (request_.origin != LoopKind::kWhile || is_ragged ||
        (!packs && !schedule_.lengths))
      return choose(b, arguments);
    // XLA is unreliable with sizes that depend on the data, and took the loop.
    return BuildXlaChoice(
        b, function_.name + "_xla", arguments,
        [&](Builder& inner, const Values& values) {
          return RunByRow(inner, values);
        },
        choose);
  }

 private:
  Extent ExtentOf(Builder& b, const Values& arguments) const {
    Extent extent{.rows = {b, arguments[0]}};
    Quantity largest = 1;
    for (int i = 0; i < request_.types.size(); ++i) {
      const Dims& dims = request_.types[i].shape.dims();
      const int first = request_.forms[i] == Form::kUniform ? 0 : 1;
      for (int axis = 0; axis < dims.size(); ++axis) {
        if (!dims[axis].is_symbol() || extent.symbols.contains(dims[axis]))
          continue;
        const Quantity size(b, b.DimOf(arguments[i + 1], first + axis));
        extent.symbols[dims[axis]] = size;
        largest = Max(largest, size);
      }
    }
    extent.mean = extent.longest =
        schedule_.other_size > 0 ? schedule_.other_size : largest;
    return extent;
  }

  Pace PaceOf(const Builder& b, const Way& way, const Extent& extent) const {
    return way.PaceAt(b.module().costs(), schedule_.budget, extent);
  }

  Value Probe(Builder& b, const Way& way, const Extent& extent,
              const Values& arguments) const {
    const Pace pace = PaceOf(b, way, extent);
    return ValueReader(RunWithin(b, way, pace.most_rows.AsCount(b),
                                 pace.chunk_rows.AsCount(b), arguments))
        .Next();
  }

  static Value FindOutliers(Builder& b, Value lengths, Extent& extent) {
    const Quantity limit =
        (extent.mean + 1) * b.module().costs().outlier_ratio();
    const Value is_outlier = b.Op("Greater", {lengths, limit.AsFloat(b)});
    extent.outliers = {b, b.Op("Sum", {b.Cast(is_outlier, DType::kFloat), 0})};
    extent.longest_of_rest =
        Max({b, b.Op("Max", {b.Select(is_outlier, 0, lengths), 0})}, 0);
    return is_outlier;
  }

  Values Choose(Builder& b, const Values& arguments) const {
    Extent extent = ExtentOf(b, arguments);
    Value is_outlier;
    if (schedule_.lengths) {
      const Value lengths = b.Cast(
          Probe(b, *schedule_.lengths, extent, arguments), DType::kFloat);
      extent.longest = Max({b, b.Op("Max", {lengths, 0})}, 0);
      extent.mean =
          Quantity(b, b.Op("Sum", {lengths, 0})) / Max(extent.rows, 1);
      if (std::ranges::any_of(schedule_.ways, &Way::isolates))
        is_outlier = FindOutliers(b, lengths, extent);
    }
    const std::vector<Way>& ways = schedule_.ways;
    // Each way's two limits follow the arguments.
    Values limits;
    Values times;
    for (const Way& way : ways) {
      const Pace pace = PaceOf(b, way, extent);
      limits.push_back(pace.most_rows.AsCount(b));
      limits.push_back(pace.chunk_rows.AsCount(b));
      times.push_back(
          (pace.time *
           (way.is_by_row ? b.module().costs().loops_head_start() : 1))
              .AsFloat(b));
    }
    if (ways.size() == 1)
      return RunWithin(b, ways[0], limits[0], limits[1], arguments);

    const Value choice =
        schedule_.guard
            ? b.Cast(b.Op("LogicalNot", {b.Op("All", {Probe(b, *schedule_.guard,
                                                            extent, arguments),
                                                      0})}),
                     DType::kInt32)
            : b.Op("ArgMin", {b.Op("Pack", times), 0},
                   {{"output_type", DType::kInt32}});
    Values all = arguments;
    all.insert(all.end(), limits.begin(), limits.end());
    if (is_outlier) all.push_back(is_outlier);
    return BuildCase(
        b, function_.name + "_way", choice, all, static_cast<int>(ways.size()),
        [&](int k, Builder& inner, Values values) {
          const size_t own = arguments.size() + size_t{2} * k;
          const Value most_rows = values[own];
          const Value chunk_rows = values[own + 1];
          const Value is_alone = values.back();
          values.resize(arguments.size());
          return ways[k].isolates
                     ? RunChunks(inner, *ways[k].version, chunk_rows, is_alone,
                                 values)
                     : RunWithin(inner, ways[k], most_rows, chunk_rows, values);
        });
  }

  Values RunByRow(Builder& b, const Values& arguments) const {
    return hoist::RunByRow(b, function_, *schedule_.ways[0].version, arguments);
  }

  static Values RunWhole(Builder& b, const BatchedFunction& version,
                         const Values& arguments) {
    return Flatten(
        InlineBatched(b, version, arguments[0], Value(),
                      ValueReader({arguments.begin() + 1, arguments.end()})
                          .Next(version.request.forms)));
  }

  static Values RunChunks(Builder& b, const BatchedFunction& version,
                          Value chunk_rows, Value is_alone,
                          const Values& arguments) {
    std::vector<Node*> controls;
    return RunInChunks(
        b, version, {chunk_rows, b.module().costs().chunks_at_once(), is_alone},
        arguments, controls, [&](Builder& chunk, const Values& rows) {
          return RunWhole(chunk, version, rows);
        });
  }

  Values RunWithin(Builder& b, const Way& way, Value most_rows,
                   Value chunk_rows, const Values& arguments) const {
    if (way.is_by_row) return RunByRow(b, arguments);
    const BatchedFunction& version = *way.version;
    if (!schedule_.budget.makes_chunks ||
        version.batched.bytes_per_row.is_zero())
      return RunWhole(b, version, arguments);
    const auto run = [&](int in_chunks, Builder& inner, Values values) {
      const Value size = values.back();
      values.pop_back();
      return in_chunks != 0 ? RunChunks(inner, version, size, Value(), values)
                            : RunWhole(inner, version, values);
    };
    Values all = arguments;
    all.push_back(chunk_rows);
    Value too_many = b.Op("Greater", {arguments[0], most_rows});
    if (const std::optional<int64_t> known = too_many.type().Int())
      return run(static_cast<int>(*known), b, all);
    // XLA fuses the large intermediates away, and needs chunks of one size.
    if (request_.origin == LoopKind::kWhile)
      too_many = b.Select(IsCompiled(b), 0, too_many);
    return BuildCase(b, function_.name + "_size",
                     b.Cast(too_many, DType::kInt32), all, 2, run);
  }

  const Schedule& schedule_;
  const Graph& function_;
  const BatchRequest& request_;
};

}  // namespace

absl::Status Schedule::Convert(Lifting& c) const {
  HOIST_ASSIGN_OR_RETURN(const Graph* function,
                         c.module().Instantiate(CalleesOf(c.node())[0]));
  const BatchedFunction& version = *ways[0].version;
  Values arguments = {c.rows()};
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.input(i).form() > Form::kBatched)
      return c.Decline("an input is no plain tensor");
    arguments.push_back(version.request.forms[i] == Form::kUniform
                            ? c.Uniform(i)
                            : c.Batched(i));
  }
  // It is costly, so it should not run for idle rows either.
  c.risks() = Risks::Worst();
  c.risks().without_rows = version.risks.without_rows || ways.size() > 1;
  c.risks().work = version.risks.work;
  return c.ReturnLifted(
      ValueReader(ScheduleEmitter(*this, *function).Run(c, arguments))
          .Next(version.result_forms));
}

}  // namespace hoist
