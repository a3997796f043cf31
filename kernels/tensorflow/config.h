#ifndef HOIST_KERNELS_TENSORFLOW_CONFIG_H_
#define HOIST_KERNELS_TENSORFLOW_CONFIG_H_

#include <optional>
#include <string_view>

namespace hoist {

// The `intra_op_parallelism_threads` of a serialized ConfigProto; nothing if it
// is malformed.
std::optional<int> IntraOpThreads(std::string_view config);

}  // namespace hoist

#endif  // HOIST_KERNELS_TENSORFLOW_CONFIG_H_
