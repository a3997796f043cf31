// Optimizes examples/normalize.pbtxt, held in TensorFlow's own classes, and
// runs it in a session of the same process.

#include <fstream>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "google/protobuf/io/zero_copy_stream_impl.h"
#include "google/protobuf/text_format.h"
#include "hoist/optimizer/optimize.h"
#include "tensorflow/core/framework/graph.pb.h"
#include "tensorflow/core/public/session.h"

namespace {

absl::Status OptimizeAndRun(const char* path) {
  tensorflow::GraphDef graph;
  std::ifstream file(path);
  google::protobuf::io::IstreamInputStream text(&file);
  if (!google::protobuf::TextFormat::Parse(&text, &graph))
    return absl::InternalError("the example does not parse");

  std::string bytes = graph.SerializeAsString();
  const absl::StatusOr<hoist::Report> report =
      hoist::OptimizeSerialized(bytes, hoist::MessageKind::kGraphDef);
  if (!report.ok()) return report.status();
  if (!graph.ParseFromString(bytes) || graph.library().function_size() != 0)
    return absl::InternalError("the loop remains");

  const std::unique_ptr<tensorflow::Session> session(
      tensorflow::NewSession({}));
  tensorflow::Tensor rows(tensorflow::DT_FLOAT, {3, 4});
  rows.flat<float>().setConstant(5);
  std::vector<tensorflow::Tensor> results;
  absl::Status status = session->Create(graph);
  status.Update(session->Run({{"rows", rows}}, {"Identity"}, {}, &results));
  if (status.ok() && results[0].matrix<float>()(2, 3) != 0.25F)
    return absl::InternalError(results[0].DebugString());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const absl::Status status = OptimizeAndRun(argv[1]);
  std::cout << status << "\n";
  return status.ok() ? 0 : 1;
}
