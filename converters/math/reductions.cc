#include "hoist/converters/common/rules.h"
#include "hoist/converters/math/families.h"

namespace hoist {
namespace {

absl::Status ConvertAlongAxes(Conversion& c) {
  return c.ReuseOp({c.Batched(0), c.BatchedAxis(c.Uniform(1), c.InputRank(0))});
}

}  // namespace

void RegisterReductions(LiftingRegistry& registry) {
  registry.Add({"All", "Any", "ArgMax", "ArgMin", "EuclideanNorm", "Max",
                "Mean", "Min", "Prod", "Sum"},
               ConvertAlongAxes, "the axes are uniform");
  registry.Add({"Cumprod", "Cumsum", "CumulativeLogsumexp"}, ConvertAlongAxes,
               "the axis is uniform");
}

}  // namespace hoist
