// Running a row program on eager tensors, without TensorFlow's executor.

#include <array>
#include <cfenv>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "hoist/kernels/rows/executable.h"
#include "hoist/kernels/tensorflow/row_op.h"
#include "hoist/kernels/tensorflow/runtime.h"
#include "hoist/python/native/bindings.h"
#include "hwy/aligned_allocator.h"
#include "nanobind/nanobind.h"
#include "nanobind/ndarray.h"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace hoist::python {
namespace {

namespace nb = nanobind;

// The memory of an eager tensor, through the buffer protocol.
class Borrowed {
 public:
  explicit Borrowed(nb::handle tensor) {
    if (PyObject_GetBuffer(tensor.ptr(), &view_,
                           PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0)
      throw nb::python_error();
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { PyBuffer_Release(&view_); }

  rows::Argument argument() const {
    // The codes of Python's `struct`, in the order of rows::Type.
    const size_t type = std::string_view("fdilB?").find(view_.format);
    if (type == std::string_view::npos)
      throw nb::type_error("row programs have no such dtype");
    return {static_cast<rows::Type>(type),
            rows::Sizes(view_.shape, view_.shape + view_.ndim), view_.buf};
  }

 private:
  Py_buffer view_;
};

// A DLManagedTensor of DLPack, and what it points to.
struct Result {
  Result(const rows::Buffer& row, const rows::Sizes& leading)
      : shape(row.shape),
        memory(hwy::AllocateAligned<char>(rows::Product(leading) * row.cells() *
                                              rows::ByteSize(row.type) +
                                          1)) {
    using enum nb::dlpack::dtype_code;
    constexpr std::array kCodes = {Float, Float, Int, Int, UInt, Bool};
    if (memory == nullptr) throw std::bad_alloc();
    shape.insert(shape.begin(), leading.begin(), leading.end());
    managed.tensor.data = memory.get();
    managed.tensor.device = {nb::device::cpu::value, 0};
    managed.tensor.ndim = static_cast<int32_t>(shape.size());
    managed.tensor.dtype = {
        static_cast<uint8_t>(kCodes[static_cast<int>(row.type)]),
        static_cast<uint8_t>(8 * rows::ByteSize(row.type)), 1};
    managed.tensor.shape = shape.data();
  }

  struct Managed {
    nb::dlpack::dltensor tensor;
    Result* owner;
    void (*release)(Managed*) = [](Managed* self) { delete self->owner; };
  };

  Managed managed{.owner = this};
  rows::Sizes shape;
  hwy::AlignedFreeUniquePtr<char[]> memory;
};

// Whoever takes the tensor renames the capsule.
nb::object ToCapsule(std::unique_ptr<Result> result) {
  PyObject* capsule =
      PyCapsule_New(&result->managed, "dltensor", [](PyObject* self) {
        if (PyCapsule_IsValid(self, "dltensor") == 0) return;
        delete static_cast<Result::Managed*>(
            PyCapsule_GetPointer(self, "dltensor"))
            ->owner;
      });
  if (capsule == nullptr) throw nb::python_error();
  std::ignore = result.release();
  return nb::steal(capsule);
}

// TensorFlow's kernels run with subnormals flushed to zero.
absl::Status RunAsKernel(const rows::Executable& executable,
                         absl::Span<const rows::Argument> inputs,
                         absl::Span<void* const> outputs,
                         const rows::RunOptions& options) {
  const nb::gil_scoped_release unlocked;
#ifdef __SSE2__
  const unsigned before = _mm_getcsr();
  const absl::Cleanup restore = [before] { _mm_setcsr(before); };
  _mm_setcsr(before | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
  return executable.Run(inputs, outputs, options);
}

class RowProgram {
 public:
  // `threads` is TensorFlow's setting.
  RowProgram(const nb::bytes& encoded, int threads)
      : max_threads_(tf::ThreadLimitFor(threads)) {
    auto loaded = rows::Executable::Load({encoded.c_str(), encoded.size()});
    if (!loaded.ok())
      throw nb::value_error(std::string(loaded.status().message()).c_str());
    executable_ = *std::move(loaded);
  }

  // A capsule for each output; or None, if the program fails or has no rows.
  nb::object Run(const nb::list& tensors) const {
    std::deque<Borrowed> borrowed;
    std::vector<rows::Argument> inputs;
    for (const nb::handle tensor : tensors)
      inputs.push_back(borrowed.emplace_back(tensor).argument());
    const absl::StatusOr<rows::Sizes> leading =
        executable_->LeadingShape(inputs);
    if (!leading.ok() || rows::Product(*leading) == 0) return nb::none();
    nb::list capsules;
    std::vector<void*> outputs;
    for (const rows::Buffer* row : executable_->outputs()) {
      auto result = std::make_unique<Result>(*row, *leading);
      outputs.push_back(result->memory.get());
      capsules.append(ToCapsule(std::move(result)));
    }
    // Between attempts, Ctrl-C can end an endless loop.
    for (rows::Seconds patience(rows::kFirstPatience);; patience *= 2) {
      const absl::Status status =
          RunAsKernel(*executable_, inputs, outputs, {max_threads_, patience});
      if (status.ok()) return capsules;
      if (!absl::IsDeadlineExceeded(status)) return nb::none();
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }

 private:
  std::unique_ptr<rows::Executable> executable_;
  int max_threads_;
};

}  // namespace

void BindRowPrograms(nb::module_& module) {
  nb::class_<RowProgram>(module, "RowProgram")
      .def(nb::init<const nb::bytes&, int>())
      .def("run", &RowProgram::Run);
  module.def("register_rows_op", [](const char* name) {
    if (tf::Api().missing() != nullptr) return false;
    tf::RegisterRowsOp(name);
    return true;
  });
}

}  // namespace hoist::python
