// Gives the same bytes to every reader of files. Each gives an error, or
// something that holds together.

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "hoist/graph/io/files.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/proto/saved_model.pb.h"
#include "hoist/tools/cli/verify/tensor.h"

namespace hoist {
namespace {

void Require(bool holds, const char* what) {
  if (holds) return;
  std::cout << what << '\n' << std::flush;
  std::abort();
}

template <typename Message>
void ReadGraphs(const std::string& path, Format format) {
  Message message;
  if (!ReadMessage(path, format, message).ok()) return;
  const absl::StatusOr<std::string> before =
      SerializeDeterministically(message);
  Optimize(message, {.passes = {}, .draw = true}).IgnoreError();
  Require(SerializeDeterministically(message) == before,
          "the message changed without a pass");
}

void ReadAll(const std::string& path) {
  for (const Format format : {Format::kText, Format::kBinary}) {
    ReadGraphs<proto::GraphDef>(path, format);
    ReadGraphs<proto::FunctionDefLibrary>(path, format);
    ReadGraphs<proto::MetaGraphDef>(path, format);
    if (OptimizeOptions options;
        ReadMessage(path, format, options.custom_ops).ok()) {
      proto::GraphDef graph;
      for (const proto::OpDef& op : options.custom_ops.op()) {
        proto::NodeDef& node = *graph.add_node();
        node.set_name(op.name());
        node.set_op(op.name());
      }
      Optimize(graph, options).IgnoreError();
    }
  }
  if (const absl::StatusOr<Tensor> tensor = ReadNpy(path); tensor.ok()) {
    Require(
        tensor->dtype == DType::kString
            ? tensor->strings.size() == tensor->size()
            : tensor->bytes.size() == tensor->size() * ByteSize(tensor->dtype),
        "the array's elements do not fill its shape");
  }
}

}  // namespace
}  // namespace hoist

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const int file = memfd_create("input", 0);
  hoist::Require(write(file, data, size) == size, "cannot write the input");
  hoist::ReadAll(absl::StrCat("/proc/self/fd/", file));
  close(file);
  return 0;
}
