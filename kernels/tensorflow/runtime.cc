#include "hoist/kernels/tensorflow/runtime.h"

#include <cstdint>
#include <cstdlib>
#include <string>

#include "absl/strings/numbers.h"
#include "hoist/kernels/tensorflow/config.h"

namespace hoist::tf {
namespace {

Owned<Status> StatusOf(const absl::Status& error) {
  Owned<Status> status = Api().NewStatus();
  Api().TF_SetStatus(status.get(), static_cast<Code>(error.code()),
                     std::string(error.message()).c_str());
  return status;
}

}  // namespace

const KernelApi& Api() {
  static const KernelApi kApi(
      dlopen("libtensorflow_framework.so.2", RTLD_NOW | RTLD_NOLOAD));
  return kApi;
}

void Fail(Construction* construction, const absl::Status& error) {
  Api().TF_OpKernelConstruction_Failure(construction, StatusOf(error).get());
}

void Fail(Context* context, const absl::Status& error) {
  Api().TF_OpKernelContext_Failure(context, StatusOf(error).get());
}

bool Check(Context* context, Status* status) {
  if (Api().TF_GetCode(status) == Code::kOk) return true;
  Api().TF_OpKernelContext_Failure(context, status);
  return false;
}

int ThreadLimit::In(Context* context) {
  if (threads_ >= 0) return threads_;
  const KernelApi& api = Api();
  // Constants are folded outside of any step: by Grappler under the id 0, and
  // by the runtime under one of a few below it. There is no configuration then,
  // and asking for it crashes.
  constexpr int64_t kLowestSpecialStep = -6;
  if (const int64_t step = api.TF_StepId(context);
      step <= 0 && step >= kLowestSpecialStep)
    return 1;
  const Owned<Buffer> config(api.TF_NewBuffer(), api.TF_DeleteBuffer);
  api.TF_GetSerializedConfigProto(context, config.get(), api.NewStatus().get());
  return threads_ = ThreadLimitFor(
             IntraOpThreads(
                 {static_cast<const char*>(config->data), config->length})
                 .value_or(0));
}

int ThreadLimitFor(int configured) {
  const char* variable = std::getenv("TF_NUM_INTRAOP_THREADS");
  int threads = configured;
  if (threads == 0 && variable != nullptr &&
      !absl::SimpleAtoi(variable, &threads))
    threads = 0;
  return threads < 0 ? 1 : threads;
}

}  // namespace hoist::tf
