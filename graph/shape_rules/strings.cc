#include "hoist/graph/shape_rules/rules.h"

namespace hoist {

void AddStringRules(ShapeRules&) {}

}  // namespace hoist
