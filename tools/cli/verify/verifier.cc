#include "hoist/tools/cli/verify/verifier.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/io/text.h"
#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/module.h"
#include "hoist/optimizer/formats/saved_model.h"
#include "hoist/optimizer/passes/preserved_nodes.h"

namespace hoist {
namespace {

// The sizes that a generated input gets where its shape is open.
constexpr int64_t kRows = 64;
constexpr int64_t kOtherSize = 4;

absl::Status Unverifiable(const absl::Status& cause) {
  if (cause.ok()) return cause;
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot verify, as the original does not run (--feed gives it inputs): ",
      cause.message()));
}

// How many times as fast the rewrite is: medians of runs that take turns.
double SpeedUp(Session& original, Session& rewritten, const Feeds& feeds,
               const std::vector<std::string>& fetches) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kBudget = std::chrono::milliseconds(500);
  std::vector<double> seconds[2];
  for (const auto start = Clock::now();
       seconds[0].size() < 3 || Clock::now() - start < kBudget;) {
    for (int side = 0; side < 2; ++side) {
      const auto before = Clock::now();
      (side == 0 ? original : rewritten).Run(feeds, fetches).IgnoreError();
      seconds[side].push_back(
          std::chrono::duration<double>(Clock::now() - before).count());
    }
  }
  for (std::vector<double>& samples : seconds) std::ranges::sort(samples);
  return seconds[0][seconds[0].size() / 2] / seconds[1][seconds[1].size() / 2];
}

// The dense tensors that make up an input or output of a signature.
void AppendTensors(const proto::TensorInfo& info,
                   std::vector<std::string>& names) {
  if (!info.name().empty() && !IsHandle(static_cast<DType>(info.dtype())))
    names.push_back(info.name());
  for (const proto::TensorInfo& component :
       info.composite_tensor().components())
    AppendTensors(component, names);
  if (!info.has_coo_sparse()) return;
  const auto& sparse = info.coo_sparse();
  names.insert(names.end(),
               {sparse.indices_tensor_name(), sparse.values_tensor_name(),
                sparse.dense_shape_tensor_name()});
}

template <typename Map>
auto Sorted(const Map& map) {
  return std::map<std::string, typename Map::mapped_type>(map.begin(),
                                                          map.end());
}

}  // namespace

absl::StatusOr<Verifier> Verifier::Create(const std::string& tensorflow,
                                          const std::vector<std::string>& feeds,
                                          std::ostream& log) {
  HOIST_ASSIGN_OR_RETURN(const TensorFlow library,
                         TensorFlow::Load(tensorflow));
  Verifier verifier(library, log);
  for (const std::string& feed : feeds) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(feed, absl::MaxSplits('=', 1));
    if (parts.first.empty() || parts.second.empty())
      return absl::InvalidArgumentError(
          absl::StrCat("--feed takes name=file.npy, not '", feed, "'"));
    HOIST_ASSIGN_OR_RETURN(verifier.given_[parts.first], ReadNpy(parts.second));
  }
  return verifier;
}

absl::StatusOr<bool> Verifier::CompareGraphs(const proto::GraphDef& original,
                                             const proto::GraphDef& rewritten,
                                             const OptimizeOptions& options) {
  HOIST_ASSIGN_OR_RETURN(const auto module,
                         Module::Import(original, &options.custom_ops));
  Graph& graph = module->top();
  InferTypes(*module, graph);
  HOIST_ASSIGN_OR_RETURN(const PreservedNodes preserved,
                         FindPreservedNodes(graph, options.fetch, {}));
  // What TensorFlow leaves unconsumed in and around a loop may be gone.
  absl::flat_hash_set<std::string_view> survivors;
  for (const proto::NodeDef& node : rewritten.node())
    survivors.insert(node.name());
  std::vector<Node*> fetched;
  std::vector<std::string> fetches;
  for (Node* node : graph.nodes()) {
    if (!preserved.all.contains(node->name) ||
        !survivors.contains(node->name) ||
        node->op->name.starts_with("Placeholder"))
      continue;
    for (int i = 0; i < node->num_outputs(); ++i) {
      if (IsHandle(node->types[i].dtype)) continue;
      fetched.push_back(node);
      fetches.push_back(absl::StrCat(node->name, ":", i));
    }
  }
  const std::vector<bool> needed = graph.Ancestors(fetched);
  std::vector<Input> inputs;
  for (const Node* node : graph.nodes()) {
    const bool is_given =
        given_.contains(node->name) || given_.contains(node->name + ":0");
    if (!node->types.empty() &&
        (is_given || (needed[node->id] &&
                      (node->Is("Placeholder") || node->Is("PlaceholderV2")))))
      inputs.push_back({node->name + ":0", node->name, node->types[0]});
  }

  const auto before = tensorflow_.OpenGraph(original.SerializeAsString());
  HOIST_RETURN_IF_ERROR(Unverifiable(before.status()));
  HOIST_ASSIGN_OR_RETURN(const auto control,
                         tensorflow_.OpenGraph(original.SerializeAsString()));
  const auto after = tensorflow_.OpenGraph(rewritten.SerializeAsString());
  if (!after.ok()) {
    log_ << "The rewritten graph does not load: "
         << Printable(after.status().message()) << "\n";
    return false;
  }
  HOIST_ASSIGN_OR_RETURN(
      const bool agree,
      Compare(**before, *control, **after, inputs, fetches, "the graph"));
  HOIST_RETURN_IF_ERROR(CheckFeedsWereUsed());
  return agree;
}

absl::StatusOr<bool> Verifier::CompareSavedModels(
    const std::string& original, const std::string& rewritten) {
  proto::SavedModel model;
  HOIST_RETURN_IF_ERROR(ReadSavedModel(original, model).status());
  bool agree = true;
  int compared = 0;
  for (const proto::MetaGraphDef& meta_graph : model.meta_graphs()) {
    const std::vector<std::string> tags(
        meta_graph.meta_info_def().tags().begin(),
        meta_graph.meta_info_def().tags().end());
    const auto before = tensorflow_.OpenSavedModel(original, tags);
    HOIST_RETURN_IF_ERROR(Unverifiable(before.status()));
    HOIST_ASSIGN_OR_RETURN(const auto control,
                           tensorflow_.OpenSavedModel(original, tags));
    const auto after = tensorflow_.OpenSavedModel(rewritten, tags);
    if (!after.ok()) {
      log_ << "The rewritten model does not load: "
           << Printable(after.status().message()) << "\n";
      return false;
    }
    for (const auto& [name, signature] : Sorted(meta_graph.signature_def())) {
      // These initialize and train, and compute nothing to compare.
      if (name.starts_with("__saved_model_")) continue;
      std::vector<Input> inputs;
      for (const auto& [key, info] : Sorted(signature.inputs()))
        inputs.push_back({info.name(),
                          key,
                          {static_cast<DType>(info.dtype()),
                           ShapeFromProto(info.tensor_shape())}});
      std::vector<std::string> fetches;
      for (const auto& [key, info] : Sorted(signature.outputs()))
        AppendTensors(info, fetches);
      HOIST_ASSIGN_OR_RETURN(
          const bool same, Compare(**before, *control, **after, inputs, fetches,
                                   absl::StrCat("the signature '", name, "'")));
      agree &= same;
      ++compared;
    }
  }
  if (compared == 0)
    return absl::FailedPreconditionError(
        "cannot verify, as the model has no signature");
  HOIST_RETURN_IF_ERROR(CheckFeedsWereUsed());
  return agree;
}

absl::StatusOr<Feeds> Verifier::FeedsFor(const std::vector<Input>& inputs) {
  Feeds feeds;
  int64_t rows = kRows;
  for (const Input& input : inputs) {
    const auto given =
        given_.find(given_.contains(input.key) ? input.key : input.tensor);
    if (given == given_.end()) continue;
    const Tensor& tensor = feeds[input.tensor] = given->second;
    used_.insert(given->first);
    const Shape shape(Dims(tensor.shape.begin(), tensor.shape.end()));
    if (tensor.dtype != input.type.dtype ||
        !shape.IsCompatibleWith(input.type.shape)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--feed gives '", input.key, "' ", DTypeName(tensor.dtype),
          shape.ToString(), ", but it takes ", DTypeName(input.type.dtype),
          input.type.shape.ToString()));
    }
    if (shape.rank() > 0 && !input.type.shape.dim(0).known())
      rows = tensor.shape[0];
  }
  for (const Input& input : inputs) {
    if (feeds.contains(input.tensor)) continue;
    const DType dtype = input.type.dtype;
    if (!input.type.shape.has_rank() ||
        (ByteSize(dtype) == 0 && dtype != DType::kString)) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot make up a value for '", input.key,
                       "'; give one with --feed ", input.key, "=FILE.npy"));
    }
    std::vector<int64_t> shape;
    for (const Dim size : input.type.shape.dims())
      shape.push_back(size.known()    ? size.value()
                      : shape.empty() ? rows
                                      : kOtherSize);
    feeds.emplace(
        input.tensor,
        ArbitraryTensor(dtype, shape, static_cast<int>(feeds.size())));
  }
  return feeds;
}

absl::StatusOr<bool> Verifier::Compare(Session& original, Session& control,
                                       Session& rewritten,
                                       const std::vector<Input>& inputs,
                                       const std::vector<std::string>& fetches,
                                       std::string_view title) {
  if (fetches.empty())
    return absl::FailedPreconditionError(
        absl::StrCat("cannot verify, as ", title, " gives no tensors"));
  HOIST_ASSIGN_OR_RETURN(const Feeds feeds, FeedsFor(inputs));
  const auto expected = original.Run(feeds, fetches);
  HOIST_RETURN_IF_ERROR(Unverifiable(expected.status()));
  const auto actual = rewritten.Run(feeds, fetches);
  if (!actual.ok()) {
    log_ << Printable(absl::StrCat("After the rewrite, ", title,
                                   " fails: ", actual.status().message()))
         << "\n";
    return false;
  }
  const auto again = control.Run(feeds, fetches);
  double largest = 0;
  bool agree = true;
  for (int i = 0; i < fetches.size(); ++i) {
    const Difference difference = hoist::Compare((*expected)[i], (*actual)[i]);
    const bool is_random =
        again.ok() &&
        hoist::Compare((*expected)[i], (*again)[i]).is_beyond_rounding;
    if (difference.is_beyond_rounding && is_random) {
      log_ << Printable(absl::StrCat(
                  "'", fetches[i],
                  "' changes from run to run, and was not compared."))
           << "\n";
      continue;
    }
    largest = std::max(largest, difference.largest);
    agree &= !difference.is_beyond_rounding;
    if (difference.is_beyond_rounding)
      log_ << Printable(absl::StrCat("'", fetches[i], "' differs, by up to ",
                                     difference.largest, "."))
           << "\n";
  }
  log_ << Printable(absl::StrFormat(
              "Ran %s: largest difference %.3g, speed-up %.2fx", title, largest,
              SpeedUp(original, rewritten, feeds, fetches)))
       << "\n";
  return agree;
}

absl::Status Verifier::CheckFeedsWereUsed() const {
  for (const auto& [name, tensor] : given_) {
    if (!used_.contains(name))
      return absl::InvalidArgumentError(
          absl::StrCat("--feed names '", name, "', which is no input"));
  }
  return absl::OkStatus();
}

}  // namespace hoist
