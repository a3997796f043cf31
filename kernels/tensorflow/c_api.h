// The part of TensorFlow's C API that Hoist uses, looked up at run time so that
// Hoist builds without TensorFlow. A test compares it with TensorFlow's
// headers.

#ifndef HOIST_KERNELS_TENSORFLOW_C_API_H_
#define HOIST_KERNELS_TENSORFLOW_C_API_H_

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace hoist::tf {

struct Construction;
struct Context;
struct Graph;
struct ImportOptions;
struct KernelBuilder;
struct OpBuilder;
struct Operation;
struct Session;
struct SessionOptions;
struct ShapeContext;
struct Status;
struct Tensor;

// It has the numbers of absl::StatusCode.
enum class Code : int { kOk = 0 };
// It has those of proto::DataType.
enum class DataType : int {
  kFloat = 1,
  kDouble = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt64 = 9,
  kBool = 10,
  kHalf = 19
};

struct Buffer {
  const void* data;
  size_t length;
  void (*deallocate)(void*, size_t);
};

struct Output {
  Operation* operation;
  int index;
};

// An element of a tensor of strings.
struct String {
  uint64_t opaque[3];
};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Each entry is the name of a function, and its type.
// clang-format off
#define HOIST_TF_COMMON_FUNCTIONS(X)                                           \
  X(TF_NewStatus, Status*())                                                   \
  X(TF_DeleteStatus, void(Status*))                                            \
  X(TF_GetCode, Code(const Status*))                                           \
  X(TF_Message, const char*(const Status*))                                    \
  X(TF_SetStatus, void(Status*, Code, const char*))                            \
  X(TF_NewBuffer, Buffer*())                                                   \
  X(TF_DeleteBuffer, void(Buffer*))                                            \
  X(TF_TensorType, DataType(const Tensor*))                                    \
  X(TF_NumDims, int(const Tensor*))                                            \
  X(TF_Dim, int64_t(const Tensor*, int))                                       \
  X(TF_TensorData, void*(const Tensor*))                                       \
  X(TF_TensorElementCount, int64_t(const Tensor*))                             \
  X(TF_DeleteTensor, void(Tensor*))

#define HOIST_TF_KERNEL_FUNCTIONS(X)                                           \
  X(TF_NewOpDefinitionBuilder, OpBuilder*(const char*))                        \
  X(TF_OpDefinitionBuilderAddInput, void(OpBuilder*, const char*))             \
  X(TF_OpDefinitionBuilderAddOutput, void(OpBuilder*, const char*))            \
  X(TF_OpDefinitionBuilderAddAttr, void(OpBuilder*, const char*))              \
  X(TF_OpDefinitionBuilderSetShapeInferenceFunction,                           \
    void(OpBuilder*, void (*)(ShapeContext*, Status*)))                        \
  X(TF_ShapeInferenceContextSetUnknownShape, void(ShapeContext*, Status*))     \
  X(TF_RegisterOpDefinition, void(OpBuilder*, Status*))                        \
  X(TF_NewKernelBuilder,                                                       \
    KernelBuilder*(const char*, const char*, void* (*)(Construction*),         \
                   void (*)(void*, Context*), void (*)(void*)))                \
  X(TF_KernelBuilder_TypeConstraint,                                           \
    void(KernelBuilder*, const char*, DataType, Status*))                      \
  X(TF_KernelBuilder_Priority, void(KernelBuilder*, int32_t))                  \
  X(TF_RegisterKernelBuilder, void(const char*, KernelBuilder*, Status*))      \
  X(TF_OpKernelConstruction_GetAttrSize,                                       \
    void(Construction*, const char*, int32_t*, int32_t*, Status*))             \
  X(TF_OpKernelConstruction_GetAttrString,                                     \
    void(Construction*, const char*, char*, size_t, Status*))                  \
  X(TF_OpKernelConstruction_GetAttrStringList,                                 \
    void(Construction*, const char*, char**, size_t*, int, void*, size_t,      \
         Status*))                                                             \
  X(TF_OpKernelConstruction_Failure, void(Construction*, Status*))             \
  X(TF_StepId, int64_t(Context*))                                              \
  X(TF_GetSerializedConfigProto, void(Context*, Buffer*, Status*))             \
  X(TF_GetInput, void(Context*, int, Tensor**, Status*))                       \
  X(TF_NumInputs, int(Context*))                                               \
  X(TF_NumOutputs, int(Context*))                                              \
  X(TF_ExpectedOutputDataType, DataType(Context*, int))                        \
  X(TF_AllocateOutput,                                                         \
    Tensor*(Context*, int, DataType, const int64_t*, int, size_t, Status*))    \
  X(TF_ForwardInputOrAllocateOutput,                                           \
    Tensor*(Context*, const int*, int, int, const int64_t*, int, int*,         \
            Status*))                                                          \
  X(TF_OpKernelContext_Failure, void(Context*, Status*))

#define HOIST_TF_SESSION_FUNCTIONS(X)                                          \
  X(TF_NewBufferFromString, Buffer*(const void*, size_t))                      \
  X(TF_NewGraph, Graph*())                                                     \
  X(TF_DeleteGraph, void(Graph*))                                              \
  X(TF_NewImportGraphDefOptions, ImportOptions*())                             \
  X(TF_DeleteImportGraphDefOptions, void(ImportOptions*))                      \
  X(TF_GraphImportGraphDef,                                                    \
    void(Graph*, const Buffer*, const ImportOptions*, Status*))                \
  X(TF_GraphOperationByName, Operation*(Graph*, const char*))                  \
  X(TF_NewSessionOptions, SessionOptions*())                                   \
  X(TF_DeleteSessionOptions, void(SessionOptions*))                            \
  X(TF_NewSession, Session*(Graph*, const SessionOptions*, Status*))           \
  X(TF_LoadSessionFromSavedModel,                                              \
    Session*(const SessionOptions*, const Buffer*, const char*,                \
             const char* const*, int, Graph*, Buffer*, Status*))               \
  X(TF_DeleteSession, void(Session*, Status*))                                 \
  X(TF_SessionRun,                                                             \
    void(Session*, const Buffer*, const Output*, Tensor* const*, int,          \
         const Output*, Tensor**, int, const Operation* const*, int, Buffer*,  \
         Status*))                                                             \
  X(TF_AllocateTensor, Tensor*(DataType, const int64_t*, int, size_t))         \
  X(TF_TensorByteSize, size_t(const Tensor*))                                  \
  X(TF_StringInit, void(String*))                                              \
  X(TF_StringAssignView, void(String*, const char*, size_t))                   \
  X(TF_StringGetDataPointer, const char*(const String*))                       \
  X(TF_StringGetSize, size_t(const String*))
// clang-format on

#define HOIST_TF_MEMBER(name, ...) \
  std::add_pointer_t<__VA_ARGS__> name = Find<__VA_ARGS__>(#name);

class CommonApi {
 public:
  // `library` is from dlopen(); null stands for the whole program.
  explicit CommonApi(void* library) : library_(library) {}

  // A function that the library lacks. Unless this is null, none may be called.
  const char* missing() const { return missing_; }

  Owned<Status> NewStatus() const { return {TF_NewStatus(), TF_DeleteStatus}; }

 protected:
  template <typename Function>
  Function* Find(const char* name) {
    void* address = dlsym(library_, name);
    if (address == nullptr) missing_ = name;
    return reinterpret_cast<Function*>(address);
  }

 private:
  // These come first, since the functions are initialized from them.
  void* library_;
  const char* missing_ = nullptr;

 public:
  HOIST_TF_COMMON_FUNCTIONS(HOIST_TF_MEMBER)
};

// For writing kernels.
class KernelApi : public CommonApi {
 public:
  using CommonApi::CommonApi;
  HOIST_TF_KERNEL_FUNCTIONS(HOIST_TF_MEMBER)
};

// For running graphs.
class SessionApi : public CommonApi {
 public:
  using CommonApi::CommonApi;
  HOIST_TF_SESSION_FUNCTIONS(HOIST_TF_MEMBER)
};

#undef HOIST_TF_MEMBER

}  // namespace hoist::tf

#endif  // HOIST_KERNELS_TENSORFLOW_C_API_H_
