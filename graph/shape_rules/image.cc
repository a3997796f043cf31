#include "hoist/graph/shape_rules/rules.h"

namespace hoist {

void AddImageRules(ShapeRules&) {}

}  // namespace hoist
