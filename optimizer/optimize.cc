#include "hoist/optimizer/optimize.h"

#include <string>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/io/files.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/optimizer/formats/meta_graph.h"
#include "hoist/optimizer/pipeline/pipeline.h"
#include "hoist/proto/saved_model.pb.h"

namespace hoist {
namespace {

absl::StatusOr<Report> RunOnLibrary(proto::FunctionDefLibrary& library,
                                    const OptimizeOptions& options,
                                    const Scope& scope) {
  proto::GraphDef graph;
  graph.mutable_library()->Swap(&library);
  const absl::Cleanup give_back = [&] {
    graph.mutable_library()->Swap(&library);
  };
  return RunPipeline(graph, options, scope);
}

template <typename Message>
absl::StatusOr<Report> OptimizeAs(std::string& bytes,
                                  const OptimizeOptions& options) {
  google::protobuf::Arena arena;
  Message& message = *google::protobuf::Arena::Create<Message>(&arena);
  if (!message.ParseFromString(bytes)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the bytes are not a binary ", Message::descriptor()->name()));
  }
  HOIST_ASSIGN_OR_RETURN(Report report, Optimize(message, options));
  HOIST_ASSIGN_OR_RETURN(bytes, SerializeDeterministically(message));
  return report;
}

}  // namespace

absl::StatusOr<Report> Optimize(proto::GraphDef& graph,
                                const OptimizeOptions& options) {
  return RunPipeline(graph, options, {});
}

absl::StatusOr<Report> Optimize(proto::FunctionDefLibrary& library,
                                const OptimizeOptions& options) {
  return RunOnLibrary(library, options, {});
}

absl::StatusOr<Report> Optimize(proto::MetaGraphDef& meta_graph,
                                const OptimizeOptions& options) {
  return OptimizeMetaGraph(meta_graph, options, nullptr);
}

absl::StatusOr<Report> OptimizeSerialized(std::string& bytes, MessageKind kind,
                                          const OptimizeOptions& options) {
  switch (kind) {
    case MessageKind::kGraphDef:
      return OptimizeAs<proto::GraphDef>(bytes, options);
    case MessageKind::kFunctionDefLibrary:
      return OptimizeAs<proto::FunctionDefLibrary>(bytes, options);
    case MessageKind::kMetaGraphDef:
      return OptimizeAs<proto::MetaGraphDef>(bytes, options);
  }
  return absl::InvalidArgumentError("there is no such kind of message");
}

absl::StatusOr<LoopReport> VectorizeMapDefun(proto::FunctionDefLibrary& library,
                                             std::string_view function,
                                             std::string_view node,
                                             const OptimizeOptions& options) {
  OptimizeOptions own = options;
  own.passes = {"default"};
  own.custom_passes.clear();
  own.fetch.clear();
  own.batch_functions.clear();
  const Scope scope{
      .functions = {std::string(function)},
      .only_loop = NodeName{std::string(function), std::string(node)}};
  HOIST_ASSIGN_OR_RETURN(const Report report,
                         RunOnLibrary(library, own, scope));
  return report.loops.front();
}

}  // namespace hoist
