// For any binary GraphDef, Optimize() gives a valid graph, or else an error and
// the graph as it was.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <string>

#include "hoist/graph/io/files.h"
#include "hoist/graph/module/module.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/tests/fuzz/mutator.h"

namespace hoist {
namespace {

// Hoist does not read `min_consumer`, so its bits can choose the options.
OptimizeOptions OptionsFor(const proto::GraphDef& graph) {
  const auto bit = [&](int position) {
    return (graph.versions().min_consumer() >> position & 1) != 0;
  };
  constexpr const char* kTargets[] = {"tensorflow", "hoist",  "gpu",
                                      "xla",        "tflite", "onnx"};
  const uint32_t target = graph.versions().min_consumer() >> 11 & 7;
  OptimizeOptions options{.batch_seeded_random = bit(4),
                          .leftover_map_defun = bit(5),
                          .max_batch = bit(6) ? 2 : 0,
                          .draw = bit(7),
                          .target = kTargets[target % std::size(kTargets)]};
  if (bit(10)) options.memory_budget = 4096;
  if (bit(8)) options.passes.emplace_back("fuse_unary_ops");
  if (bit(9) && !graph.library().function().empty())
    options.batch_functions = {
        {graph.library().function(0).signature().name()}};
  return options;
}

absl::Status Check(proto::GraphDef& graph) {
  const absl::StatusOr<std::string> before = SerializeDeterministically(graph);
  const absl::StatusOr<Report> report = Optimize(graph, OptionsFor(graph));
  if (!report.ok()) {
    return SerializeDeterministically(graph) == before
               ? absl::OkStatus()
               : absl::InternalError("a call that failed changed the graph");
  }
  if (report->Summary().empty() || ToJson(*report).empty())
    return absl::InternalError("the report is empty");
  return Module::Import(graph).status();
}

}  // namespace
}  // namespace hoist

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hoist::proto::GraphDef graph;
  if (!graph.ParseFromArray(data, static_cast<int>(size))) return -1;
  if (const absl::Status status = hoist::Check(graph); !status.ok()) {
    std::cout << status << '\n' << std::flush;
    std::abort();
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  hoist::Dice dice(seed);
  hoist::proto::GraphDef graph;
  if (!graph.ParseFromArray(data, static_cast<int>(size))) graph.Clear();
  if (dice.OneIn(12))
    graph.mutable_versions()->set_min_consumer(dice.Below(1 << 14));
  if (dice.OneIn(3) || !hoist::MutateNode(dice, graph))
    hoist::MutateField(dice, graph);
  return graph.SerializeToArray(data, static_cast<int>(max_size))
             ? graph.ByteSizeLong()
             : size;
}
