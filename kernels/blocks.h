// Runs a chain on one thread, a block at a time.

#ifndef HOIST_KERNELS_BLOCKS_H_
#define HOIST_KERNELS_BLOCKS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/types/span.h"
#include "hoist/kernels/unary_chain.h"

namespace hoist {
// Each names a function of math-inl.h. An op's number is its place here.
// clang-format off
#define HOIST_UNARY_OPS(X)                                                     \
  X(Abs) X(Acos) X(Acosh) X(Asin) X(Asinh) X(Atan) X(Atanh) X(Ceil) X(Cos)     \
  X(Cosh) X(Elu) X(Exp) X(Expm1) X(Floor) X(Inv) X(Log) X(Log1p) X(Neg)        \
  X(Reciprocal) X(Relu) X(Relu6) X(Rint) X(Round) X(Rsqrt) X(Selu) X(Sigmoid)  \
  X(Sin) X(Sinh) X(Sqrt) X(Square) X(Tan) X(Tanh)
// clang-format on

#define HOIST_QUOTED(op) #op,
inline constexpr std::string_view kUnaryOpNames[] = {
    HOIST_UNARY_OPS(HOIST_QUOTED)};
#undef HOIST_QUOTED

void RunBlocks(absl::Span<const uint8_t> ops, const float* input, float* output,
               size_t size);
void RunBlocks(absl::Span<const uint8_t> ops, const double* input,
               double* output, size_t size);
void RunBlocks(absl::Span<const uint8_t> ops, const Half* input, Half* output,
               size_t size);

}  // namespace hoist

#endif  // HOIST_KERNELS_BLOCKS_H_
