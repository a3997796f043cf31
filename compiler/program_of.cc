#include "hoist/compiler/program_of.h"

#include <string>
#include <utility>
#include <vector>

#include "hoist/compiler/lowering/lowering.h"
#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/kernels/rows/format/effort.h"
#include "hoist/kernels/rows/format/encoding.h"
#include "hoist/kernels/rows/format/scratch.h"

namespace hoist::compiler {
namespace {

absl::Status CheckProfit(const CostModel& costs, const Graph& function,
                         const rows::Program& program, Dim rows) {
  const rows::ScratchLayout layout = LayOutScratch(program);
  const int64_t words = layout.row_words + layout.uniform_words;
  if (!costs.FitsInTile(words))
    return absl::UnimplementedError("too much of it is needed at one time");
  double work = 0;
  bool runs_functions = false;
  for (const Node* node : function.nodes()) {
    if (!node->inputs.empty()) work += costs.WorkOf(*node);
    runs_functions |= KindOf(*node) != NodeKind::kPlain;
  }
  const rows::Effort effort = EffortOf(program, program.body);
  // A tile is cleared before its first use.
  const double setup = EffortOf(program, program.setup).cycles + 2.0 * words;
  // Batched, a branch or loop takes many more ops than it has.
  if (!function.results.empty() &&
      (runs_functions || costs.CompilesRegion(rows, work,
                                              {effort.steps, effort.cycles,
                                               effort.transfer_cycles, setup})))
    return absl::OkStatus();
  return absl::UnimplementedError(
      "there is too little around it to pay for a row program");
}

}  // namespace

absl::StatusOr<std::string> ProgramOf(Module& module, const Graph& function,
                                      const std::vector<bool>& varies,
                                      Dim rows) {
  Compilation compilation(module, BuiltinRules());
  Emitter& emitter = compilation.emitter;
  Data arguments;
  for (int i = 0; i < varies.size(); ++i) {
    const TensorType& type = function.parameters[i].type();
    if (!CanEnter(type))
      return absl::UnimplementedError("an input is too large");
    arguments.push_back(InputFor(emitter, type, varies[i]));
  }
  for (const Datum& result :
       Lowering(compilation, function).Run(std::move(arguments)))
    emitter.Output(result.parts[0]);
  HOIST_ASSIGN_OR_RETURN(const rows::Program program,
                         std::move(emitter).Finish());
  HOIST_RETURN_IF_ERROR(CheckProfit(module.costs(), function, program, rows));
  return Encode(program);
}

}  // namespace hoist::compiler
