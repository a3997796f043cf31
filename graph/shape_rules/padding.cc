#include "hoist/graph/shape_rules/rules.h"

namespace hoist {

void AddPaddingRules(ShapeRules&) {}

}  // namespace hoist
