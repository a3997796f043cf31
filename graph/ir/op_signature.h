#ifndef HOIST_GRAPH_IR_OP_SIGNATURE_H_
#define HOIST_GRAPH_IR_OP_SIGNATURE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/attr.h"

namespace hoist {

namespace proto {
class OpDef;
}  // namespace proto

struct OpTraits;

// More outputs than this on one node are refused.
inline constexpr int kMaxOutputs = 1 << 20;

// An input or output of an op: one tensor, or a list whose length an attr
// gives.
struct ArgSignature {
  bool is_list() const {
    return !number_attr.empty() || !type_list_attr.empty();
  }

  std::string name;
  DType dtype;
  std::string type_attr;
  std::string number_attr;
  std::string type_list_attr;
  bool is_ref;
};

struct AttrSignature {
  std::string name;
  // For example "int" or "list(type)".
  std::string kind;
  std::optional<AttrValue> default_value;
  // For a type attr, the types that have a kernel; empty if all do.
  std::vector<DType> allowed_types;
};

// What an op or a function takes and gives.
struct OpSignature {
  static OpSignature FromProto(const proto::OpDef& def);

  const AttrSignature* FindAttr(std::string_view attr) const;
  // The value of `attr` in `values` or else its default; null without either.
  const AttrValue* AttrOrDefault(const AttrMap& values,
                                 std::string_view attr) const;

  // The number of tensors of `arg`, given attrs for which Types() succeeds.
  int Count(const ArgSignature& arg, const AttrMap& values) const;

  // Appends the dtype of each tensor of `arg`, given the attrs in `values`.
  absl::Status AppendTypes(const ArgSignature& arg, const AttrMap& values,
                           std::vector<DType>& dtypes) const;
  // The same for all of `args`.
  absl::StatusOr<std::vector<DType>> Types(
      const std::vector<ArgSignature>& args, const AttrMap& values) const;

  std::string name;
  std::vector<ArgSignature> inputs;
  std::vector<ArgSignature> outputs;
  std::vector<AttrSignature> attrs;
  bool is_stateful = false;
  // If false, only the name is known.
  bool is_known = false;
  bool is_function = false;
  // Null unless it is one of TensorFlow's ops, and has some.
  const OpTraits* traits = nullptr;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_OP_SIGNATURE_H_
