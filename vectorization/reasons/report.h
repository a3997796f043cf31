// What the optimizer did, and why it did no more.

#ifndef HOIST_VECTORIZATION_REASONS_REPORT_H_
#define HOIST_VECTORIZATION_REASONS_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hoist {

// A node of a loop's body that now runs once for the whole batch. Nodes from a
// small function that the body calls are named "<call>/<node>".
struct HoistedNode {
  std::string name;
  std::string op;
  std::string function;
  // Under the target "hoist": whether it is in a row program, or else why not.
  // One that rows share, or that does no work, has no reason.
  bool is_compiled = false;
  std::string reason;
};

// A node that still runs once for each row.
struct LeftoverNode {
  std::string name;
  std::string op;
  std::string function;
  std::string reason;
  // Whether it stays on its own account, and not because another node does.
  bool is_cause = false;
  // For a cause, what the user can do about it.
  std::string advice;
  // "file:line", if the graph has debug info.
  std::string location;
};

// What the cost model expects of a loop and of what has taken its place. The
// bytes are those of the intermediates, at their peak. A size that is not known
// counts as 64.
struct Estimate {
  // The size of the batch, or 1,024 if that is not known.
  int64_t rows = 0;
  double seconds_before = 0;
  double seconds_after = 0;
  double bytes_before = 0;
  double bytes_after = 0;
};

struct LoopReport {
  // Whether any work is still done row by row.
  bool remains() const { return !left.empty() || !reason.empty(); }

  // The loop's node in the input, and its function; empty in the top graph.
  std::string name;
  std::string op;
  std::string function;
  std::vector<HoistedNode> hoisted;
  std::vector<LeftoverNode> left;
  // Why the loop is just as it was; empty if it was rewritten.
  std::string reason;
  // As in a LeftoverNode.
  std::string advice;
  std::string location;
  // Whether it is a While that does not work on rows, but on what its earlier
  // iterations left. No rewrite could batch it.
  bool is_sequential = false;
  // Whether what remains could be batched, and is expected to be faster as it
  // is.
  bool is_preferred = false;
  // Which hoisted work is not simply run on the whole batch, and how it is.
  std::vector<std::string> notes;
  // For a loop over rows.
  std::optional<Estimate> estimate;
};

struct Report {
  // Whether any loop remains that is not preferred.
  bool has_loops() const;
  // A few lines for each loop, for people.
  std::string Summary() const;

  std::vector<LoopReport> loops;
  // If asked for, the rewritten graph in the language of Graphviz.
  std::string dot;
  // Under the target "hoist", the batched nodes that were made row programs.
  std::vector<HoistedNode> fused;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_REASONS_REPORT_H_
