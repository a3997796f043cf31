#ifndef HOIST_KERNELS_TENSORFLOW_UNARY_OP_H_
#define HOIST_KERNELS_TENSORFLOW_UNARY_OP_H_

namespace hoist::tf {

// Makes UnaryChain TensorFlow's kernel for _UnaryOpsComposition.
void RegisterUnaryKernels();

}  // namespace hoist::tf

#endif  // HOIST_KERNELS_TENSORFLOW_UNARY_OP_H_
