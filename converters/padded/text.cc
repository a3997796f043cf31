#include <cstdint>
#include <string>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/rewrite/reductions.h"

namespace hoist {
namespace {

// Every item brings a separator along, and the first one is cut off afterwards.
absl::Status ConvertReduceJoin(Lifting& c) {
  const auto axes = ReducedAxes(c.node());
  if (!axes || axes->empty() || !c.IsPadded(0))
    return c.Decline("its axes are not known");
  const Padded x = c.PaddedInput(0);
  const auto separator = c.Attr<std::string>("separator");
  const Value items =
      x.WithValue(c.Op("StringJoin", {c.String(separator), x.value()}))
          .Filled(c, c.String(""));
  const Value joined =
      c.Reuse({items, c.BatchedAxis(c.Uniform(1), c.InputRank(0))},
              {{"separator", ""}});
  const Value length = c.Op("StringLength", {joined});
  return c.ReturnLifted(
      {Reduced(c, x, *axes)
           .WithValue(
               c.Op("Substr",
                    {joined, c.Op("Minimum", {length, std::ssize(separator)}),
                     length}))});
}

}  // namespace

void RegisterPaddedText(LiftingRegistry& padded) {
  padded.Add("ReduceJoin", ConvertReduceJoin);
}

}  // namespace hoist
