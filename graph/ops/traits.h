// What Hoist knows of each op beyond its signature.
//
// op_table.cc has a row for each op. What a row does not say, and all of an op
// that has none, is assumed to be the worst.

#ifndef HOIST_GRAPH_OPS_TRAITS_H_
#define HOIST_GRAPH_OPS_TRAITS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ops/effects.h"

namespace hoist {

// How the results are laid out, given the inputs. This is the op's shape rule,
// unless shape_rules/ has one for it.
enum class Layout : uint8_t {
  kUnknown,
  // These three are pointwise: each element of the one result comes from the
  // elements at the same place. That gives the op its converters too.
  kUnary,
  kBroadcasting,
  kSameShape,
  // The shape of input 0.
  kLikeInput,
  // Input 0, reduced along the axes in input 1.
  kReduction,
  // The shape that input 0 spells.
  kFromShape,
  kScalar,
};

// How the op runs functions.
enum class NodeKind : uint8_t { kPlain, kCall, kIf, kCase, kWhile, kMapDefun };

// Which values make the kernel fail, although its shapes suit it.
enum class Failure : uint8_t {
  kMayFail,
  kNeverFails,
  // The integers in input 1, unless they are positive.
  kFailsOnDivisors,
  // The axes, indices or sizes that follow its data.
  kFailsOnIndices,
  // The sizes in input 0.
  kFailsOnShape,
};

// Whether the shapes and constant operands of a node are certain to suit it.
using Precondition = bool (*)(const Node&);

// Whether the op's gradient can make a NaN of a gradient of zero.
enum class Smoothness : uint8_t {
  kLinear,  // Never: it does not look at the inputs.
  kTame,    // Not if the inputs are finite; the outputs are then finite too.
  kWild,
};

// What the op's time grows with.
enum class Work : uint8_t {
  // The elements of its largest input or result.
  kElements,
  kFree,
  kProduct,
  // A pointwise op that has no SIMD kernel.
  kSlowFunction,
  // Only the elements of its result, which it copies in runs or looks up.
  kCopy,
  kLookup,
  // The elements of its data, each of which it takes to its own place.
  kSegments,
  // Its elements, one after the other on one thread.
  kScan,
  // The same, but it sorts them or looks them up in a hash table.
  kSearch,
};

// Limits of the CPU kernel. One more axis can take a node past them.
struct MaxRank {
  int of_input_and_result;
};
struct MaxInputRank {
  int rank;
};
// That of the op which its gradient runs.
struct MaxGradientRank {
  int rank;
};
// After neighbours along which the same operands are repeated have merged.
struct MaxBroadcastAxes {
  int count = 5;
};
// The input whose last axis holds indices, of which there may be only so many.
struct IndexVectorsIn {
  int input;
};

// The op works on each item along axis 0 by itself, if input `first` has at
// least `least_rank` axes. That and the next inputs, `count` in all, have the
// items, and so do all results. So the op takes the items of many rows at once.
struct ByItem {
  int least_rank;
  int count = 1;
  int first = 0;
};

// The classes of ops that passes look for.
enum class OpRole : uint8_t {
  // _UnaryOpsComposition has it: for all floats, or for all but half.
  kComposes,
  kComposesAboveHalf,
  // Hoisting it gains nothing.
  kDoesNoWork,
  // Its result is one number, repeated.
  kFills,
  // Gives the elements of input 0 in order, if it gives as many.
  kKeepsOrder,
  // Works on each vector along the last axis by itself.
  kOnLastAxis,
  // Starts a branch or a loop of version 1 control flow.
  kOpensFrame,
  // Its results have no more items than input 0 has.
  kSelects,
  // They have no more than the strings in input 0 have bytes.
  kSplitsStrings,
};

struct OpTraits {
  // The type of each of `traits` says which member it is.
  template <typename... Traits>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr OpTraits(std::string_view op_name, Traits... traits)
      : name(op_name) {
    (Set(traits), ...);
  }

  bool is_pointwise() const {
    return layout == Layout::kUnary || layout == Layout::kBroadcasting ||
           layout == Layout::kSameShape;
  }
  bool Has(OpRole role) const {
    return (roles >> static_cast<int>(role) & 1) != 0;
  }

  std::string_view name;
  Layout layout = Layout::kUnknown;
  NodeKind kind = NodeKind::kPlain;
  Failure failure = Failure::kMayFail;
  // If null, only the layout can tell.
  Precondition precondition = nullptr;
  Smoothness smoothness = Smoothness::kWild;
  // If not given, a stateful op may write and any other is pure.
  std::optional<Effects> effects;
  Work work = Work::kElements;
  std::optional<int> max_input_rank;
  std::optional<int> max_result_rank;
  std::optional<int> max_gradient_rank;
  int max_broadcast_axes = MaxBroadcastAxes().count;
  std::optional<int> index_vectors;
  std::optional<ByItem> by_item;
  uint32_t roles = 0;

 private:
  constexpr void Set(Layout trait) { layout = trait; }
  constexpr void Set(NodeKind trait) { kind = trait; }
  constexpr void Set(Failure trait) { failure = trait; }
  constexpr void Set(Precondition trait) { precondition = trait; }
  constexpr void Set(Smoothness trait) { smoothness = trait; }
  constexpr void Set(Effects trait) { effects = trait; }
  constexpr void Set(Work trait) { work = trait; }
  constexpr void Set(MaxRank trait) {
    max_input_rank = max_result_rank = trait.of_input_and_result;
  }
  constexpr void Set(MaxInputRank trait) { max_input_rank = trait.rank; }
  constexpr void Set(MaxGradientRank trait) { max_gradient_rank = trait.rank; }
  constexpr void Set(MaxBroadcastAxes trait) {
    max_broadcast_axes = trait.count;
  }
  constexpr void Set(IndexVectorsIn trait) { index_vectors = trait.input; }
  constexpr void Set(ByItem trait) { by_item = trait; }
  constexpr void Set(OpRole trait) { roles |= 1U << static_cast<int>(trait); }
};

// In order of name.
absl::Span<const OpTraits> OpTable();

inline const OpTraits& TraitsOf(const Node& node) {
  static constexpr OpTraits kUnknown("");
  return node.op->traits != nullptr ? *node.op->traits : kUnknown;
}

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_TRAITS_H_
