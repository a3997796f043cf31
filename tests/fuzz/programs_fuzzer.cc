// Loads any bytes as a row program. That gives an error, or something that runs
// inside its own memory.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "hoist/kernels/rows/executable.h"
#include "hoist/kernels/rows/format/effort.h"
#include "hoist/kernels/rows/format/encoding.h"
#include "hwy/targets.h"

namespace hoist::rows {
namespace {

// A whole pack and a rest; then more than one.
constexpr int64_t kRowCounts[] = {19, 70};
constexpr int64_t kLargestTensor = 1 << 14;

void Try(std::string_view bytes) {
  const absl::StatusOr<Program> program = Decode(bytes);
  if (!program.ok() || EffortOf(*program, program->body).cycles > 1e5) return;
  const int64_t rows = kRowCounts[bytes.size() / 4 % 2];
  std::vector<std::vector<char>> memory;
  std::vector<Argument> inputs;
  std::vector<void*> outputs;
  for (const Buffer& buffer : program->buffers) {
    if (buffer.is_scratch() || buffer.space == Space::kConstant) continue;
    if (buffer.cells() > kLargestTensor) return;
    Sizes shape = buffer.shape;
    if (buffer.varies()) shape.insert(shape.begin(), rows);
    std::vector<char>& tensor =
        memory.emplace_back(Product(shape) * ByteSize(buffer.type));
    // The program's own numbers are mostly small, as indices are.
    for (size_t i = 0; i < tensor.size(); ++i)
      tensor[i] = bytes[i % bytes.size()];
    if (buffer.is_input()) {
      inputs.push_back({buffer.type, shape, tensor.data()});
    } else {
      outputs.push_back(tensor.data());
    }
  }
  for (const int64_t disabled : {0LL, HWY_AVX2 - 1, HWY_SSE2 - 1}) {
    hwy::DisableTargets(disabled);
    (*Executable::Load(bytes))
        ->Run(inputs, outputs, {.max_threads = 1, .patience = Seconds(0)})
        .IgnoreError();
  }
}

}  // namespace
}  // namespace hoist::rows

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hoist::rows::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}
