#ifndef HOIST_GRAPH_IR_STATUS_MACROS_H_
#define HOIST_GRAPH_IR_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define HOIST_RETURN_IF_ERROR(expression)                           \
  do {                                                              \
    if (absl::Status hoist_error = (expression); !hoist_error.ok()) \
      return hoist_error;                                           \
  } while (false)

// Evaluates an absl::StatusOr, and returns its error or assigns its value.
#define HOIST_ASSIGN_OR_RETURN(target, expression)                          \
  HOIST_ASSIGN_OR_RETURN_VIA(HOIST_CONCAT(hoist_result_, __LINE__), target, \
                             expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define HOIST_ASSIGN_OR_RETURN_VIA(result, target, expression) \
  auto result = (expression);                                  \
  if (!result.ok()) return result.status();                    \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define HOIST_CONCAT(a, b) HOIST_CONCAT_EXPANDED(a, b)
#define HOIST_CONCAT_EXPANDED(a, b) a##b

#endif  // HOIST_GRAPH_IR_STATUS_MACROS_H_
