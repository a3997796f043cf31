#include "hoist/optimizer/formats/meta_graph.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "google/protobuf/unknown_field_set.h"
#include "hoist/optimizer/formats/saved_gradients.h"
#include "hoist/optimizer/pipeline/pipeline.h"

namespace hoist {
namespace {

using google::protobuf::UnknownField;

// Collections hold serialized messages of many kinds, such as variables and
// loop contexts, so every string in them is taken for a possible name.
void CollectStrings(std::string_view bytes, int depth,
                    std::vector<std::string>& strings) {
  constexpr int kMaxDepth = 32;
  constexpr size_t kMaxNameLength = 4096;
  if (bytes.size() <= kMaxNameLength) strings.emplace_back(bytes);
  google::protobuf::UnknownFieldSet fields;
  if (depth == kMaxDepth || !fields.ParseFromString(bytes)) return;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).type() == UnknownField::TYPE_LENGTH_DELIMITED) {
      CollectStrings(fields.field(i).length_delimited(), depth + 1, strings);
    }
  }
}

Scope ScopeOf(const proto::MetaGraphDef& meta_graph) {
  Scope scope;
  const auto collect = [&](const google::protobuf::Message& part) {
    CollectStrings(part.SerializeAsString(), 0, scope.nodes);
  };
  for (const auto& [name, signature] : meta_graph.signature_def())
    collect(signature);
  for (const auto& [name, collection] : meta_graph.collection_def())
    collect(collection);
  for (const auto& asset : meta_graph.asset_file_def()) collect(asset);
  collect(meta_graph.saver_def());
  for (const auto& object : meta_graph.object_graph_def().nodes()) {
    if (object.has_constant())
      scope.nodes.push_back(object.constant().operation());
    if (!object.has_captured_tensor()) continue;
    const auto& tensor = object.captured_tensor();
    scope.functions.push_back(tensor.concrete_function());
    scope.captured.push_back(
        {tensor.concrete_function(),
         tensor.name().substr(0, tensor.name().find(':'))});
  }
  for (const auto& [name, function] :
       meta_graph.object_graph_def().concrete_functions())
    scope.functions.push_back(name);
  for (const auto& [name, alias] :
       meta_graph.meta_info_def().function_aliases())
    scope.functions.push_back(name);
  return scope;
}

}  // namespace

absl::StatusOr<Report> OptimizeMetaGraph(
    proto::MetaGraphDef& meta_graph, const OptimizeOptions& options,
    const proto::GraphDebugInfo* debug_info) {
  if (!meta_graph.has_graph_def())
    return absl::InvalidArgumentError("the MetaGraphDef has no graph");
  Scope scope = ScopeOf(meta_graph);
  scope.debug_info = debug_info;
  SavedGradients gradients(meta_graph);
  for (const NodeName& name : scope.captured) {
    if (!gradients.MayCopy(name.function))
      scope.pinned.push_back(name.function);
  }
  absl::StatusOr<Report> report =
      RunPipeline(*meta_graph.mutable_graph_def(), options, scope);
  std::move(gradients).Store();
  return report;
}

}  // namespace hoist
