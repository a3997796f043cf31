#include "hoist/compiler/partition.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/compiler/lowering/lowering.h"
#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/rewrite/copier.h"
#include "hoist/kernels/rows/format/effort.h"

namespace hoist::compiler {
namespace {

using Role = Place::Role;
using Exclusions = absl::flat_hash_map<const Node*, std::string>;

// Each round moves the edge of a program by a node at least.
constexpr int kMostRounds = 16;

// Compiles all of a graph into a program that is thrown away, to see which
// nodes go through.
class Trial {
 public:
  Trial(Module& module, const Graph& body, const Exclusions& excluded)
      : module_(module),
        body_(body),
        excluded_(excluded),
        compilation_(module, BuiltinRules()),
        emitter_(compilation_.emitter),
        lowering_(compilation_, body),
        places_(body.size()) {}

  std::vector<Place> Run(const std::vector<bool>& varies) && {
    for (Node* node : body_.nodes()) {
      Place& place = places_[node->id];
      if (node->is_parameter()) {
        place = {.role = Role::kOutside, .varies = varies[node->id]};
      } else if (lowering_.IsNeeded(*node)) {
        place = PlaceOf(*node);
      }
      if (place.role == Role::kOutside) BindAsInputs(*node, place.varies);
    }
    return std::move(places_);
  }

 private:
  Place PlaceOf(const Node& node) {
    const Effects effects = EffectsOf(module_, node);
    Place place{.varies = !effects.is_repeatable()};
    bool follows_member = false;
    for (const Node* control : node.control_inputs)
      place.level = std::max(place.level, places_[control->id].level);
    if (IsFolded(module_, node)) return {Role::kCopied, place.level};
    for (const Value input : node.inputs) {
      if (IsKnown(input)) continue;
      const Place& before = places_[input.node()->id];
      place.level = std::max(place.level, before.level);
      place.varies |= before.varies;
      follows_member |= before.role == Role::kMember;
    }

    const std::optional<double> cycles = Try(node, place.reason);
    const bool is_copied =
        cycles && effects.is_pure() &&
        (place.varies ? cycles == 0 && !follows_member
                      : module_.costs().RepeatsInEachTile(*cycles));
    place.role = is_copied                ? Role::kCopied
                 : cycles && place.varies ? Role::kMember
                                          : Role::kOutside;
    if (!is_copied && place.level % 2 != (place.role == Role::kMember ? 1 : 0))
      ++place.level;
    return place;
  }

  // The cycles that its instructions take, unless it does not compile.
  std::optional<double> Try(const Node& node, std::string& reason) {
    if (const auto why = excluded_.find(&node); why != excluded_.end()) {
      reason = why->second;
      return std::nullopt;
    }
    const rows::Program& program = emitter_.program();
    const size_t before = program.body.size();
    lowering_.Lower(node);
    if (const absl::Status error = emitter_.TakeError(); !error.ok()) {
      reason = error.message();
      return std::nullopt;
    }
    const rows::Effort effort =
        EffortOf(program, absl::MakeConstSpan(program.body).subspan(before));
    return effort.cycles + effort.steps;
  }

  void BindAsInputs(Node& node, bool varies) {
    for (int i = 0; i < node.num_outputs(); ++i) {
      const TensorType& type = node.types[i];
      std::optional<Datum> input;
      if (CanEnter(type)) input = InputFor(emitter_, type, varies);
      lowering_.Bind(node.output(i),
                     emitter_.TakeError().ok() ? input : std::nullopt);
    }
  }

  Module& module_;
  const Graph& body_;
  const Exclusions& excluded_;
  Compilation compilation_;
  Emitter& emitter_;
  Lowering lowering_;
  std::vector<Place> places_;
};

// Excludes the nodes between which a value would have to enter or leave a
// program, and cannot. Returns whether there were any.
bool ExcludeBadEdges(Module& module, const Graph& body,
                     const std::vector<Place>& places, Exclusions& excluded) {
  const size_t before = excluded.size();
  const auto check = [&](Value value, const Node* user) {
    if (IsKnown(value)) return;
    const Place& from = places[value.node()->id];
    const Place to = user != nullptr ? places[user->id] : Place{Role::kOutside};
    if (from.role == Role::kMember && from.level != to.level) {
      if (!CanCross(value.type())) {
        excluded.emplace(value.node(),
                         "its result is needed outside, and is no tensor of a "
                         "static shape");
      } else if (value.shape().NumElements().value() >
                 module.costs().most_compiled_cells()) {
        excluded.emplace(value.node(), "its result is too large for a tile");
      }
    }
    if (from.role == Role::kOutside && to.role != Role::kOutside &&
        !CanEnter(value.type()))
      excluded.emplace(user, "an input is no tensor of a static shape");
  };
  for (const Node* node : body.nodes()) {
    if (places[node->id].role == Role::kUnneeded || IsFolded(module, *node))
      continue;
    for (const Value input : node->inputs) check(input, node);
  }
  for (const Value result : body.results) check(result, nullptr);
  return excluded.size() > before;
}

}  // namespace

std::vector<Place> Partition(Module& module, const Graph& body,
                             const std::vector<bool>& varies) {
  Exclusions excluded;
  for (int round = 1;; ++round) {
    std::vector<Place> places = Trial(module, body, excluded).Run(varies);
    if (!ExcludeBadEdges(module, body, places, excluded)) return places;
    if (round < kMostRounds) continue;
    for (const Node* node : body.nodes())
      excluded.emplace(node, "too few of its neighbours compile");
  }
}

}  // namespace hoist::compiler
