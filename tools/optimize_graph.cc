// The command: reads a graph, optimizes it and writes it.

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/files.h"
#include "hoist/graph/status_macros.h"
#include "hoist/graph/text.h"
#include "hoist/optimizer/catalog.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/proto/saved_model.pb.h"

// kUsage describes these.
ABSL_FLAG(std::string, input, "", "");
ABSL_FLAG(std::string, output, "", "");
ABSL_FLAG(std::string, message, "GraphDef", "");
ABSL_FLAG(bool, binary_streams, false, "");
ABSL_FLAG(std::vector<std::string>, passes, {"default"}, "");
ABSL_FLAG(std::vector<std::string>, fetch, {}, "");
ABSL_FLAG(std::string, op_defs, "", "");
ABSL_FLAG(bool, batch_seeded_random, false, "");
ABSL_FLAG(bool, strict, false, "");
ABSL_FLAG(bool, list_passes, false, "");
ABSL_FLAG(bool, list_ops, false, "");

namespace hoist {
namespace {

constexpr std::string_view kUsage =
    R"(Rewrites the per-row loops of a TensorFlow graph as batched ops.

Usage: optimize_graph --input=in.pbtxt --output=out.pbtxt [flags]

  --input=FILE           .pbtxt, .textproto or .txtpb is text, .pb is binary,
  --output=FILE          and - is a standard stream.
  --message=KIND         GraphDef (default), FunctionDefLibrary or MetaGraphDef.
  --binary_streams       The standard streams are binary, not text.
  --passes=a,b           The passes to run. "--passes=" runs none.
  --fetch=a,b            The nodes that must survive. By default, every node
                         that nothing consumes.
  --op_defs=FILE         An OpList with the signatures of custom ops.
  --batch_seeded_random  Also batch random ops that have a fixed seed.
  --strict               Fail if a loop remains.
  --list_passes          Print the passes.
  --list_ops             Print the ops that have a converter.

Exit status: 0 done, 1 bad input or flags, 2 a loop remains under --strict.
On any status but 0, nothing is written.
)";

enum ExitStatus : uint8_t { kDone = 0, kBadInput = 1, kLoopRemains = 2 };

absl::StatusOr<Format> FormatFor(const std::string& path) {
  if (path != "-") return FormatOf(path);
  return absl::GetFlag(FLAGS_binary_streams) ? Format::kBinary : Format::kText;
}

absl::Status Read(const std::string& path, google::protobuf::Message& message) {
  HOIST_ASSIGN_OR_RETURN(const Format format, FormatFor(path));
  return ReadMessage(path, format, message);
}

absl::StatusOr<OptimizeOptions> OptionsFromFlags() {
  OptimizeOptions options{
      .passes = absl::GetFlag(FLAGS_passes),
      .fetch = absl::GetFlag(FLAGS_fetch),
      .batch_seeded_random = absl::GetFlag(FLAGS_batch_seeded_random)};
  if (const std::string path = absl::GetFlag(FLAGS_op_defs); !path.empty()) {
    HOIST_RETURN_IF_ERROR(Read(path, options.custom_ops));
  }
  return options;
}

template <typename Message>
absl::StatusOr<ExitStatus> OptimizeFile(const std::string& input,
                                        const std::string& output) {
  HOIST_ASSIGN_OR_RETURN(const Format output_format, FormatFor(output));
  HOIST_ASSIGN_OR_RETURN(const OptimizeOptions options, OptionsFromFlags());
  google::protobuf::Arena arena;
  Message& message = *google::protobuf::Arena::Create<Message>(&arena);
  HOIST_RETURN_IF_ERROR(Read(input, message));
  const absl::StatusOr<Report> report = Optimize(message, options);
  if (!report.ok())
    return absl::InvalidArgumentError(
        absl::StrCat(input, ": ", report.status().message()));
  if (!options.passes.empty()) std::cerr << report->Summary();
  if (absl::GetFlag(FLAGS_strict) && report->has_loops()) {
    std::cerr << "optimize_graph: a loop remains, and --strict was given\n";
    return kLoopRemains;
  }
  HOIST_RETURN_IF_ERROR(WriteMessage(message, output_format, output));
  return kDone;
}

absl::StatusOr<ExitStatus> Run(int argc, char** argv) {
  for (const std::string_view argument : absl::MakeSpan(argv, argc)) {
    if (argument != "--help" && argument != "-h") continue;
    std::cout << kUsage;
    return kDone;
  }
  if (const std::vector<char*> rest = absl::ParseCommandLine(argc, argv);
      rest.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected argument '", rest[1], "'; see --help"));
  }
  if (absl::GetFlag(FLAGS_list_passes)) std::cout << ListPasses();
  if (absl::GetFlag(FLAGS_list_ops)) std::cout << ListOps();
  if (absl::GetFlag(FLAGS_list_passes) || absl::GetFlag(FLAGS_list_ops))
    return kDone;

  // `bazel run` starts programs in another folder.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
      folder != nullptr && chdir(folder) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot enter ", folder));
  }
  const std::string input = absl::GetFlag(FLAGS_input);
  const std::string output = absl::GetFlag(FLAGS_output);
  if (input.empty() || output.empty())
    return absl::InvalidArgumentError(
        "--input and --output are needed; see --help");
  const std::string kind = absl::GetFlag(FLAGS_message);
  if (kind == "GraphDef") return OptimizeFile<proto::GraphDef>(input, output);
  if (kind == "FunctionDefLibrary")
    return OptimizeFile<proto::FunctionDefLibrary>(input, output);
  if (kind == "MetaGraphDef")
    return OptimizeFile<proto::MetaGraphDef>(input, output);
  return absl::InvalidArgumentError(absl::StrCat(
      "--message is GraphDef, FunctionDefLibrary or MetaGraphDef, not '", kind,
      "'"));
}

}  // namespace
}  // namespace hoist

int main(int argc, char** argv) {
  // A closed pipe is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  const absl::StatusOr<hoist::ExitStatus> status = hoist::Run(argc, argv);
  if (status.ok()) return *status;
  std::cerr << "optimize_graph: " << hoist::Printable(status.status().message())
            << "\n";
  return hoist::kBadInput;
}
