// How a value of the per-row body is held for a whole batch.

#ifndef HOIST_VECTORIZATION_VALUES_FORM_H_
#define HOIST_VECTORIZATION_VALUES_FORM_H_

#include <cstdint>
#include <vector>

#include "hoist/graph/ir/value.h"

namespace hoist {

class Batch;
class Lifted;

// Each has a class of the same name. Where two meet, as the results of branches
// do, the later one can hold both.
//
// An optional that is not uniform is held as its content is, with zeros where
// it has none.
enum class Form : uint8_t {
  kUniform,
  kBatched,
  kPadded,
  kPacked,
  kBoxed,
  kJoined,
  kHandles,
  kInLoop
};

inline constexpr char kRankOfIrregular[] =
    "it handles a value that differs in size between rows, and whose rank is "
    "not known";

// The type of what an optional holds, however deeply; any other type as it is.
const TensorType& ContentOf(const TensorType& type);

// The base of those classes. Lifted and Batch call their methods by name, and
// say what each does. A form that lacks one cannot do that.
class Held {
 public:
  Held() = default;
  explicit Held(Value value) : value_(value) {}

  Value value() const { return value_; }
  std::vector<int> varying_axes() const { return {}; }

 protected:
  friend class Lifted;

  template <typename Visit>
  void ForEachPart(Visit visit) {
    visit(value_);
  }

  Value value_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_FORM_H_
