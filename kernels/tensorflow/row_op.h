// The ops that run row programs. graph/ops/hoist_ops.h has their signatures.

#ifndef HOIST_KERNELS_TENSORFLOW_ROW_OP_H_
#define HOIST_KERNELS_TENSORFLOW_ROW_OP_H_

namespace hoist::tf {

// A process can register each name once.
void RegisterRowsOp(const char* name);
void RegisterTimedRowsOp(const char* name);

}  // namespace hoist::tf

#endif  // HOIST_KERNELS_TENSORFLOW_ROW_OP_H_
