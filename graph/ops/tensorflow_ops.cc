#include "hoist/graph/ops/tensorflow_ops.h"

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "google/protobuf/io/coded_stream.h"
#include "hoist/proto/op_def.pb.h"

namespace hoist {
namespace {

// A serialized OpList.
constexpr char kTensorFlowOps[] =
#include <algorithm>

#include "hoist/graph/ops/tensorflow_ops.inc"
#include "hoist/graph/ops/traits.h"
    ;  // NOLINT(whitespace/semicolon)

// Removes the first field from `message`, and returns its bytes.
std::string_view TakeField(std::string_view& message) {
  google::protobuf::io::CodedInputStream stream(
      reinterpret_cast<const uint8_t*>(message.data()),
      static_cast<int>(message.size()));
  uint32_t size = 0;
  stream.ReadTag();
  stream.ReadVarint32(&size);
  const std::string_view field = message.substr(stream.CurrentPosition(), size);
  message.remove_prefix(stream.CurrentPosition() + size);
  return field;
}

// Parsing all the ops would take longer than optimizing a small graph does.
const absl::flat_hash_map<std::string_view, std::string_view>& SerializedOps() {
  static const auto* const ops = [] {
    auto* by_name = new absl::flat_hash_map<std::string_view, std::string_view>;
    std::string_view list(kTensorFlowOps, sizeof(kTensorFlowOps) - 1);
    while (!list.empty()) {
      const std::string_view op = TakeField(list);
      std::string_view fields = op;
      by_name->emplace(TakeField(fields), op);
    }
    return by_name;
  }();
  return *ops;
}

}  // namespace

std::optional<OpSignature> TensorFlowOp(std::string_view name) {
  const auto found = SerializedOps().find(name);
  proto::OpDef def;
  if (found == SerializedOps().end() || !def.ParseFromString(found->second))
    return std::nullopt;
  OpSignature op = OpSignature::FromProto(def);
  const OpTraits* row =
      std::ranges::lower_bound(OpTable(), name, {}, &OpTraits::name);
  if (row != OpTable().end() && row->name == name) op.traits = row;
  return op;
}

}  // namespace hoist
