#include "hoist/vectorization/engine/idle_rows.h"

#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/values/batch.h"

namespace hoist {
namespace {

// Whether a uniform input may be infinite or NaN and yet reach no live row:
// there may be none, or rows choose from it.
bool MayGiveIdleRowsInfinity(const Site& site) {
  bool is_shared = false;
  bool chooses = false;
  for (int i = 0; i < site.node.num_inputs(); ++i) {
    const Value input = site.node.inputs[i];
    if (site.inputs[i].Is<Uniform>()) {
      is_shared |= IsInexact(input.dtype()) && !IsFiniteConstant(input);
    } else {
      chooses |= !IsInexact(input.dtype());
    }
  }
  return is_shared && (chooses || site.may_be_all_idle);
}

}  // namespace

absl::Status MaskIdleRows(Graph& graph, BodyPlan& plan, Site& site) {
  const Node& node = site.node;
  const Smoothness smoothness = SmoothnessOf(node);
  const bool meets_infinity = MayGiveIdleRowsInfinity(site);
  bool finite = smoothness != Smoothness::kWild && !meets_infinity;
  Builder b(site.batcher.module(), graph, node.name);
  for (int i = 0; i < node.num_inputs(); ++i) {
    const Value input = node.inputs[i];
    Lifted& lifted = site.inputs[i];
    if (lifted.Is<Uniform>() || IsInteger(input.dtype()) ||
        input.dtype() == DType::kBool)
      continue;
    if (plan[input.node()].finite && smoothness != Smoothness::kWild &&
        (!meets_infinity || smoothness == Smoothness::kLinear))
      continue;
    if (smoothness == Smoothness::kLinear || !IsInexact(input.dtype())) {
      finite = false;
    } else {
      const Uniform ones{b.Constant(1, input.dtype())};
      lifted = lifted.WithValue(
          Batch(b, site.rows, site.sizes).Choose(site.live, lifted, ones));
    }
  }
  plan[&node].finite = finite && KindOf(node) == NodeKind::kPlain;
  return b.status();
}

}  // namespace hoist
