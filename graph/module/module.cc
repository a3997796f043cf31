#include "hoist/graph/module/module.h"

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/export.h"
#include "hoist/graph/module/import.h"
#include "hoist/graph/ops/hoist_ops.h"
#include "hoist/graph/ops/tensorflow_ops.h"
#include "hoist/graph/target/target.h"
#include "hoist/proto/graph.pb.h"

namespace hoist {
namespace {

using VisitName = absl::FunctionRef<void(std::string_view)>;

void ForEachFunctionIn(const proto::AttrValue& value, VisitName visit) {
  const auto visit_function = [&](const proto::NameAttrList& function) {
    visit(function.name());
    for (const auto& [name, nested] : BorrowAttrs(function.attr())) {
      ForEachFunctionIn(nested.message(), visit);
    }
  };
  if (value.has_func()) visit_function(value.func());
  if (value.has_list())
    std::ranges::for_each(value.list().func(), visit_function);
}

bool HasListArguments(const OpSignature& signature) {
  return std::ranges::any_of(signature.inputs, &ArgSignature::is_list) ||
         std::ranges::any_of(signature.outputs, &ArgSignature::is_list);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> Module::Import(
    const proto::GraphDef& def, const proto::OpList* custom_ops,
    absl::Span<const std::string> entry_points, const Target& target) {
  std::unique_ptr<Module> module(new Module(target));
  module->producer_ = def.versions().producer();
  if (custom_ops != nullptr) {
    for (const proto::OpDef& op : custom_ops->op()) {
      // A list of all ops of some build has TensorFlow's own too, without their
      // kernels.
      if (TensorFlowOp(op.name())) continue;
      module->ops_[op.name()] =
          std::make_unique<OpSignature>(OpSignature::FromProto(op));
    }
  }
  HOIST_RETURN_IF_ERROR(module->ImportLibrary(def));
  HOIST_ASSIGN_OR_RETURN(module->top_, ImportTopGraph(*module, def));
  module->FindRoots(def, entry_points);
  if (target.has_host) module->FindWorkOfHost();
  return module;
}

absl::Status Module::ImportLibrary(const proto::GraphDef& def) {
  for (const proto::FunctionDef& function : def.library().function()) {
    const std::string& name = function.signature().name();
    if (name.empty())
      return absl::InvalidArgumentError(
          "a function of the library has no name");
    library_.push_back(std::make_unique<Function>(Function{name, &function}));
    if (!functions_.emplace(library_.back()->name, library_.back().get())
             .second) {
      return absl::InvalidArgumentError(
          absl::StrCat("function '", name, "' is defined twice"));
    }
    ops_[name] = std::make_unique<OpSignature>(
        OpSignature::FromProto(function.signature()));
    ops_[name]->is_function = true;
  }
  for (const auto& function : library_) {
    if (HasListArguments(Op(function->name))) continue;
    HOIST_ASSIGN_OR_RETURN(Graph body,
                           ImportFunction(*this, *function->def, nullptr));
    function->body = std::make_unique<Graph>(std::move(body));
  }
  return absl::OkStatus();
}

void Module::FindRoots(const proto::GraphDef& def,
                       absl::Span<const std::string> entry_points) {
  const auto keep = [&](std::string_view name) {
    if (HasFunction(name)) functions_[name]->is_root = true;
  };
  std::ranges::for_each(entry_points, keep);
  for (const auto& gradient : def.library().gradient()) {
    keep(gradient.function_name());
    keep(gradient.gradient_func());
    if (HasFunction(gradient.function_name())) {
      functions_[gradient.function_name()]->has_custom_gradient = true;
    }
  }
  for (const auto& gradient : def.library().registered_gradients())
    keep(gradient.gradient_func());

  absl::flat_hash_set<std::string_view> called;
  const auto note = [&](std::string_view name) {
    called.insert(functions_[name]->name);
  };
  for (const Node* node : top_.nodes()) ForEachCallee(*node, note);
  for (const auto& function : library_) ForEachCallee(*function, note);
  for (const auto& function : library_)
    function->is_root |= !called.contains(function->name);

  // Functions that only call each other are not ours to remove either.
  const absl::flat_hash_set<const Function*> used = FunctionsInUse();
  for (const auto& function : library_)
    function->is_root |= !used.contains(function.get());
}

void Module::WriteBack(proto::GraphDef& def) && {
  // Nodes borrow attrs from all over `def`, so all is built before any is
  // replaced.
  auto* rewritten =
      google::protobuf::Arena::Create<proto::GraphDef>(def.GetArena());
  const std::unique_ptr<proto::GraphDef> owner(
      def.GetArena() == nullptr ? rewritten : nullptr);
  if (top_.modified) ExportTopGraph(top_, *rewritten);
  for (const auto& function : library_) {
    if (function->removed || !function->body || !function->body->modified)
      continue;
    ExportFunction(*function->body, Op(function->name),
                   *rewritten->mutable_library()->add_function());
  }

  if (top_.modified) def.mutable_node()->Swap(rewritten->mutable_node());
  int next_rewritten = 0;
  int kept = 0;
  for (int i = 0; i < library_.size(); ++i) {
    const Function& function = *library_[i];
    if (function.removed) continue;
    auto& stored = *def.mutable_library()->mutable_function();
    const bool is_new = function.def == nullptr;
    if (is_new) stored.Add();
    stored.SwapElements(kept, is_new ? stored.size() - 1 : i);
    proto::FunctionDef& target = stored[kept++];
    if (!function.body || !function.body->modified) continue;
    proto::FunctionDef& source =
        *rewritten->mutable_library()->mutable_function(next_rewritten++);
    if (is_new) {
      target.Swap(&source);
    } else {
      target.mutable_node_def()->Swap(source.mutable_node_def());
      target.mutable_ret()->swap(*source.mutable_ret());
      target.mutable_control_ret()->swap(*source.mutable_control_ret());
    }
  }
  if (const int surplus = def.library().function_size() - kept; surplus > 0) {
    def.mutable_library()->mutable_function()->DeleteSubrange(kept, surplus);
  }
}

const OpSignature& Module::Op(std::string_view name) {
  std::unique_ptr<OpSignature>& op = ops_[name];
  if (op == nullptr) {
    op = std::make_unique<OpSignature>(TensorFlowOp(name).value_or(
        HoistOp(name).value_or(OpSignature{std::string(name)})));
  }
  return *op;
}

Graph* Module::FindFunction(std::string_view name) {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second->body.get();
}

absl::StatusOr<const Graph*> Module::Instantiate(const FunctionRef& function) {
  const auto found = functions_.find(function.name);
  if (found == functions_.end()) {
    return absl::NotFoundError(
        absl::StrCat("'", function.name, "' is not a function of the library"));
  }
  Function& entry = *found->second;
  const OpSignature& signature = Op(function.name);
  if (signature.attrs.empty() && entry.body) return entry.body.get();

  AttrMap bindings;
  for (const AttrSignature& attr : signature.attrs) {
    if (const AttrValue* value =
            signature.AttrOrDefault(function.attrs, attr.name)) {
      bindings.Set(attr.name, *value);
    }
  }
  std::unique_ptr<Graph>& instance = entry.instances[AttrKey(bindings)];
  if (instance == nullptr) {
    HOIST_ASSIGN_OR_RETURN(Graph body,
                           ImportFunction(*this, *entry.def, &bindings));
    instance = std::make_unique<Graph>(std::move(body));
  }
  return instance.get();
}

bool Module::HasCustomGradient(std::string_view name) const {
  return HasFunction(name) && functions_.at(name)->has_custom_gradient;
}

FunctionRef Module::Define(Graph body, const Effects& effects) {
  const std::string stem = body.name;
  while (HasFunction(body.name) || ops_.contains(body.name) ||
         TensorFlowOp(body.name)) {
    body.name = absl::StrCat(stem, "_", ++next_suffix_[stem]);
  }
  OpSignature signature{
      .name = body.name, .is_known = true, .is_function = true};
  // In ONNX, a function shares its names with the graph around it.
  const std::string own =
      target().is_exporter() ? absl::StrCat("f", library_.size(), "_") : "";
  for (Node* node : body.nodes()) node->name.insert(0, own);
  for (const Value parameter : body.parameters) {
    parameter.node()->name = absl::StrCat(own, "arg", signature.inputs.size());
    signature.inputs.push_back({parameter.node()->name, parameter.dtype()});
  }
  for (const Value result : body.results) {
    signature.outputs.push_back(
        {absl::StrCat("result", signature.outputs.size()), result.dtype()});
  }
  signature.is_stateful = !effects.is_pure();
  ops_[body.name] = std::make_unique<OpSignature>(std::move(signature));

  body.modified = true;
  Function& function =
      *library_.emplace_back(std::make_unique<Function>(Function{body.name}));
  function.body = std::make_unique<Graph>(std::move(body));
  functions_[function.name] = &function;
  if (target_ != &main_target_) SetTargetOf(*function.body, *target_);
  return {function.name};
}

void Module::MakeEntryPoint(const FunctionRef& added,
                            const OpSignature& model) {
  Function& function = *functions_[added.name];
  function.is_root = true;
  OpSignature& signature = *ops_[function.name];
  for (int i = 0; i < signature.inputs.size(); ++i) {
    function.body->parameters[i].node()->name = signature.inputs[i].name =
        model.inputs[i].name;
  }
  for (int i = 0; i < signature.outputs.size(); ++i)
    signature.outputs[i].name = model.outputs[i].name;
}

void Module::ForEachCallee(std::string_view op, const AttrMap& attrs,
                           VisitName visit) const {
  const auto visit_if_function = [&](std::string_view name) {
    if (HasFunction(name)) visit(name);
  };
  visit_if_function(op);
  for (const auto& [name, value] : attrs) {
    ForEachFunctionIn(value.message(), visit_if_function);
    if (name == "forward_function_name" || name == "backward_function_name") {
      visit_if_function(value.message().s());
    }
  }
}

void Module::ForEachCallee(const Node& node, VisitName visit) const {
  ForEachCallee(node.op->is_function ? std::string_view(node.op->name) : "",
                node.attrs, visit);
}

void Module::ForEachCallee(const Function& function, VisitName visit) const {
  if (function.body) {
    ForEachCallee("", function.body->attrs, visit);
    for (const Node* node : function.body->nodes()) ForEachCallee(*node, visit);
    return;
  }
  for (const proto::NodeDef& node : function.def->node_def()) {
    ForEachCallee(node.op(), BorrowAttrs(node.attr()), visit);
  }
}

absl::Status Module::Walk(absl::FunctionRef<absl::Status(Function&)> visit) {
  if (std::ranges::all_of(
          library_, [](const auto& function) { return function->removed; }))
    return absl::OkStatus();
  std::deque<Function*> queue;
  absl::flat_hash_set<const Function*> seen;
  const auto enqueue = [&](std::string_view name) {
    if (seen.insert(functions_[name]).second) queue.push_back(functions_[name]);
  };
  for (const Node* node : top_.nodes()) ForEachCallee(*node, enqueue);
  for (const auto& function : library_) {
    if (function->is_root) enqueue(function->name);
  }
  for (; !queue.empty(); queue.pop_front()) {
    HOIST_RETURN_IF_ERROR(visit(*queue.front()));
    ForEachCallee(*queue.front(), enqueue);
  }
  return absl::OkStatus();
}

absl::flat_hash_set<const Module::Function*> Module::FunctionsInUse() {
  absl::flat_hash_set<const Function*> used;
  Walk([&](Function& function) {
    used.insert(&function);
    return absl::OkStatus();
  }).IgnoreError();
  return used;
}

absl::Status Module::ForEachGraph(
    absl::FunctionRef<absl::Status(Graph&)> visit) {
  HOIST_RETURN_IF_ERROR(visit(top_));
  return Walk([&](Function& function) {
    if (!function.body) return absl::OkStatus();
    const Retarget own(*this, TargetOf(*function.body));
    return visit(*function.body);
  });
}

absl::Status Module::AdmitList(int64_t size) {
  constexpr int kShortList = 16;
  if (size > kShortList) listed_tensors_ += size;
  if (listed_tensors_ <= kMaxListedTensors) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat("with it, the graph's lists of tensors hold more than ",
                   kMaxListedTensors, " in all"));
}

bool Module::RemoveOrphanedFunctions() {
  const absl::flat_hash_set<const Function*> used = FunctionsInUse();
  bool changed = false;
  for (const auto& function : library_) {
    const bool orphaned = !used.contains(function.get());
    changed |= orphaned && !function->removed;
    function->removed = orphaned;
  }
  return changed;
}

}  // namespace hoist
