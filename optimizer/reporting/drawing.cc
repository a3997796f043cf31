#include "hoist/optimizer/reporting/drawing.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/io/text.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {
namespace {

constexpr char kPlain[] = "#eeeeee";
constexpr char kHoisted[] = "#b7e4c7";
constexpr char kInLoop[] = "#ffd6a5";

// Graphviz reads backslashes and entities even in a quoted string.
std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

bool IsDrawn(const Node& node) { return !node.Is("Const"); }

class Drawing {
 public:
  Drawing(Module& module, const Report& report) : module_(module) {
    for (const LoopReport& loop : report.loops) {
      if (!loop.reason.empty()) staying_.emplace(loop.function, loop.name);
    }
  }

  void Add(const Graph& graph) {
    const int number = NumberOf(graph.name);
    if (!graph.name.empty()) {
      absl::StrAppend(&text_, "subgraph cluster_", number, " {\nlabel=\"",
                      Escaped(graph.name), "\"; style=rounded; color=gray;\n",
                      "g", number, " [shape=point, style=invis];\n");
    }
    for (const Node* node : graph.nodes()) {
      if (IsDrawn(*node)) AddNode(graph, *node, number);
    }
    if (!graph.name.empty()) text_ += "}\n";
  }

  std::string Finish() const {
    return absl::StrCat(
        "digraph {\ncompound=true; ranksep=0.3; fontname=Helvetica;\n",
        "node [shape=box, style=\"filled,rounded\", fontname=Helvetica, "
        "fontsize=11];\n",
        text_, calls_, "}\n");
  }

 private:
  int NumberOf(std::string_view function) {
    return numbers_.try_emplace(function, numbers_.size()).first->second;
  }

  bool IsLoop(const Graph& graph, const Node& node) const {
    return node.Is("MapDefun") ||
           staying_.contains(std::pair(graph.name, node.name)) ||
           IsLeftover(node);
  }

  void AddNode(const Graph& graph, const Node& node, int number) {
    const auto id = [&](const Node* of) {
      return absl::StrCat("n", number, "_", of->id);
    };
    const bool in_loop =
        loop_bodies_.contains(graph.name) || IsLoop(graph, node);
    const char* color = in_loop ? kInLoop : node.generated ? kHoisted : kPlain;
    absl::StrAppend(
        &text_, id(&node), " [label=\"",
        Escaped(node.is_parameter() ? node.name : node.op->name), "\\n",
        node.types.empty() ? "" : node.types[0].shape.ToString(),
        "\", tooltip=\"", Escaped(node.name), "\", fillcolor=\"", color,
        node.is_parameter() ? "\", shape=oval];\n" : "\"];\n");
    for (const Value input : node.inputs) {
      if (IsDrawn(*input.node()))
        absl::StrAppend(&text_, id(input.node()), " -> ", id(&node), ";\n");
    }
    for (const Node* control : node.control_inputs) {
      if (IsDrawn(*control))
        absl::StrAppend(&text_, id(control), " -> ", id(&node),
                        " [style=dotted];\n");
    }
    module_.ForEachCallee(node, [&](std::string_view callee) {
      if (module_.FindFunction(callee) == nullptr) return;
      if (in_loop) loop_bodies_.emplace(callee);
      absl::StrAppend(&calls_, id(&node), " -> g", NumberOf(callee),
                      " [style=dashed, lhead=cluster_", NumberOf(callee),
                      "];\n");
    });
  }

  Module& module_;
  absl::flat_hash_set<std::string> loop_bodies_;
  absl::flat_hash_set<std::pair<std::string, std::string>> staying_;
  absl::flat_hash_map<std::string, int> numbers_;
  std::string text_;
  std::string calls_;
};

}  // namespace

std::string Draw(Module& module, const Report& report) {
  Drawing drawing(module, report);
  module
      .ForEachGraph([&](Graph& graph) {
        if (!graph.modified) InferTypes(module, graph);
        drawing.Add(graph);
        return absl::OkStatus();
      })
      .IgnoreError();
  return drawing.Finish();
}

}  // namespace hoist
