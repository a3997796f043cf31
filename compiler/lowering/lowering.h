// Writes the row program of a graph, node by node.

#ifndef HOIST_COMPILER_LOWERING_LOWERING_H_
#define HOIST_COMPILER_LOWERING_LOWERING_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/compiler/code/emitter.h"
#include "hoist/compiler/lowering/datum.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist::compiler {

class Step;
using Rule = std::function<void(Step&)>;

class Rules {
 public:
  void Add(std::string_view op, Rule rule) { rules_[op] = std::move(rule); }
  void Add(std::initializer_list<const char*> ops, const Rule& rule) {
    for (const char* op : ops) Add(op, rule);
  }
  // Null if the op has none.
  const Rule* Find(std::string_view op) const;

 private:
  absl::flat_hash_map<std::string_view, Rule> rules_;
};

// What all the graphs of one program share.
struct Compilation {
  Compilation(Module& graphs, const Rules& known)
      : module(graphs),
        rules(known),
        emitter(graphs.costs().most_compiled_cells()) {}

  Module& module;
  const Rules& rules;
  Emitter emitter;
  // Calls that call others twice can make any number of nodes.
  int nodes_left = 1 << 17;
  int depth = 0;
};

// Errors go to the emitter.
class Lowering {
 public:
  // The nodes of `graph` have their types, and are in topological order.
  Lowering(Compilation& compilation, const Graph& graph);

  // The results of the whole graph.
  Data Run(Data arguments);

  // Or step by step: every node that IsNeeded(), in order.
  bool IsNeeded(const Node& node) const { return needed_[node.id]; }
  void Lower(const Node& node);
  void Bind(Value value, std::optional<Datum> datum);

 private:
  // Forgets the value at its last use, so that its buffer can be reused.
  std::optional<Datum> Use(Value value);
  bool Admits(const Node& node);

  Compilation& compilation_;
  Emitter& emitter_;
  const Graph& graph_;
  std::vector<bool> needed_;
  absl::flat_hash_map<Value, int> uses_left_;
  absl::flat_hash_map<Value, Datum> data_;
};

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_LOWERING_LOWERING_H_
