// The part of TensorFlow's C API that a kernel needs, taken from the TensorFlow
// that has loaded this library. Its objects are all plain pointers here.

#ifndef HOIST_KERNELS_TENSORFLOW_API_H_
#define HOIST_KERNELS_TENSORFLOW_API_H_

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>

namespace hoist {

// A TF_Buffer.
struct TensorFlowBuffer {
  const uint8_t* data;
  size_t length;
  void (*deallocate)(void*, size_t);
};

class TensorFlowApi {
  // Converts to a pointer to any function.
  struct Symbol {
    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
    void* address;
  };

  Symbol Find(const char* name) {
    void* address = dlsym(library_, name);
    if (address == nullptr) missing = name;
    return {address};
  }

  // Null, which stands for the whole program, if TensorFlow is linked into it.
  void* library_ =
      dlopen("libtensorflow_framework.so.2", RTLD_NOW | RTLD_NOLOAD);

 public:
  // A function that was not found, or null.
  const char* missing = nullptr;

  void* (*new_status)() = Find("TF_NewStatus");
  void (*delete_status)(void*) = Find("TF_DeleteStatus");
  int (*code)(void*) = Find("TF_GetCode");
  void (*set_status)(void*, int, const char*) = Find("TF_SetStatus");
  TensorFlowBuffer* (*new_buffer)() = Find("TF_NewBuffer");
  void (*delete_buffer)(TensorFlowBuffer*) = Find("TF_DeleteBuffer");

  void* (*new_builder)(const char*, const char*, void* (*)(void*),
                       void (*)(void*, void*),
                       void (*)(void*)) = Find("TF_NewKernelBuilder");
  void (*constrain_type)(void*, const char*, int,
                         void*) = Find("TF_KernelBuilder_TypeConstraint");
  void (*set_priority)(void*, int32_t) = Find("TF_KernelBuilder_Priority");
  void (*register_builder)(const char*, void*,
                           void*) = Find("TF_RegisterKernelBuilder");

  void (*attr_size)(void*, const char*, int32_t*, int32_t*,
                    void*) = Find("TF_OpKernelConstruction_GetAttrSize");
  void (*attr_strings)(void*, const char*, char**, size_t*, int, void*, size_t,
                       void*) =
      Find("TF_OpKernelConstruction_GetAttrStringList");
  void (*fail_construction)(void*,
                            void*) = Find("TF_OpKernelConstruction_Failure");

  int64_t (*step_id)(void*) = Find("TF_StepId");
  void (*config)(void*, TensorFlowBuffer*,
                 void*) = Find("TF_GetSerializedConfigProto");
  void (*input)(void*, int, void**, void*) = Find("TF_GetInput");
  void* (*reuse_or_allocate)(void*, const int*, int, int, const int64_t*, int,
                             int*,
                             void*) = Find("TF_ForwardInputOrAllocateOutput");
  void (*fail)(void*, void*) = Find("TF_OpKernelContext_Failure");

  int (*rank)(void*) = Find("TF_NumDims");
  int64_t (*dim)(void*, int) = Find("TF_Dim");
  int64_t (*element_count)(void*) = Find("TF_TensorElementCount");
  void* (*data)(void*) = Find("TF_TensorData");
  void (*delete_tensor)(void*) = Find("TF_DeleteTensor");
};

}  // namespace hoist

#endif  // HOIST_KERNELS_TENSORFLOW_API_H_
