// Writes a row program: its buffers, its instructions and its control flow.

#ifndef HOIST_COMPILER_CODE_EMITTER_H_
#define HOIST_COMPILER_CODE_EMITTER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/compiler/code/array.h"
#include "hoist/kernels/rows/format/program.h"

namespace hoist::compiler {

// It keeps its first error and then emits nothing, so that code which uses it
// can check once. arithmetic.h has the operations on arrays.
class Emitter {
 public:
  // No scratch buffer may have more than `most_cells`.
  explicit Emitter(int64_t most_cells) : most_cells_(most_cells) {}
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

  // Tensors are read only where, and as far as, they are used.
  Array Input(Type type, const Sizes& shape, bool has_rows);
  Array Constant(Type type, const Sizes& shape, std::string bytes);
  Array Integers(Type type, const Sizes& shape,
                 absl::Span<const int64_t> elements);
  Array Number(Type type, double value);
  // 0, 1... as int32.
  Array Iota(int64_t count);
  void Output(const Array& x);

  // A scratch buffer that holds anything.
  Array New(Type type, const Sizes& shape, bool varies);
  // One that holds `x`. With `varies`, it has a lane for each row even if `x`
  // has not.
  Array Copy(const Array& x, bool varies = false);
  // `x` in a buffer that may be changed: its own, if no other array sees it.
  Array Own(Array x, bool varies);
  // `x` in scratch.
  Array Fetch(const Array& x);

  // The operands have one shape, and are in the spaces that `opcode` needs.
  void Emit(Opcode opcode, absl::Span<const Array> operands,
            int64_t argument = 0);
  void Assign(const Array& to, const Array& from) {
    Emit(Opcode::kCopy, {to, Fetch(from.BroadcastTo(to.shape))});
  }

  // Whether the row of each lane takes the branches and loops that are open.
  // Nothing if all do.
  const std::optional<Array>& live() const { return live_; }
  // What `body` emits is for the rows in which the scalar `condition` holds. It
  // runs in all lanes or in none.
  void Where(const Array& condition, absl::FunctionRef<void()> body);
  // `rounds` is as in kLoop. Unless it `diverges`, the condition is uniform.
  // No array that the two functions make may be used afterwards.
  void Loop(int64_t rounds, bool diverges, absl::FunctionRef<Array()> condition,
            absl::FunctionRef<void()> body);
  // The program fails if any of `is_bad` holds in a live row.
  void FailIf(const Array& is_bad, std::string message);

  // Records the error, unless there is one already. Returns some scalar.
  Array Fail(std::string_view reason);
  const absl::Status& status() const { return status_; }
  // For finding out what else would compile. The program is then of no use.
  absl::Status TakeError() { return std::exchange(status_, absl::OkStatus()); }

  const rows::Program& program() const { return program_; }
  // Polished and valid.
  absl::StatusOr<rows::Program> Finish() &&;

 private:
  // What has been loaded of a tensor.
  struct Loads {
    std::optional<Array> whole;
    int64_t cells_of_parts = 0;
  };

  Array Add(rows::Buffer buffer);
  Array Load(const Array& x);
  // `x` in scratch if it is there already, and otherwise in its tensor.
  Array Nearest(const Array& x);
  void Nest(Opcode opcode, absl::Span<const Array> operands, int64_t argument,
            absl::FunctionRef<void()> body);

  const int64_t most_cells_;
  rows::Program program_;
  absl::Status status_;
  absl::flat_hash_map<int, Loads> loads_;
  absl::flat_hash_map<std::pair<Type, std::string>, Array> scalars_;
  std::optional<Array> live_;
  // Where the outermost open branch or loop starts.
  std::optional<size_t> outermost_;
};

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_CODE_EMITTER_H_
