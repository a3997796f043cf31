// Random changes to graphs, most of which leave them valid.

#ifndef HOIST_TESTS_FUZZ_MUTATOR_H_
#define HOIST_TESTS_FUZZ_MUTATOR_H_

#include <cstdint>
#include <iterator>
#include <random>

#include "google/protobuf/message.h"
#include "hoist/proto/graph.pb.h"

namespace hoist {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int Below(int64_t count) { return static_cast<int>(engine_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }
  // Mostly a plausible axis or size, and sometimes an extreme.
  int64_t Integer();

  template <typename Items>
  auto Pick(const Items& items) {
    return *std::next(std::begin(items), Below(std::ssize(items)));
  }

 private:
  std::mt19937 engine_;
};

// Changes one field, at any depth. Knows nothing of graphs.
void MutateField(Dice& dice, google::protobuf::Message& message);

// Changes an edge or an attr, or adds a node, and keeps the dtypes right.
// Returns false if `graph` is not valid.
bool MutateNode(Dice& dice, proto::GraphDef& graph);

}  // namespace hoist

#endif  // HOIST_TESTS_FUZZ_MUTATOR_H_
