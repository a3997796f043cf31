// Decides which nodes of a per-row graph go into which row program.

#ifndef HOIST_COMPILER_PARTITION_H_
#define HOIST_COMPILER_PARTITION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist::compiler {

struct Place {
  enum class Role : uint8_t {
    kUnneeded,
    kOutside,
    kMember,
    // It stays outside, and each program that needs it gets a copy: it is a
    // view, or cheap and the same for all rows.
    kCopied,
  };

  Role role = Role::kUnneeded;
  // No node comes after one of a higher level. The members of one level make a
  // program; theirs is odd, and that of nodes outside is even.
  int level = 0;
  // Whether rows may differ in its outputs.
  bool varies = false;
  // For one that varies, why it is outside.
  std::string reason;
};

// By id. `varies` is for each parameter. The nodes of `body` have their types,
// and are in topological order.
std::vector<Place> Partition(Module& module, const Graph& body,
                             const std::vector<bool>& varies);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_PARTITION_H_
