#include "hoist/kernels/tensorflow/unary_op.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "hoist/kernels/tensorflow/runtime.h"
#include "hoist/kernels/unary_chain.h"

namespace hoist::tf {
namespace {

struct Kernel {
  UnaryChain chain;
  ThreadLimit threads;
};

void* Create(Construction* construction) {
  const KernelApi& api = Api();
  const auto status = api.NewStatus();
  int32_t count = 0;
  int32_t bytes = 0;
  api.TF_OpKernelConstruction_GetAttrSize(construction, "op_names", &count,
                                          &bytes, status.get());
  std::vector<std::string> names(std::max(count, 0));
  if (!names.empty()) {
    std::vector<char*> starts(count);
    std::vector<size_t> lengths(count);
    std::string storage(bytes, '\0');
    api.TF_OpKernelConstruction_GetAttrStringList(
        construction, "op_names", starts.data(), lengths.data(), count,
        storage.data(), bytes, status.get());
    for (int i = 0; i < count; ++i) names[i].assign(starts[i], lengths[i]);
  }
  absl::StatusOr<UnaryChain> chain = UnaryChain::Compose(names);
  if (chain.ok()) return new Kernel{*std::move(chain)};
  Fail(construction, chain.status());
  return nullptr;
}

template <typename T>
void Compute(void* kernel, Context* context) {
  const KernelApi& api = Api();
  thread_local const auto status = api.NewStatus();
  Tensor* input = nullptr;
  api.TF_GetInput(context, 0, &input, status.get());
  if (!Check(context, status.get())) return;
  absl::InlinedVector<int64_t, 6> dims(api.TF_NumDims(input));
  for (int i = 0; i < dims.size(); ++i) dims[i] = api.TF_Dim(input, i);
  const absl::Span from(static_cast<const T*>(api.TF_TensorData(input)),
                        api.TF_TensorElementCount(input));
  // The context keeps the data alive. This second reference to it would keep
  // TensorFlow from reusing it for the output.
  api.TF_DeleteTensor(input);

  constexpr int kReusable = 0;
  int reused = 0;
  Tensor* output = api.TF_ForwardInputOrAllocateOutput(
      context, &kReusable, 1, 0, dims.data(), static_cast<int>(dims.size()),
      &reused, status.get());
  if (!Check(context, status.get())) return;
  Kernel& self = *static_cast<Kernel*>(kernel);
  // The spans have one size, and are the same or apart.
  self.chain
      .Apply(
          from,
          absl::Span(static_cast<T*>(api.TF_TensorData(output)), from.size()),
          self.threads.In(context))
      .IgnoreError();
  api.TF_DeleteTensor(output);
}

template <typename T>
void Register(DataType dtype) {
  const KernelApi& api = Api();
  const auto status = api.NewStatus();
  KernelBuilder* builder = api.TF_NewKernelBuilder(
      "_UnaryOpsComposition", "CPU", Create, Compute<T>,
      [](void* kernel) { delete static_cast<Kernel*>(kernel); });
  api.TF_KernelBuilder_TypeConstraint(builder, "T", dtype, status.get());
  api.TF_KernelBuilder_Priority(builder, 1);
  api.TF_RegisterKernelBuilder("HoistUnaryChain", builder, status.get());
}

}  // namespace

void RegisterUnaryKernels() {
  Register<float>(DataType::kFloat);
  Register<double>(DataType::kDouble);
  Register<Half>(DataType::kHalf);
}

}  // namespace hoist::tf
