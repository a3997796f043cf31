// What each pass costs, on a chain of layers.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/optimizer/pipeline/pipeline.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {
namespace {

proto::GraphDef Layers(int count) {
  std::string body =
      "axis = Const() value=0\nflat = Const() value=(3)\nh0 = Identity(row)\n";
  for (int i = 0; i < count; ++i) {
    absl::StrAppendFormat(
        &body,
        "wide%1$d = ExpandDims(h%1$d, axis)\nsum%1$d = AddV2(wide%1$d, "
        "row)\ntanh%1$d = Tanh(sum%1$d)\nh%2$d = Reshape(tanh%1$d, flat)\n",
        i, i + 1);
  }
  return MapOverRows(absl::StrCat(body, "return h", count));
}

// The clean-up passes work only on what `vectorize` has made, so each is timed
// after it. The cost of one is the difference to `vectorize` alone.
void RunPasses(benchmark::State& state, const OptimizeOptions& options) {
  const proto::GraphDef original = Layers(static_cast<int>(state.range()) / 4);
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    proto::GraphDef graph = original;
    state.ResumeTiming();
    if (!Optimize(graph, options).ok()) state.SkipWithError("it failed");
  }
  state.SetItemsProcessed(state.iterations() * state.range());
}

void Register(const std::string& name, const std::vector<std::string>& passes) {
  benchmark::RegisterBenchmark(name, RunPasses,
                               OptimizeOptions{.passes = passes})
      ->Arg(1000)
      ->Arg(10000)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

}  // namespace hoist

int main(int argc, char** argv) {
  hoist::Register("none", {});
  hoist::Register("default", {"default"});
  hoist::Register("vectorize", {"vectorize"});
  for (const hoist::Pass& pass : hoist::BuiltinPasses()) {
    const std::string name(pass.name);
    if (name != "vectorize")
      hoist::Register("vectorize," + name, {"vectorize", name});
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
