// The command: reads a graph, optimizes it and writes it.

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <new>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/io/files.h"
#include "hoist/graph/io/text.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/target/target.h"
#include "hoist/optimizer/formats/saved_model.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/optimizer/pipeline/catalog.h"
#include "hoist/proto/saved_model.pb.h"
#include "hoist/tools/cli/path_checks.h"
#include "hoist/tools/cli/progress.h"
#include "hoist/tools/cli/verify/verifier.h"

namespace {
// Every value that --feed has had. Abseil itself keeps only the last.
std::vector<std::string>& FeedFlags() {
  static auto* const kFeeds = new std::vector<std::string>;
  return *kFeeds;
}
}  // namespace

// kUsage describes these.
ABSL_FLAG(std::string, feed, "", "").OnUpdate([] {
  if (!absl::GetFlag(FLAGS_feed).empty())
    FeedFlags().push_back(absl::GetFlag(FLAGS_feed));
});
ABSL_FLAG(std::string, input, "", "");
ABSL_FLAG(std::string, output, "", "");
ABSL_FLAG(std::string, message, "GraphDef", "");
ABSL_FLAG(bool, binary_streams, false, "");
ABSL_FLAG(std::vector<std::string>, passes, {"default"}, "");
ABSL_FLAG(std::vector<std::string>, fetch, {}, "");
ABSL_FLAG(std::string, op_defs, "", "");
ABSL_FLAG(bool, batch_seeded_random, false, "");
ABSL_FLAG(std::string, target, "tensorflow", "");
ABSL_FLAG(std::string, plugin, "", "");
ABSL_FLAG(std::string, leftover, "auto", "");
ABSL_FLAG(int, max_batch, 0, "");
ABSL_FLAG(int64_t, memory_budget, hoist::OptimizeOptions().memory_budget, "");
ABSL_FLAG(std::string, batch_function, "", "");
ABSL_FLAG(std::vector<std::string>, uniform_args, {}, "");
ABSL_FLAG(bool, overwrite, false, "");
ABSL_FLAG(std::string, report, "", "");
ABSL_FLAG(std::string, dot, "", "");
ABSL_FLAG(bool, verify, false, "");
ABSL_FLAG(std::string, tensorflow, "", "");
ABSL_FLAG(bool, strict, false, "");

ABSL_FLAG(bool, list_passes, false, "");
ABSL_FLAG(bool, list_ops, false, "");
ABSL_FLAG(bool, list_irregular_ops, false, "");

namespace hoist {
namespace {

constexpr std::string_view kVersion = "0.1.0";

constexpr std::string_view kUsage =
    R"(Rewrites the per-row loops of a TensorFlow graph as batched ops.

Usage: optimize_graph --input=PATH --output=PATH [flags]

Input and output
  --input=PATH           .pbtxt, .textproto or .txtpb is text, .pb is binary, a
  --output=PATH          folder is a SavedModel, and - is a standard stream.
  --message=KIND         GraphDef (default), FunctionDefLibrary or MetaGraphDef.
  --binary_streams       The standard streams are binary, not text.
  --overwrite            Replace the output if it is a SavedModel already.
  --op_defs=FILE         An OpList with the signatures of custom ops.

The rewrite
  --target=NAME          What the result is for: tensorflow (the default), gpu,
                         xla, tflite or onnx. With hoist, maps become row
                         programs: faster, but they need Hoist's plug-in and a
                         CPU, and have no gradient.
  --passes=a,b           The passes to run. "--passes=" runs none.
  --fetch=a,b            The nodes that must survive. By default, every node
                         that nothing consumes.
  --leftover=map_defun   Keep what cannot be hoisted out of a While in a
                         MapDefun: faster, but CPU-only and without a gradient.
  --memory_budget=BYTES  Run work on large intermediates in chunks that hold at
                         most this much; by default 134217728. With 0, batch
                         all that can be, whatever it costs.
  --max_batch=N          Run hoisted bodies on at most N rows at once instead.
  --batch_seeded_random  Also batch random ops that have a fixed seed.
  --batch_function=NAME  Add NAME_batched, a batched version of that function.
  --uniform_args=a,b     Its arguments that all rows share, by name or position.

Seeing and checking the result
  --report=FILE          Write what was hoisted and what was not, as JSON.
  --dot=FILE             Draw the result, for Graphviz.
  --strict               Fail if a loop remains.
  --verify               Run both graphs in TensorFlow, and compare them.
  --feed NAME=FILE.npy   An input for --verify. May be repeated.
  --tensorflow=PATH      libtensorflow_cc.so.2, or the folder that has it.
  --plugin=FILE          libhoist_tf_kernels.so, to verify row programs.

Information
  --list_passes, --list_ops, --list_irregular_ops, --version, --help

Examples
  optimize_graph --input=frozen.pb --output=fast.pb --verify
  optimize_graph --input=model/ --output=fast_model/ --report=report.json
  optimize_graph --input=in.pbtxt --output=- --fetch=logits --strict

Exit status: 0 done, 1 bad input or flags, 2 a loop remains under --strict,
3 --verify found a difference. On any status but 0, nothing is written.
)";

enum ExitStatus : uint8_t {
  kDone = 0,
  kBadInput = 1,
  kLoopRemains = 2,
  kDiffers = 3
};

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
      .batch_seeded_random = absl::GetFlag(FLAGS_batch_seeded_random),
      .leftover_map_defun = absl::GetFlag(FLAGS_leftover) == "map_defun",
      .max_batch = absl::GetFlag(FLAGS_max_batch),
      .draw = !absl::GetFlag(FLAGS_dot).empty(),
      .target = absl::GetFlag(FLAGS_target),
      .memory_budget = absl::GetFlag(FLAGS_memory_budget)};
  HOIST_RETURN_IF_ERROR(Target::Named(options.target).status());
  if (const std::string kind = absl::GetFlag(FLAGS_leftover);
      kind != "map_defun" && kind != "auto")
    return absl::InvalidArgumentError(
        absl::StrCat("--leftover is auto or map_defun, not '", kind, "'"));
  if (const std::string name = absl::GetFlag(FLAGS_batch_function);
      !name.empty()) {
    options.batch_functions = {{name, absl::GetFlag(FLAGS_uniform_args)}};
  } else if (!absl::GetFlag(FLAGS_uniform_args).empty()) {
    return absl::InvalidArgumentError("--uniform_args needs --batch_function");
  }
  if (const std::string path = absl::GetFlag(FLAGS_op_defs); !path.empty()) {
    HOIST_RETURN_IF_ERROR(Read(path, options.custom_ops));
  }
  return options;
}

RunPaths PathsFromFlags() {
  RunPaths paths{.input = absl::GetFlag(FLAGS_input),
                 .output = absl::GetFlag(FLAGS_output),
                 .sources = {{"--op_defs", absl::GetFlag(FLAGS_op_defs)},
                             {"--tensorflow", absl::GetFlag(FLAGS_tensorflow)},
                             {"--plugin", absl::GetFlag(FLAGS_plugin)}},
                 .results = {{"--report", absl::GetFlag(FLAGS_report)},
                             {"--dot", absl::GetFlag(FLAGS_dot)}}};
  for (const std::string& feed : FeedFlags())
    paths.sources.push_back({"--feed", feed.substr(feed.find('=') + 1)});
  return paths;
}

const proto::GraphDef* GraphIn(const proto::GraphDef& graph) { return &graph; }
const proto::GraphDef* GraphIn(const proto::MetaGraphDef& meta_graph) {
  return &meta_graph.graph_def();
}
const proto::GraphDef* GraphIn(const proto::FunctionDefLibrary&) {
  return nullptr;
}

// One run of the command. Nothing is put in place until all has succeeded.
class Command {
 public:
  absl::StatusOr<ExitStatus> Run() {
    if (input_.empty() || output_.empty())
      return absl::InvalidArgumentError(
          "--input and --output are needed; see --help");
    HOIST_RETURN_IF_ERROR(CheckPaths(PathsFromFlags()));
    HOIST_ASSIGN_OR_RETURN(options_, OptionsFromFlags());
    options_.on_pass = [this](std::string_view pass, int position, int count) {
      progress_.Begin(
          absl::StrCat("pass ", position, " of ", count, ", ", pass));
    };
    if (absl::GetFlag(FLAGS_verify)) {
      progress_.Begin("loading TensorFlow");
      HOIST_ASSIGN_OR_RETURN(Verifier verifier,
                             Verifier::Create(absl::GetFlag(FLAGS_tensorflow),
                                              FeedFlags(), verifier_log_));
      verifier_.emplace(std::move(verifier));
      if (const std::string plugin = absl::GetFlag(FLAGS_plugin);
          !plugin.empty()) {
        HOIST_RETURN_IF_ERROR(TensorFlow::LoadPlugin(plugin));
      } else if (options_.target == "hoist") {
        return absl::InvalidArgumentError(
            "--verify with --target=hoist needs --plugin");
      }
    } else if (!FeedFlags().empty()) {
      return absl::InvalidArgumentError("--feed needs --verify");
    }
    // Whoever types the input needs the line.
    progress_.Begin(input_ == "-" && isatty(STDIN_FILENO) != 0 ? ""
                                                               : "reading");
    const absl::Status status = Rewrite();
    progress_.Pause();
    if (refusal_ != kDone) {
      std::cerr << "optimize_graph: " << status.message() << "\n";
      return refusal_;
    }
    HOIST_RETURN_IF_ERROR(status);
    return kDone;
  }

 private:
  absl::Status Rewrite() {
    if (std::error_code ignored; std::filesystem::is_directory(input_, ignored))
      return RewriteFolder();
    const std::string kind = absl::GetFlag(FLAGS_message);
    if (kind == "GraphDef") return RewriteFile<proto::GraphDef>();
    if (kind == "FunctionDefLibrary")
      return RewriteFile<proto::FunctionDefLibrary>();
    if (kind == "MetaGraphDef") return RewriteFile<proto::MetaGraphDef>();
    return absl::InvalidArgumentError(absl::StrCat(
        "--message is GraphDef, FunctionDefLibrary or MetaGraphDef, not '",
        kind, "'"));
  }

  template <typename Message>
  absl::Status RewriteFile() {
    Message& message = *google::protobuf::Arena::Create<Message>(&arena_);
    HOIST_RETURN_IF_ERROR(Read(input_, message));
    HOIST_ASSIGN_OR_RETURN(const Format output_format, FormatFor(output_));
    if (verifier_ && GraphIn(message) == nullptr)
      return absl::InvalidArgumentError(
          "--verify needs a graph to run, and a library has none");
    const proto::GraphDef original =
        verifier_ ? *GraphIn(message) : proto::GraphDef();
    const absl::StatusOr<Report> report = Optimize(message, options_);
    if (!report.ok())
      return absl::InvalidArgumentError(
          absl::StrCat(input_, ": ", report.status().message()));
    HOIST_RETURN_IF_ERROR(Approve(*report, [&] {
      return verifier_->CompareGraphs(original, *GraphIn(message), options_);
    }));
    StagedFile output(output_, input_);
    HOIST_RETURN_IF_ERROR(output.Write(message, output_format));
    HOIST_RETURN_IF_ERROR(CommitOtherResults());
    return output.Commit();
  }

  absl::Status RewriteFolder() {
    if (output_ == "-" || FormatOf(output_).ok())
      return absl::InvalidArgumentError(
          "the input is a SavedModel, so --output must name a folder");
    const auto approve = [&](const Report& report, const std::string& staged) {
      HOIST_RETURN_IF_ERROR(Approve(report, [&] {
        return verifier_->CompareSavedModels(input_, staged);
      }));
      return CommitOtherResults();
    };
    return RewriteSavedModel(input_, output_, options_,
                             absl::GetFlag(FLAGS_overwrite), approve)
        .status();
  }

  // All that comes between the rewrite and the writing of its result.
  absl::Status Approve(const Report& report,
                       absl::FunctionRef<absl::StatusOr<bool>()> compare) {
    progress_.Pause();
    if (!options_.passes.empty() || !report.loops.empty())
      std::cerr << report.Summary();
    if (absl::GetFlag(FLAGS_strict) && report.has_loops())
      return Refuse(kLoopRemains, "a loop remains, and --strict was given");
    if (verifier_) {
      progress_.Begin("verifying");
      const absl::StatusOr<bool> agree = compare();
      progress_.Pause();
      std::cerr << verifier_log_.view();
      HOIST_RETURN_IF_ERROR(agree.status());
      if (!*agree)
        return Refuse(kDiffers, "the results differ, so nothing was written");
    }
    if (output_ != "-") progress_.Begin("writing");
    if (!absl::GetFlag(FLAGS_report).empty())
      HOIST_RETURN_IF_ERROR(report_file_.Write(ToJson(report)));
    return options_.draw ? dot_file_.Write(report.dot) : absl::OkStatus();
  }

  // The output comes last, so that a run which fails has never replaced it.
  absl::Status CommitOtherResults() {
    HOIST_RETURN_IF_ERROR(report_file_.Commit());
    return dot_file_.Commit();
  }

  absl::Status Refuse(ExitStatus status, std::string_view why) {
    refusal_ = status;
    return absl::FailedPreconditionError(why);
  }

  const std::string input_ = absl::GetFlag(FLAGS_input);
  const std::string output_ = absl::GetFlag(FLAGS_output);
  StagedFile report_file_{absl::GetFlag(FLAGS_report)};
  StagedFile dot_file_{absl::GetFlag(FLAGS_dot)};
  google::protobuf::Arena arena_;
  OptimizeOptions options_;
  Progress progress_;
  std::ostringstream verifier_log_;
  std::optional<Verifier> verifier_;
  ExitStatus refusal_ = kDone;
};

absl::StatusOr<ExitStatus> Run(int argc, char** argv) {
  for (const std::string_view argument : absl::MakeSpan(argv, argc)) {
    if (argument == "--help" || argument == "-h") {
      std::cout << kUsage;
    } else if (argument == "--version") {
      std::cout << "optimize_graph (Hoist) " << kVersion << "\n";
    } else {
      continue;
    }
    return kDone;
  }
  if (const std::vector<char*> rest = absl::ParseCommandLine(argc, argv);
      rest.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected argument '", rest[1], "'; see --help"));
  }
  if (absl::GetFlag(FLAGS_list_passes)) std::cout << ListPasses();
  if (absl::GetFlag(FLAGS_list_ops)) std::cout << ListOps();
  if (absl::GetFlag(FLAGS_list_irregular_ops)) std::cout << ListIrregularOps();
  if (absl::GetFlag(FLAGS_list_passes) || absl::GetFlag(FLAGS_list_ops) ||
      absl::GetFlag(FLAGS_list_irregular_ops))
    return kDone;

  // `bazel run` starts programs in another folder.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
      folder != nullptr && chdir(folder) != 0) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot enter ", folder));
  }
  return Command().Run();
}

}  // namespace
}  // namespace hoist

int main(int argc, char** argv) {
  // A closed pipe is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::set_new_handler([] {
    std::cerr << "optimize_graph: out of memory\n";
    std::_Exit(hoist::kBadInput);
  });
  const absl::StatusOr<hoist::ExitStatus> status = hoist::Run(argc, argv);
  if (status.ok()) return *status;
  std::cerr << "optimize_graph: " << hoist::Printable(status.status().message())
            << "\n";
  return hoist::kBadInput;
}
