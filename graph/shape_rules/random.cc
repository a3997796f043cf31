#include "hoist/graph/shape_rules/rules.h"

namespace hoist {

void AddRandomRules(ShapeRules&) {}

}  // namespace hoist
