// A row program as the bytes of an attr.

#ifndef HOIST_KERNELS_ROWS_FORMAT_ENCODING_H_
#define HOIST_KERNELS_ROWS_FORMAT_ENCODING_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hoist/kernels/rows/format/program.h"

namespace hoist::rows {

inline constexpr int kFormatVersion = 1;

std::string Encode(const Program& program);

// The result is valid.
absl::StatusOr<Program> Decode(std::string_view bytes);

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_FORMAT_ENCODING_H_
