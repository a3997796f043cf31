// What Hoist can do, as text.

#ifndef HOIST_OPTIMIZER_PIPELINE_CATALOG_H_
#define HOIST_OPTIMIZER_PIPELINE_CATALOG_H_

#include <string>

namespace hoist {

// A line for each pass: its name, a tab and what it does.
std::string ListPasses();

// A line for each op that has a converter, with a tab and its conditions if it
// has any.
std::string ListOps();

// A line for each op that takes or makes rows of their own sizes: its name, a
// tab, the forms that it takes, a tab, and "source" if it makes them from
// others.
std::string ListIrregularOps();

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PIPELINE_CATALOG_H_
