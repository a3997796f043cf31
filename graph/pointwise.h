// The ops that compute each element of their one output from the elements at
// the same place in their inputs. An entry here gives an op its shape rule and
// its converter.

#ifndef HOIST_GRAPH_POINTWISE_H_
#define HOIST_GRAPH_POINTWISE_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/types/span.h"

namespace hoist {

enum class PointwiseKind : uint8_t {
  kUnary,
  // The inputs broadcast against each other.
  kBroadcasting,
  // The inputs must have one shape.
  kSameShape,
};

// Which values make the kernel return an error.
enum class Failure : uint8_t { kNever, kOnIntegers, kOnSomeValues };

struct PointwiseOp {
  std::string_view name;
  PointwiseKind kind;
  Failure failure;
};

absl::Span<const PointwiseOp> PointwiseOps();

// Null if `op` is not pointwise.
const PointwiseOp* FindPointwiseOp(std::string_view op);
std::optional<PointwiseKind> PointwiseKindOf(std::string_view op);

}  // namespace hoist

#endif  // HOIST_GRAPH_POINTWISE_H_
