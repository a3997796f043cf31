// Links Hoist, and teaches it an op that TensorFlow does not have.
//
//   tools/bazel run //examples:custom_converter

#include <iostream>

#include "google/protobuf/text_format.h"
#include "hoist/optimizer/optimize.h"

namespace {

// SmoothAlong(x, axis) keeps the shape of x.
constexpr char kSignature[] = R"pb(
  op {
    name: "SmoothAlong"
    input_arg { name: "x" type: DT_FLOAT }
    output_arg { name: "y" type: DT_FLOAT }
    attr { name: "axis" type: "int" }
  }
)pb";

constexpr char kGraph[] = R"pb(
  node {
    name: "signals"
    op: "Placeholder"
    attr {
      key: "dtype"
      value { type: DT_FLOAT }
    }
  }
  node {
    name: "smoothed"
    op: "MapDefun"
    input: "signals"
    attr {
      key: "f"
      value { func { name: "smooth" } }
    }
    attr {
      key: "Targuments"
      value { list { type: DT_FLOAT } }
    }
    attr {
      key: "output_types"
      value { list { type: DT_FLOAT } }
    }
    attr {
      key: "output_shapes"
      value { list { shape { unknown_rank: true } } }
    }
  }
  library {
    function {
      signature {
        name: "smooth"
        input_arg { name: "signal" type: DT_FLOAT }
        output_arg { name: "result" type: DT_FLOAT }
      }
      node_def {
        name: "along_time"
        op: "SmoothAlong"
        input: "signal"
        attr {
          key: "axis"
          value { i: 0 }
        }
      }
      ret { key: "result" value: "along_time:y:0" }
    }
  }
)pb";

// The rows become axis 0, so the op works one axis further right.
absl::Status ConvertSmoothAlong(hoist::Conversion& c) {
  const int64_t axis = c.BatchedAxis(c.Attr<int64_t>("axis"), c.InputRank(0));
  return c.ReuseOp({c.Batched(0)}, {{"axis", axis}});
}

}  // namespace

int main() {
  using google::protobuf::TextFormat;
  hoist::OptimizeOptions options;
  hoist::proto::GraphDef graph;
  if (!TextFormat::ParseFromString(kSignature, &options.custom_ops) ||
      !TextFormat::ParseFromString(kGraph, &graph))
    return 1;
  options.custom_converters.Add("SmoothAlong", ConvertSmoothAlong);

  const absl::StatusOr<hoist::Report> report = hoist::Optimize(graph, options);
  if (!report.ok()) {
    std::cerr << report.status() << "\n";
    return 1;
  }
  std::cout << report->Summary();
  return report->has_loops() ? 1 : 0;
}
