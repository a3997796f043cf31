#include "hoist/kernels/tensorflow/row_op.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/kernels/rows/executable.h"
#include "hoist/kernels/tensorflow/runtime.h"

namespace hoist::tf {
namespace {

// In the order of rows::Type.
constexpr DataType kDataTypes[] = {DataType::kFloat, DataType::kDouble,
                                   DataType::kInt32, DataType::kInt64,
                                   DataType::kUint8, DataType::kBool};

struct RowKernel {
  std::unique_ptr<rows::Executable> executable;
  ThreadLimit threads;
};

void* CreateRowKernel(Construction* construction) {
  const KernelApi& api = Api();
  const auto status = api.NewStatus();
  int32_t count = 0;
  int32_t size = 0;
  api.TF_OpKernelConstruction_GetAttrSize(construction, "program", &count,
                                          &size, status.get());
  std::string bytes(std::max(size, 0), '\0');
  api.TF_OpKernelConstruction_GetAttrString(
      construction, "program", bytes.data(), bytes.size(), status.get());
  auto executable = rows::Executable::Load(bytes);
  if (executable.ok()) return new RowKernel{*std::move(executable)};
  Fail(construction, executable.status());
  return nullptr;
}

// One run of a kernel. The context keeps the data of all tensors alive.
class Invocation {
 public:
  explicit Invocation(Context* context) : context_(context) {}

  absl::StatusOr<rows::Argument> Input(int index) const {
    Tensor* tensor = nullptr;
    api_.TF_GetInput(context_, index, &tensor, status_.get());
    if (tensor == nullptr) return Error();
    const Owned<Tensor> owned(tensor, api_.TF_DeleteTensor);
    const auto* type =
        std::ranges::find(kDataTypes, api_.TF_TensorType(tensor));
    if (type == std::end(kDataTypes))
      return absl::InvalidArgumentError(absl::StrCat(
          "input ", index, " has a dtype that row programs do not have"));
    rows::Argument argument{static_cast<rows::Type>(type - kDataTypes),
                            rows::Sizes(api_.TF_NumDims(tensor)),
                            api_.TF_TensorData(tensor)};
    for (int axis = 0; axis < argument.shape.size(); ++axis)
      argument.shape[axis] = api_.TF_Dim(tensor, axis);
    return argument;
  }

  absl::StatusOr<void*> Output(int index, rows::Type type,
                               const rows::Sizes& shape) const {
    const DataType dtype = kDataTypes[static_cast<int>(type)];
    if (api_.TF_ExpectedOutputDataType(context_, index) != dtype)
      return absl::InvalidArgumentError(absl::StrCat(
          "output ", index,
          " of the row program has another dtype than the node's"));
    const Owned<Tensor> tensor(
        api_.TF_AllocateOutput(context_, index, dtype, shape.data(),
                               static_cast<int>(shape.size()),
                               rows::Product(shape) * ByteSize(type),
                               status_.get()),
        api_.TF_DeleteTensor);
    if (tensor == nullptr) return Error();
    return api_.TF_TensorData(tensor.get());
  }

  absl::Status Run(RowKernel& kernel, bool is_timed) const {
    const rows::Executable& executable = *kernel.executable;
    std::vector<rows::Argument> inputs;
    for (int i = 0; i < api_.TF_NumInputs(context_); ++i) {
      absl::StatusOr<rows::Argument> input = Input(i);
      if (!input.ok()) return input.status();
      inputs.push_back(*std::move(input));
    }
    rows::RunOptions options{.max_threads = kernel.threads.In(context_)};
    if (is_timed) {
      if (!inputs.back().shape.empty())
        return absl::InvalidArgumentError("`seconds` is no scalar");
      options.patience =
          rows::Seconds(*static_cast<const float*>(inputs.back().data));
      inputs.pop_back();
    }
    const absl::StatusOr<rows::Sizes> leading = executable.LeadingShape(inputs);
    if (!leading.ok()) return leading.status();
    if (api_.TF_NumOutputs(context_) != executable.outputs().size() + is_timed)
      return absl::InvalidArgumentError(
          "the row program has another number of outputs than the node");
    std::vector<void*> outputs;
    for (const rows::Buffer* buffer : executable.outputs()) {
      rows::Sizes shape = buffer->shape;
      shape.insert(shape.begin(), leading->begin(), leading->end());
      const absl::StatusOr<void*> output =
          Output(static_cast<int>(outputs.size()), buffer->type, shape);
      if (!output.ok()) return output.status();
      outputs.push_back(*output);
    }
    absl::Status status = executable.Run(inputs, outputs, options);
    if (!is_timed || (!status.ok() && !absl::IsDeadlineExceeded(status)))
      return status;
    for (int i = 0; i < outputs.size() && !status.ok(); ++i) {
      const rows::Buffer& buffer = *executable.outputs()[i];
      std::fill_n(
          static_cast<char*>(outputs[i]),
          rows::Product(*leading) * buffer.cells() * ByteSize(buffer.type), 0);
    }
    const absl::StatusOr<void*> finished =
        Output(static_cast<int>(outputs.size()), rows::Type::kBool, {});
    if (finished.ok()) *static_cast<bool*>(*finished) = status.ok();
    return finished.status();
  }

 private:
  absl::Status Error() const {
    return absl::ResourceExhaustedError(api_.TF_Message(status_.get()));
  }

  const KernelApi& api_ = Api();
  Context* const context_;
  const Owned<Status> status_ = api_.NewStatus();
};

template <bool kIsTimed>
void ComputeRows(void* kernel, Context* context) {
  const absl::Status status =
      Invocation(context).Run(*static_cast<RowKernel*>(kernel), kIsTimed);
  if (!status.ok()) Fail(context, status);
}

template <bool kIsTimed>
void RegisterRows(const char* name) {
  const KernelApi& api = Api();
  const auto status = api.NewStatus();
  OpBuilder* op = api.TF_NewOpDefinitionBuilder(name);
  api.TF_OpDefinitionBuilderAddInput(op, "inputs: Tin");
  api.TF_OpDefinitionBuilderAddOutput(op, "outputs: Tout");
  if (kIsTimed) {
    api.TF_OpDefinitionBuilderAddInput(op, "seconds: float");
    api.TF_OpDefinitionBuilderAddOutput(op, "finished: bool");
  }
  for (const char* attr :
       {"program: string", "Tin: list(type) >= 1", "Tout: list(type) >= 1"})
    api.TF_OpDefinitionBuilderAddAttr(op, attr);
  // The C API cannot read an attr of shapes, so nodes carry `_output_shapes`.
  api.TF_OpDefinitionBuilderSetShapeInferenceFunction(
      op, api.TF_ShapeInferenceContextSetUnknownShape);
  api.TF_RegisterOpDefinition(op, status.get());
  api.TF_RegisterKernelBuilder(
      name,
      api.TF_NewKernelBuilder(
          name, "CPU", CreateRowKernel, ComputeRows<kIsTimed>,
          [](void* kernel) { delete static_cast<RowKernel*>(kernel); }),
      status.get());
}

}  // namespace

void RegisterRowsOp(const char* name) { RegisterRows<false>(name); }
void RegisterTimedRowsOp(const char* name) { RegisterRows<true>(name); }

}  // namespace hoist::tf
