#include "hoist/graph/shape_rules/rules.h"

namespace hoist {

void AddSegmentRules(ShapeRules&) {}

}  // namespace hoist
