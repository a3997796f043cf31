// Which target holds where in a module.

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "hoist/graph/module/module.h"

namespace hoist {
namespace {

std::string KernelKey(const Node& node) {
  std::string key = node.op->name;
  for (const AttrSignature& attr : node.op->attrs) {
    if (attr.kind == "type")
      absl::StrAppend(&key, " ", static_cast<int>(node.Attr<DType>(attr.name)));
  }
  return key;
}

bool WorksOnStrings(const Node& node) {
  return std::ranges::count(node.inputs, DType::kString, &Value::dtype) > 0 ||
         std::ranges::count(node.types, DType::kString, &TensorType::dtype) > 0;
}

}  // namespace

const Target& Module::TargetOf(const Graph& graph) const {
  const auto own = own_targets_.find(&graph);
  return own != own_targets_.end() ? *own->second : target();
}

absl::Status Module::CheckLegal(const Node& node) const {
  absl::Status legal = target().CheckLegal(node);
  const bool falls_back =
      !legal.ok() && target().has_host &&
      (WorksOnStrings(node) || on_host_.contains(KernelKey(node)));
  return falls_back ? Target::Stock().CheckLegal(node) : legal;
}

void Module::FindWorkOfHost() {
  ForEachGraph([&](const Graph& graph) {
    for (const Node* node : graph.nodes()) {
      if (!FindKernel(target().kernels, *node).ok())
        on_host_.insert(KernelKey(*node));
    }
    return absl::OkStatus();
  }).IgnoreError();
}

}  // namespace hoist
