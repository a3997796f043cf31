// Makes UnaryChain TensorFlow's kernel for _UnaryOpsComposition, when it is
// loaded.

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/numbers.h"
#include "hoist/kernels/tensorflow/c_api.h"
#include "hoist/kernels/tensorflow/config.h"
#include "hoist/kernels/unary_chain.h"

namespace hoist {

namespace {

// Of the TensorFlow that has loaded this library, or else that is linked into
// the program.
const tf::KernelApi api(dlopen("libtensorflow_framework.so.2",
                               RTLD_NOW | RTLD_NOLOAD));

struct Kernel {
  UnaryChain chain;
  // Negative until a step has told.
  std::atomic<int> threads = -1;
};

int ThreadLimit(Kernel& kernel, tf::Context* context) {
  if (kernel.threads >= 0) return kernel.threads;
  // Constants are folded outside of any step: by Grappler under the id 0, and
  // by the runtime under one of a few below it. There is no configuration then,
  // and asking for it crashes.
  constexpr int64_t kLowestSpecialStep = -6;
  if (const int64_t step = api.TF_StepId(context);
      step <= 0 && step >= kLowestSpecialStep)
    return 1;
  const tf::Owned<tf::Buffer> config(api.TF_NewBuffer(), api.TF_DeleteBuffer);
  api.TF_GetSerializedConfigProto(context, config.get(), api.NewStatus().get());
  int threads =
      IntraOpThreads({static_cast<const char*>(config->data), config->length})
          .value_or(0);
  const char* variable = std::getenv("TF_NUM_INTRAOP_THREADS");
  if (threads == 0 && variable != nullptr &&
      !absl::SimpleAtoi(variable, &threads))
    threads = 0;
  return kernel.threads = threads < 0 ? 1 : threads;
}

void* Create(tf::Construction* construction) {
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
  api.TF_SetStatus(status.get(), static_cast<tf::Code>(chain.status().code()),
                   std::string(chain.status().message()).c_str());
  api.TF_OpKernelConstruction_Failure(construction, status.get());
  return nullptr;
}

template <typename T>
void Compute(void* kernel, tf::Context* context) {
  thread_local const auto status = api.NewStatus();
  tf::Tensor* input = nullptr;
  api.TF_GetInput(context, 0, &input, status.get());
  if (api.TF_GetCode(status.get()) != tf::Code::kOk)
    return api.TF_OpKernelContext_Failure(context, status.get());
  absl::InlinedVector<int64_t, 6> dims(api.TF_NumDims(input));
  for (int i = 0; i < dims.size(); ++i) dims[i] = api.TF_Dim(input, i);
  const absl::Span from(static_cast<const T*>(api.TF_TensorData(input)),
                        api.TF_TensorElementCount(input));
  // The context keeps the data alive. This second reference to it would keep
  // TensorFlow from reusing it for the output.
  api.TF_DeleteTensor(input);

  constexpr int kReusable = 0;
  int reused = 0;
  tf::Tensor* output = api.TF_ForwardInputOrAllocateOutput(
      context, &kReusable, 1, 0, dims.data(), static_cast<int>(dims.size()),
      &reused, status.get());
  if (api.TF_GetCode(status.get()) != tf::Code::kOk)
    return api.TF_OpKernelContext_Failure(context, status.get());
  Kernel& self = *static_cast<Kernel*>(kernel);
  // The spans have one size, and are the same or apart.
  self.chain
      .Apply(
          from,
          absl::Span(static_cast<T*>(api.TF_TensorData(output)), from.size()),
          ThreadLimit(self, context))
      .IgnoreError();
  api.TF_DeleteTensor(output);
}

template <typename T>
void Register(tf::DataType dtype) {
  const auto status = api.NewStatus();
  tf::KernelBuilder* builder = api.TF_NewKernelBuilder(
      "_UnaryOpsComposition", "CPU", Create, Compute<T>,
      [](void* kernel) { delete static_cast<Kernel*>(kernel); });
  api.TF_KernelBuilder_TypeConstraint(builder, "T", dtype, status.get());
  api.TF_KernelBuilder_Priority(builder, 1);
  api.TF_RegisterKernelBuilder("HoistUnaryChain", builder, status.get());
}

// Loading the library is all that tf.load_library() does.
[[maybe_unused]] const bool kRegistered = [] {
  if (api.missing() != nullptr) {
    std::cerr << "Hoist's kernels are not in use: this process has no "
              << api.missing() << ". Load TensorFlow first.\n";
    return false;
  }
  Register<float>(tf::DataType::kFloat);
  Register<double>(tf::DataType::kDouble);
  Register<Half>(tf::DataType::kHalf);
  return true;
}();

}  // namespace

}  // namespace hoist
