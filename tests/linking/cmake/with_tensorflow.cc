// Optimizes examples/normalize.pbtxt, held in TensorFlow's own classes, and
// runs it in a session of the same process: once as stock ops, and once as a
// row program, with the plug-in.

#include <dlfcn.h>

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

absl::Status OptimizeAndRun(const char* path, const std::string& target) {
  tensorflow::GraphDef graph;
  std::ifstream file(path);
  google::protobuf::io::IstreamInputStream text(&file);
  if (!google::protobuf::TextFormat::Parse(&text, &graph))
    return absl::InternalError("the example does not parse");

  std::string bytes = graph.SerializeAsString();
  const absl::StatusOr<hoist::Report> report = hoist::OptimizeSerialized(
      bytes, hoist::MessageKind::kGraphDef, {.target = target});
  if (!report.ok()) return report.status();
  if (!graph.ParseFromString(bytes) || graph.library().function_size() != 0)
    return absl::InternalError("the loop remains");
  if (bytes.find("HoistRows") == std::string::npos && target == "hoist")
    return absl::InternalError("nothing was compiled");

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
  if (argc != 3) return 1;
  absl::Status status = OptimizeAndRun(argv[1], "tensorflow");
  if (dlopen(argv[2], RTLD_NOW) == nullptr)
    status.Update(absl::NotFoundError(dlerror()));
  status.Update(OptimizeAndRun(argv[1], "hoist"));
  std::cout << status << "\n";
  return status.ok() ? 0 : 1;
}
