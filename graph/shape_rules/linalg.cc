#include "hoist/graph/shape_rules/rules.h"

namespace hoist {

void AddLinalgRules(ShapeRules&) {}

}  // namespace hoist
