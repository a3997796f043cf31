// A public include path.

#ifndef HOIST_VECTORIZATION_REPORT_H_
#define HOIST_VECTORIZATION_REPORT_H_

#include "hoist/vectorization/reasons/report.h"  // IWYU pragma: export

#endif  // HOIST_VECTORIZATION_REPORT_H_
