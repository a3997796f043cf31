// Checks, prints and reads of variables. The engine keeps what writes in a
// loop.

#include <cstdint>
#include <string>

#include "hoist/converters/common/rules.h"
#include "hoist/converters/control_flow/families.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// The message shows the data of the first row that fails.
absl::Status ConvertAssert(Lifting& c) {
  const Value holds = c.Reshape(c.Batched(0), c.Vector({c.rows()}));
  const Value failing =
      c.Squeeze(c.Op("Where", {c.Op("LogicalNot", {holds})}), {1});
  const Value first = c.Subvector(failing, 0, 1);
  Operands inputs = {c.Op("All", {holds, 0})};
  for (int i = 1; i < c.num_inputs(); ++i)
    inputs.emplace_back(c.IsBatched(i) ? c.Gather(c.Input(i), first)
                                       : c.Input(i));
  return c.ReuseOp(inputs);
}

// One call prints the same bytes as one for each row.
absl::Status ConvertPrint(Lifting& c) {
  if (c.Attr<std::string>("output_stream").starts_with("log("))
    return c.Decline("it writes a log entry for each row");
  const Value lines =
      c.Op("StringJoin", {c.Batched(0), c.String(c.Attr<std::string>("end"))});
  return c.ReuseOp({c.Op("ReduceJoin", {lines, 0})}, {{"end", ""}});
}

absl::Status ConvertResourceGather(Lifting& c) {
  if (c.Attr<int64_t>("batch_dims") != 0)
    return c.Decline("it has `batch_dims`");
  return c.ReuseOp({c.Uniform(0), c.Batched(1)});
}

}  // namespace

void RegisterEffects(LiftingRegistry& tensors) {
  tensors.Add("Assert", ConvertAssert);
  tensors.Add(
      "PrintV2", ConvertPrint,
      "it is the only side effect of the map, and does not write to a log");
  tensors.Add("ResourceGather", ConvertResourceGather, "`batch_dims` is 0");
  tensors.Add("ResourceGatherNd", ConvertResourceGather);
}

}  // namespace hoist
