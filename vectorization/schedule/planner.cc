#include "hoist/vectorization/schedule/planner.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/vectorization/reasons/reasons.h"
#include "hoist/vectorization/schedule/estimate.h"
#include "hoist/vectorization/schedule/leftovers.h"
#include "hoist/vectorization/schedule/lengths.h"
#include "hoist/vectorization/schedule/schedule.h"
#include "hoist/vectorization/schedule/windows.h"

namespace hoist {
namespace {

bool HasSeveralWindows(const Node* node) { return WindowsOf(*node).size() > 1; }

class RegionPlanner {
 public:
  RegionPlanner(Module& module, const Trial& trial, const Budget& budget,
                const BatchWhole& batch, const Region& region)
      : module_(module),
        costs_(module.costs()),
        trial_(trial),
        batch_(batch),
        region_(region),
        schedule_{.budget = budget} {
    const BatchRequest& outer = trial.function->request;
    request_ = {.rows = module.NewSymbol(),
                .types = TypesOf(region.inputs),
                .map_shapes = std::vector<Shape>(),
                .origin = outer.origin,
                .may_compile = outer.may_compile,
                .joins = outer.joins};
    for (const Value input : region.inputs)
      request_.forms.push_back(trial[input].form);
    for (const Value output : region.outputs)
      request_.map_shapes->push_back(
          WithoutSymbols({.shape = trial[output].shape.value_or(Shape())})
              .shape);
  }

  void AddTo(Plan& plan, absl::FunctionRef<bool(const Amount&)> is_bulky) && {
    if (region_.is_looped) {
      if (!region_.is_closed || !may_choose() || !FindWindowWays() || !Gains())
        return KeepIrregular(plan.stays, is_bulky);
    } else if (!region_.is_closed || !FindWays()) {
      return;
    } else if (!Gains() && trial_.function->request.map_shapes &&
               schedule_.budget.makes_chunks) {
      plan.keeps_large_rows = true;
      return Keep(plan.stays);
    }
    const BatchedFunction& first = *schedule_.ways[0].version;
    if (schedule_.ways.size() == 1 && !first.request.packs &&
        !NeedsChunks(is_bulky))
      return;
    plan.regions.push_back(
        {region_,
         {.convert = std::bind_front(&Schedule::Convert, schedule_),
          .batched = schedule_.ways[0].version,
          .cost = UsualCost(),
          .note = Describe()}});
  }

 private:
  // Whether the graph may choose a way when it runs.
  bool may_choose() const { return !module_.target().is_exporter(); }

  std::optional<Way> WayOf(const Graph& graph, const BatchRequest& request) {
    auto version = batch_(graph, request);
    if (!version.ok() || (*version)->has_loop()) return std::nullopt;
    return Way{*std::move(version)};
  }

  // For a function of the region's inputs that gives a scalar.
  std::optional<Way> ProbeOf(Excerpt& excerpt, Value result) {
    if (!result) return std::nullopt;
    excerpt.Keep(result);
    if (!EffectsOf(module_, excerpt.graph).is_repeatable()) return std::nullopt;
    BatchRequest request = request_;
    request.map_shapes = {Shape::Scalar()};
    return WayOf(excerpt.graph, request);
  }

  Way ByRow(LoopKind kind = LoopKind::kWhile) const {
    return {schedule_.ways[0].version, true, kind};
  }

  // With `size` for each size that is not known, and `items` for each that has
  // no symbol.
  Pace PaceAt(const Way& way, double size, double items) const {
    Extent extent{.rows = costs_.usual_rows(),
                  .mean = items,
                  .longest = items,
                  .longest_of_rest = items};
    for (const TensorType& type : request_.types)
      ForEachUnknown(type.shape, [&](Dim dim) { extent.symbols[dim] = size; });
    return way.PaceAt(costs_, schedule_.budget, extent);
  }
  double TimeAt(const Way& way, double size, double items) const {
    return PaceAt(way, size, items).time.known().value_or(0);
  }

  bool HasSymbols() const {
    return std::ranges::any_of(request_.types, [](const TensorType& type) {
      return std::ranges::any_of(type.shape.dims(), &Dim::is_symbol);
    });
  }

  double OtherSize(double size) const {
    return schedule_.other_size > 0 ? schedule_.other_size : size;
  }

  bool FindWays() {
    // Without ranks, nothing can be told of sizes.
    if (std::ranges::any_of(region_.inputs,
                            [](Value x) { return x.rank() < 0; }))
      return false;
    const Excerpt excerpt(module_, trial_.source(), region_);
    const std::optional<Way> plain = WayOf(excerpt.graph, request_);
    if (!plain) return false;
    schedule_.ways = {*plain};
    if (!HasSymbols()) schedule_.other_size = costs_.usual_size();
    if (!may_choose()) return true;
    if (std::ranges::any_of(region_.members, HasSeveralWindows) &&
        FindWindowWays()) {
      schedule_.ways[1] = *plain;
      return true;
    }
    if (region_.is_irregular) FindIrregularWays(excerpt.graph);
    const double large = costs_.large_size();
    if (HasSymbols() && !schedule_.lengths &&
        !costs_.Batches(TimeAt(schedule_.ways[0], large, OtherSize(large)),
                        TimeAt(ByRow(), large, OtherSize(large)), 0))
      schedule_.ways.push_back(ByRow());
    return true;
  }

  void FindIrregularWays(const Graph& function) {
    const double usual = costs_.usual_size();
    const std::optional<double> most = MostItems(module_, trial_, region_);
    const double items = schedule_.other_size =
        std::max(most.value_or(usual), 1.0);
    const Way padded = schedule_.ways[0];
    const double least_in_loop = TimeAt(ByRow(request_.origin), usual, 1);
    if (most && costs_.AlwaysPads(TimeAt(padded, usual, items), least_in_loop))
      return;

    BatchRequest packing = request_;
    packing.packs = true;
    const std::optional<Way> packed = WayOf(function, packing);
    if (packed && !region_.is_padded) schedule_.ways = {*packed};
    Excerpt excerpt(module_, trial_.source(), region_);
    const std::optional<Way> lengths =
        ProbeOf(excerpt, CountItems(module_, trial_, region_, excerpt));
    if (lengths &&
        costs_.Probes(TimeAt(*lengths, usual, items), least_in_loop)) {
      schedule_.lengths = lengths;
      if (region_.is_padded && packed) {
        schedule_.ways.push_back(*packed);
      } else if (region_.is_padded && schedule_.budget.makes_chunks) {
        schedule_.ways.push_back({.version = padded.version, .isolates = true});
      }
      schedule_.ways.push_back(ByRow());
    } else if (packed && (!most || TimeAt(*packed, usual, items) <
                                       TimeAt(padded, usual, items))) {
      schedule_.ways = {*packed};
    }
  }

  bool FindWindowWays() {
    if (std::ranges::any_of(trial_.source().nodes(), [](const Node* node) {
          return HasOpaqueGradient(*node);
        }))
      return false;
    if (std::ranges::all_of(region_.members, [](const Node* member) {
          return WindowsOf(*member).empty();
        }))
      return false;
    Excerpt fixed(module_, trial_.source(), region_);
    Excerpt guard(module_, trial_.source(), region_);
    Builder test(module_, guard.graph, "windows");
    Value fit = test.Constant(1, DType::kBool);
    for (const Node* member : region_.members) {
      const std::vector<SliceWindow> windows = WindowsOf(*member);
      if (windows.empty()) continue;
      fit =
          test.Op("LogicalAnd",
                  {fit, WindowsFit(test, *guard.copier.Find(member), windows)});
      Node& slice = *fixed.copier.Find(member);
      Builder b(module_, fixed.graph, slice.name);
      const Value taken = TakeWindows(b, slice, windows);
      if (!taken) return false;
      Forward(module_, slice, {taken}, {});
    }
    const std::optional<Way> way = WayOf(fixed.graph, request_);
    if (way) schedule_.guard = ProbeOf(guard, fit);
    if (!schedule_.guard) return false;
    schedule_.ways = {*way};
    schedule_.ways.push_back(ByRow());
    schedule_.other_size = costs_.usual_size();
    return true;
  }

  // Whether a batched way beats the loop, where that depends on sizes when they
  // are small.
  bool Gains() const {
    const double items = schedule_.lengths ? 1 : OtherSize(1);
    const double in_loop = TimeAt(ByRow(request_.origin), 1, items);
    return std::ranges::any_of(schedule_.ways, [&](const Way& way) {
      const Cost& cost = way.version->batched;
      return !way.is_by_row && costs_.Batches(TimeAt(way, 1, items), in_loop,
                                              cost.bytes_per_row.At(1));
    });
  }

  bool NeedsChunks(absl::FunctionRef<bool(const Amount&)> is_bulky) const {
    const Way& way = schedule_.ways[0];
    Amount bytes = way.version->batched.bytes_per_row;
    if (!HasSymbols()) bytes = bytes.At(schedule_.other_size);
    const Dim rows = trial_.function->request.rows;
    if (!schedule_.budget.makes_chunks || !is_bulky(bytes)) return false;
    if (HasSymbols() || !rows.known()) return may_choose();
    return rows.value() > PaceAt(way, 1, OtherSize(1)).most_rows.known();
  }

  void Keep(Forced& stays) const {
    const Node* cause =
        *std::ranges::max_element(region_.members, {}, [&](const Node* member) {
          return SharesMemory(*member)
                     ? 0
                     : trial_[member].scratch.At(costs_.usual_size());
        });
    stays[cause] = Stays(
        "it works on so much for each row that the loop, where a row stays in "
        "the cache, is as fast",
        "To batch it all the same, use --memory_budget=0.");
    for (const Node* member : region_.members) {
      stays.emplace(member,
                    StaysForOthers(absl::StrCat("it is faster together with '",
                                                cause->name, "'")));
    }
  }

  void KeepIrregular(Forced& stays,
                     absl::FunctionRef<bool(const Amount&)> is_bulky) const {
    for (const Node* node :
         NotWorthCrossing(module_, trial_, region_, is_bulky)) {
      stays.emplace(node, StaysForOthers(
                              "its values differ in size between rows, and "
                              "are best kept on that side of the loop's edge"));
    }
  }

  // Of the fastest batched way, which holds no more than the budget allows.
  Cost UsualCost() const {
    const double size = costs_.usual_size();
    const Way& way =
        *std::ranges::min_element(schedule_.ways, {}, [&](const Way& other) {
          return other.is_by_row ? std::numeric_limits<double>::infinity()
                                 : TimeAt(other, size, size);
        });
    Cost cost = way.version->batched;
    if (!schedule_.budget.makes_chunks) return cost;
    const Pace pace = PaceAt(way, size, size);
    const double rows = costs_.Rows(trial_.function->request.rows);
    const double chunk = pace.chunk_rows.known().value_or(1);
    const bool is_whole = rows <= pace.most_rows.known();
    if (!is_whole)
      cost.per_row += (cost.once + costs_.rates().chunk) * (1 / chunk);
    cost.bytes_once += std::exchange(cost.bytes_per_row, 0).At(size) *
                       (is_whole ? rows : chunk * costs_.chunks_at_once());
    return cost;
  }

  std::string Describe() const {
    const Way& first = schedule_.ways[0];
    std::string how;
    if (schedule_.guard) {
      how = absl::StrCat("as windows of one size, or ",
                         schedule_.ways[1].is_by_row ? "row by row" : "padded",
                         " if one is cut short");
    } else if (schedule_.lengths) {
      const auto name = [](std::string* text, const Way& way) {
        *text += way.isolates                 ? "with the longest rows apart"
                 : way.version->request.packs ? "packed"
                                              : "padded";
      };
      how = absl::StrCat(absl::StrJoin(schedule_.ways.begin(),
                                       schedule_.ways.end() - 1, ", ", name),
                         " or row by row, as the lengths decide");
    } else if (HasSymbols()) {
      how = absl::StrCat(schedule_.ways.size() > 1 ? "row by row or " : "",
                         "in chunks, where its sizes are large");
    } else {
      const Pace pace = PaceAt(first, 1, OtherSize(1));
      how = absl::StrCat(
          first.version->request.packs ? "packed, and " : "", "in chunks of ",
          static_cast<int64_t>(pace.chunk_rows.known().value_or(0)),
          " rows, beyond ",
          static_cast<int64_t>(pace.most_rows.known().value_or(0)));
    }
    return absl::StrCat("the work up to '", region_.members.back()->name,
                        "' runs ", how);
  }

  Module& module_;
  const CostModel& costs_;
  const Trial& trial_;
  const BatchWhole& batch_;
  const Region& region_;
  BatchRequest request_;
  Schedule schedule_;
};

}  // namespace

Plan PlanRegions(Module& module, const Trial& trial, const Budget& budget,
                 const BatchWhole& batch) {
  const BatchRequest& request = trial.function->request;
  if (budget.bytes == 0 || request.masked) return {};
  const Amount at_edge = BytesAtEdge(*trial.function);
  const auto is_bulky = [&](const Amount& bytes) {
    return module.costs().IsBulky(bytes, at_edge, budget.bytes,
                                  /*in_map=*/request.map_shapes.has_value());
  };
  Plan plan;
  for (const Region& region : FindRegions(module, trial, is_bulky))
    RegionPlanner(module, trial, budget, batch, region).AddTo(plan, is_bulky);
  return plan;
}

}  // namespace hoist
