// Elementary and special functions.

#include <cstdint>

#include "hoist/kernels/rows/loops/loops.h"

// Highway compiles the rest of this file once for each SIMD target.
#include "hoist/kernels/rows/loops/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/loops/functions.cc"
#include "hwy/foreach_target.h"
// These must come after it.
#include "hoist/kernels/math/special-inl.h"
#include "hoist/kernels/rows/loops/packs-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::rows::HWY_NAMESPACE {
namespace {

template <auto function>
struct Call {
  template <typename... V>
  static HWY_INLINE auto Apply(V... x) {
    return function(x...);
  }
};

template <typename T>
Loop FindTyped(Opcode opcode, int64_t argument) {
  using M = hoist::HWY_NAMESPACE::SpecialMath<T>;
#define HOIST_LOOP(name) Pointwise<Call<M::name>, false, T, T>::Run,
  static constexpr Loop kFunctions[] = {HOIST_ROW_FUNCTIONS(HOIST_LOOP)};
#undef HOIST_LOOP
  switch (opcode) {
    case Opcode::kPow:
      return Pointwise<Call<M::Pow>, false, T, T, T>::Run;
    case Opcode::kAtan2:
      return Pointwise<Call<M::Atan2>, false, T, T, T>::Run;
    case Opcode::kFmod:
      return Pointwise<Call<M::Fmod>, false, T, T, T>::Run;
    default:
      return kFunctions[argument];
  }
}

Loop FindFunction(Opcode opcode, Type type, int64_t argument) {
  return type == Type::kFloat ? FindTyped<float>(opcode, argument)
                              : FindTyped<double>(opcode, argument);
}

}  // namespace
}  // namespace hoist::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hoist::rows {

HWY_EXPORT(FindFunction);

Loop FunctionLoop(Opcode opcode, Type type, int64_t argument) {
  return HWY_DYNAMIC_DISPATCH(FindFunction)(opcode, type, argument);
}

}  // namespace hoist::rows
#endif  // HWY_ONCE
