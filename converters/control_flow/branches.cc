// If and Case.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hoist/converters/control_flow/callee.h"
#include "hoist/converters/control_flow/families.h"
#include "hoist/converters/control_flow/live_rows.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

bool IsIf(const Lifting& c) { return KindOf(c.node()) == NodeKind::kIf; }

absl::Span<const Lifted> Arguments(const Lifting& c) {
  return c.inputs().subspan(1);
}

const TensorType& ResultType(const BatchedFunction& branch, int result) {
  return branch.source.results[result].type();
}

bool IsNone(const TensorType& type) {
  return OptionalOf(type) != nullptr && OptionalOf(type)->length == 0;
}

// The branch is known, so the others need not even make sense.
absl::Status InlineBranch(Lifting& c, int64_t selector) {
  HOIST_ASSIGN_OR_RETURN(const auto functions, NamedFunctions(c));
  const int64_t last = std::ssize(functions) - 1;
  const int64_t taken = IsIf(c)        ? (selector != 0 ? 0 : last)
                        : selector < 0 ? last
                                       : std::min(selector, last);
  HOIST_ASSIGN_OR_RETURN(const BatchedFunction* branch,
                         c.BatchFunction(functions[taken], c.RequestFor(1)));
  HOIST_RETURN_IF_ERROR(UseCallees(c, {branch}));
  return c.ReturnLifted(
      InlineBatched(c, *branch, c.rows(), c.live(), Arguments(c)));
}

// All rows take the same branch, so one node still chooses it.
absl::Status BranchTogether(Lifting& c) {
  const BatchRequest request = c.RequestFor(1);
  HOIST_ASSIGN_OR_RETURN(const Callees branches, BatchCallees(c, request));
  HOIST_RETURN_IF_ERROR(UseCallees(c, branches));
  std::vector<Form> forms = branches[0]->result_forms;
  for (const BatchedFunction* branch : branches) {
    for (int i = 0; i < forms.size(); ++i)
      forms[i] = std::max(forms[i], branch->result_forms[i]);
  }
  const auto emit = [&](int k, Builder& b, const Values& parameters) {
    ValueReader reader(parameters);
    const Value rows = reader.Next();
    const Value live = request.masked ? reader.Next() : Value();
    const std::vector<Lifted> arguments = reader.Next(request.forms);
    const SizeTable sizes = SizesOf(request.types, arguments);
    std::vector<Lifted> results =
        InlineBatched(b, *branches[k], rows, live, arguments);
    for (int i = 0; i < results.size(); ++i) {
      results[i] = Batch(b, rows, sizes)
                       .Widen(results[i], ResultType(*branches[k], i),
                              c.OutputType(i), forms[i]);
    }
    return Flatten(results);
  };
  const std::string& name = branches[0]->graph.name;
  const Values arguments = BatchedArguments(c.rows(), c.live(), Arguments(c));
  const Values results =
      IsIf(c) ? BuildIf(
                    c, name, Truth(c, c.input(0), c.InputType(0)), arguments,
                    [&](Builder& b, const Values& values) {
                      return emit(0, b, values);
                    },
                    [&](Builder& b, const Values& values) {
                      return emit(1, b, values);
                    })
              : BuildCase(c, name, c.Uniform(0), arguments,
                          static_cast<int>(branches.size()), emit);
  return c.ReturnLifted(ValueReader(results).Next(forms));
}

// For each branch, which rows take it.
Values Masks(Lifting& c, int branches) {
  if (IsIf(c)) {
    const Value truth = Truth(c, c.input(0), c.InputType(0));
    return {truth, c.Op("LogicalNot", {truth})};
  }
  const Value index = c.Reshape(c.Batched(0), c.Vector({c.rows()}));
  Values masks;
  for (int k = 0; k + 1 < branches; ++k)
    masks.push_back(c.Op("Equal", {index, k}));
  masks.push_back(c.Op(
      "LogicalOr",
      {c.Op("Less", {index, 0}), c.Op("GreaterEqual", {index, branches - 1})}));
  return masks;
}

// The argument that every branch gives as that result, if there is one.
std::optional<Lifted> Forwarded(const Lifting& c, const Callees& branches,
                                int result) {
  const Value source = SkipIdentities(branches[0]->source.results[result]);
  // The parameters of a copied function are its first nodes.
  const int parameter = source.node()->id;
  const bool by_all =
      source.node()->is_parameter() &&
      std::ranges::all_of(branches, [&](const BatchedFunction* branch) {
        return Forwards(*branch, parameter, result);
      });
  return by_all ? std::optional(Arguments(c)[parameter]) : std::nullopt;
}

bool IsBoxed(const Lifting& c, const Callees& branches, int result) {
  return CanBeBoxed(c.sizes(), c.OutputType(result)) ||
         std::ranges::any_of(branches, [&](const BatchedFunction* branch) {
           return branch->result_forms[result] == Form::kBoxed;
         });
}

bool ShouldSelect(const Lifting& c, const Callees& branches,
                  const std::vector<int>& merged) {
  const CostModel& costs = c.module().costs();
  double moved = 0;
  for (int i = 1; i < c.num_inputs(); ++i)
    moved += c.IsBatched(i) ? costs.Size(c.InputType(i)) : 0;
  for (const int i : merged) {
    if (IsHandle(ContentOf(c.OutputType(i)).dtype) || IsBoxed(c, branches, i))
      return false;
    moved += costs.Size(ContentOf(c.OutputType(i)));
  }
  Risks risks;
  for (const BatchedFunction* branch : branches) risks |= branch->risks;
  return !risks.with_idle_rows && !risks.with_only_idle_rows &&
         costs.SelectsBranches(risks.work, moved);
}

// Runs every branch on all rows, and keeps for each row the result of its own.
absl::Status Select(Lifting& c, const std::vector<int>& merged,
                    std::vector<Lifted>& outputs) {
  BatchRequest request = c.RequestFor(1);
  request.masked = request.may_be_all_idle = true;
  HOIST_ASSIGN_OR_RETURN(const Callees branches, BatchCallees(c, request));
  HOIST_RETURN_IF_ERROR(UseCallees(c, branches));
  const Values masks = Masks(c, static_cast<int>(branches.size()));
  Batch batch = c.batch();
  for (int k = std::ssize(branches) - 1; k >= 0; --k) {
    const Value live =
        c.live() ? c.Op("LogicalAnd", {c.live(), masks[k]}) : masks[k];
    const std::vector<Lifted> results =
        InlineBatched(c, *branches[k], c.rows(), live, Arguments(c));
    for (const int i : merged) {
      // Nothing may read an optional that has no value.
      if (IsNone(ResultType(*branches[k], i))) continue;
      const Lifted result =
          OptionalOf(c.OutputType(i)) == nullptr
              ? results[i]
              : batch.Widen(results[i], ResultType(*branches[k], i),
                            c.OutputType(i), Form::kBatched);
      outputs[i] = outputs[i].value()
                       ? Batched{batch.Choose(masks[k], result, outputs[i])}
                       : result;
    }
  }
  for (const int i : merged)
    outputs[i] = batch.Widen(outputs[i], c.OutputType(i), Form::kBatched);
  return c.status();
}

// Runs `branch` on the rows at `indices`, unless there are none.
std::vector<Lifted> RunOnRows(Lifting& c, const BatchedFunction& branch,
                              Value indices, const std::vector<int>& merged,
                              const std::vector<Form>& forms) {
  const BatchRequest request = c.RequestFor(1);
  const auto emit = [&](bool has_rows, Builder& b, const Values& parameters) {
    ValueReader reader(parameters);
    const Value all_rows = reader.Next();
    const Value taken = reader.Next();
    std::vector<Lifted> arguments = reader.Next(request.forms);
    const SizeTable sizes = SizesOf(request.types, arguments);
    const Value rows = has_rows ? b.DimOf(taken, 0) : b.Constant(0);
    std::vector<Lifted> results;
    if (has_rows) {
      for (int i = 0; i < arguments.size(); ++i)
        arguments[i] = Batch(b, all_rows, sizes)
                           .Take(arguments[i], request.types[i], taken);
      results = InlineBatched(b, branch, rows, Value(), arguments);
    }
    Batch part(b, rows, sizes);
    std::vector<Lifted> dense;
    for (const int i : merged) {
      const TensorType& type = c.OutputType(i);
      const Form form = forms[dense.size()];
      dense.push_back(
          has_rows ? part.Widen(results[i], ResultType(branch, i), type, form)
                   : part.Zeros(type, form));
    }
    return Flatten(dense);
  };
  const Values results = BuildIf(
      c, branch.graph.name, c.Op("Greater", {c.DimOf(indices, 0), 0}),
      BatchedArguments(c.rows(), indices, Arguments(c)),
      [&](Builder& b, const Values& values) { return emit(true, b, values); },
      [&](Builder& b, const Values& values) { return emit(false, b, values); });
  return ValueReader(results).Next(forms);
}

absl::Status UseOnOwnRows(Lifting& c, const Callees& branches) {
  HOIST_RETURN_IF_ERROR(UseCallees(c, branches));
  c.risks() = Risks{.with_idle_rows = true,
                    .with_only_idle_rows = true,
                    .work = c.risks().work};
  return absl::OkStatus();
}

// Runs each branch on its own rows, and stitches the results together.
absl::Status Partition(Lifting& c, const Callees& branches,
                       const std::vector<int>& merged,
                       std::vector<Lifted>& outputs) {
  HOIST_RETURN_IF_ERROR(UseOnOwnRows(c, branches));
  Values indices = Masks(c, static_cast<int>(branches.size()));
  std::vector<Form> forms;
  forms.reserve(merged.size());
  for (const int i : merged) {
    forms.push_back(IsBoxed(c, branches, i)
                        ? Form::kBoxed
                        : c.batch().DenseForm(c.OutputType(i)));
  }
  std::vector<std::vector<Lifted>> parts(merged.size());
  for (int k = 0; k < branches.size(); ++k) {
    indices[k] = Positions(c, indices[k]);
    const std::vector<Lifted> results =
        RunOnRows(c, *branches[k], indices[k], merged, forms);
    for (int m = 0; m < merged.size(); ++m) parts[m].push_back(results[m]);
  }
  for (int m = 0; m < merged.size(); ++m)
    outputs[merged[m]] = c.batch().Stitch(indices, parts[m]);
  return c.status();
}

// For an exporter: each branch in turn puts its rows into the results.
absl::Status FillInTurn(Lifting& c, const Callees& branches,
                        const std::vector<int>& merged,
                        std::vector<Lifted>& outputs) {
  HOIST_RETURN_IF_ERROR(UseOnOwnRows(c, branches));
  HOIST_RETURN_IF_ERROR(LiveRows::Check(c, c.risks().work, Arguments(c)));
  if (merged.empty())
    return c.module().target().Refusal("needs a result from a branch");
  Values results;
  for (const int i : merged) {
    if (IsHandle(c.OutputType(i).dtype) || IsBoxed(c, branches, i))
      return c.module().target().Refusal(
          "needs branches whose results are tensors of one shape");
    results.push_back(c.batch().Zeros(c.OutputType(i), Form::kBatched).value());
  }
  const BatchRequest request = c.RequestFor(1);
  const Values masks = Masks(c, static_cast<int>(branches.size()));
  const auto so_far = [&](Builder&, const Values& values) {
    return Values(values.end() - std::ssize(merged), values.end());
  };
  for (int k = 0; k < branches.size() && c.status().ok(); ++k) {
    const auto fill = [&](Builder& b, const Values& values) {
      ValueReader reader(values);
      const LiveRows live(b, reader.Next());
      const std::vector<Lifted> arguments =
          live.Take(reader.Next(request.forms), request.types);
      const std::vector<Lifted> own =
          InlineBatched(b, *branches[k], live.count(), Value(), arguments);
      const SizeTable sizes = SizesOf(request.types, arguments);
      Values filled;
      for (const int i : merged) {
        const Lifted part = Batch(b, live.count(), sizes)
                                .Widen(own[i], c.OutputType(i), Form::kBatched);
        filled.push_back(live.Put(reader.Next(), part.value()));
      }
      return filled;
    };
    Values arguments = BatchedArguments(masks[k], Value(), Arguments(c));
    Append(arguments, results);
    results = BuildIf(c, branches[k]->graph.name, c.Op("Any", {masks[k], 0}),
                      arguments, fill, so_far);
  }
  for (int m = 0; m < results.size(); ++m)
    outputs[merged[m]] = Batched{results[m]};
  return c.status();
}

absl::Status BranchByRow(Lifting& c) {
  BatchRequest request = c.RequestFor(1);
  request.rows = Dim();
  request.masked = false;
  HOIST_ASSIGN_OR_RETURN(const Callees branches, BatchCallees(c, request));
  std::vector<Lifted> outputs(c.num_outputs());
  // The results that have to be put together from those of the branches.
  std::vector<int> merged;
  for (int i = 0; i < c.num_outputs(); ++i) {
    if (!c.IsUsed(i)) continue;
    if (const std::optional<Lifted> forwarded = Forwarded(c, branches, i)) {
      outputs[i] = *forwarded;
    } else if (IsNone(c.OutputType(i))) {
      outputs[i] = Uniform{c.Op("OptionalNone", {})};
    } else if (HasOneShape(c.sizes(), c.OutputType(i)) ||
               CanBeBoxed(c.sizes(), c.OutputType(i))) {
      merged.push_back(i);
    } else {
      return c.Decline(
          "rows take different branches, whose results may differ in shape");
    }
  }
  const auto run_apart =
      c.module().target().is_exporter() ? FillInTurn : Partition;
  HOIST_RETURN_IF_ERROR(ShouldSelect(c, branches, merged)
                            ? Select(c, merged, outputs)
                            : run_apart(c, branches, merged, outputs));
  return c.ReturnLifted(std::move(outputs));
}

absl::Status ConvertBranching(Lifting& c) {
  const TensorType& selector = c.InputType(0);
  if (selector.shape.rank() == 0 && selector.Int())
    return InlineBranch(c, *selector.Int());
  const bool by_row =
      IsIf(c) ? DiffersByRow(selector, c.input(0).form()) : c.IsBatched(0);
  return by_row ? BranchByRow(c) : BranchTogether(c);
}

}  // namespace

void RegisterBranches(LiftingRegistry& registry) {
  registry.Add(
      {"Case", "If", "StatelessCase", "StatelessIf"}, ConvertBranching,
      "if rows take different branches, those give results of one rank");
}

}  // namespace hoist
