// Hoist's public interface. With the headers that this one includes, it is all
// that a program may depend on.
//
//   hoist::proto::GraphDef graph = ...;
//   absl::StatusOr<hoist::Report> report = hoist::Optimize(graph);
//   if (report.ok()) std::cerr << report->Summary();
//
// Every function may be called from several threads at once, on different
// graphs. A call that fails leaves its argument as it was.

#ifndef HOIST_OPTIMIZER_OPTIMIZE_H_
#define HOIST_OPTIMIZER_OPTIMIZE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/proto/graph.pb.h"
#include "hoist/proto/op_def.pb.h"
#include "hoist/vectorization/conversion/registry.h"
#include "hoist/vectorization/reasons/report.h"

namespace hoist {

namespace proto {
class MetaGraphDef;
}  // namespace proto

// A pass of the user's own. It returns whether it has changed the graph, which
// is then validated.
struct CustomPass {
  std::string name;
  std::function<absl::StatusOr<bool>(proto::GraphDef&)> run;
};

// Asks for a function "<name>_batched", which does for many rows at once what
// the function `name` does for one. Its arguments and results have the same
// names, and the rows along a new axis 0.
struct BatchFunction {
  std::string name;
  // The arguments that all rows share, and that get no new axis: by name or by
  // position. Resources and variants always are.
  std::vector<std::string> uniform_args;
};

struct OptimizeOptions {
  // The passes to run, in order. "default" stands for Hoist's default passes
  // and then all of `custom_passes`.
  std::vector<std::string> passes = {"default"};

  // The nodes of the top graph that must survive, with their names and output
  // positions. If empty, those that nothing consumes. Placeholders always do.
  // A node that is named here can also be fed.
  std::vector<std::string> fetch;

  // Also batches random ops that have a fixed seed. They keep their
  // distribution, but each row draws other numbers than before.
  bool batch_seeded_random = false;

  // What cannot be hoisted out of a While stays in a MapDefun, which is faster,
  // but has no gradient and runs only on a CPU.
  bool leftover_map_defun = false;

  // A hoisted body gets at most this many rows at once, in a loop over chunks.
  // With 0, the chunks follow from `memory_budget`.
  int max_batch = 0;

  // Functions to add to the library, before any pass runs.
  std::vector<BatchFunction> batch_functions;

  // Fills in Report::dot.
  bool draw = false;

  // For showing progress: called before each pass, the first of which has the
  // position 1.
  std::function<void(std::string_view pass, int position, int count)> on_pass;

  // The signatures of ops that TensorFlow itself does not have.
  proto::OpList custom_ops;
  // Converters for such ops, or in the place of Hoist's own.
  ConverterRegistry custom_converters;
  std::vector<CustomPass> custom_passes;

  // What the result is for: stock "tensorflow", "gpu", "xla", "tflite" or
  // "onnx"; or "hoist", which is TensorFlow with Hoist's plug-in. There maps
  // become row programs, which are faster, run only on a CPU and have no
  // gradient.
  std::string target = "tensorflow";

  // The most bytes that large intermediates of a map may hold at one time. The
  // work on them is run in chunks, or stays in its loop where that is faster.
  // With 0, all that can be batched is, and on the whole batch.
  int64_t memory_budget = int64_t{128} << 20;
};

// Rewrites the loops in a graph and in its functions as batched ops. A loop
// that has to stay is no error; the report says why it did.
absl::StatusOr<Report> Optimize(proto::GraphDef& graph,
                                const OptimizeOptions& options = {});
absl::StatusOr<Report> Optimize(proto::FunctionDefLibrary& library,
                                const OptimizeOptions& options = {});
// Also keeps whatever a signature, saver, collection or object names. The
// message is defined in "hoist/proto/saved_model.pb.h".
absl::StatusOr<Report> Optimize(proto::MetaGraphDef& meta_graph,
                                const OptimizeOptions& options = {});

// Rewrites every graph of the SavedModel in the folder `input`, and writes it
// to the folder `output` with copies of its other files. That appears whole or
// not at all. It replaces an empty folder, with `overwrite` a SavedModel too,
// and nothing else; and it keeps the permissions of what it replaces.
absl::StatusOr<Report> OptimizeSavedModel(const std::string& input,
                                          const std::string& output,
                                          const OptimizeOptions& options = {},
                                          bool overwrite = false);

// The report as JSON. docs/command.md describes the format.
std::string ToJson(const Report& report);

enum class MessageKind : uint8_t {
  kGraphDef,
  kFunctionDefLibrary,
  kMetaGraphDef
};

// The same on a binary message, for programs that hold TensorFlow's own
// classes.
absl::StatusOr<Report> OptimizeSerialized(std::string& bytes, MessageKind kind,
                                          const OptimizeOptions& options = {});

// Rewrites only the MapDefun `node` of `function`. Does not use the options'
// `passes`, `custom_passes` and `fetch`.
absl::StatusOr<LoopReport> VectorizeMapDefun(
    proto::FunctionDefLibrary& library, std::string_view function,
    std::string_view node, const OptimizeOptions& options = {});

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_OPTIMIZE_H_
