#include "hoist/graph/shape_rules/rules.h"

namespace hoist {

void AddNnRules(ShapeRules&) {}

}  // namespace hoist
