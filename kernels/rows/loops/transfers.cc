// Moving cells between tensors, where a row lies together, and packs, where a
// cell of many rows does. Also gathers and scatters.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "hoist/kernels/rows/loops/loops.h"

// Highway compiles the rest of this file once for each SIMD target.
#include "hoist/kernels/rows/loops/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/loops/transfers.cc"
#include "hwy/foreach_target.h"
// These must come after it.
#include "hoist/kernels/rows/loops/packs-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::rows::HWY_NAMESPACE {
namespace {

// Elements of a tensor are moved as their bits.
template <typename E>
struct Element {
  using Stored = std::conditional_t<std::is_same_v<E, bool>, uint8_t, E>;
  using Lane = std::conditional_t<sizeof(E) == 1, uint32_t, E>;
  using Narrow = hn::Rebind<Stored, Tag<Lane>>;

  static HWY_INLINE Vec<Lane> Widen(hn::Vec<Narrow> x) {
    const Tag<Lane> d;
    if constexpr (std::is_same_v<E, bool>) {
      return VecFromMask(d, hn::Ne(hn::PromoteTo(d, x), hn::Zero(d)));
    } else if constexpr (sizeof(E) == 1) {
      return hn::PromoteTo(d, x);
    } else {
      return x;
    }
  }

  static HWY_INLINE hn::Vec<Narrow> Shrink(Vec<Lane> x) {
    if constexpr (std::is_same_v<E, bool>) {
      return hn::TruncateTo(Narrow(), hn::ShiftRight<31>(x));
    } else if constexpr (sizeof(E) == 1) {
      return hn::TruncateTo(Narrow(), x);
    } else {
      return x;
    }
  }
};

// One vector of rows of a tensor, each of which starts where it likes.
template <typename E>
struct ScatteredRows {
  using Stored = typename Element<E>::Stored;

  // The first kWidth cells of as many rows from `row` on as `d` holds.
  template <int kWidth, typename D>
  HWY_INLINE hn::Vec<D> Read(D d, int row) const {
    if constexpr (hn::MaxLanes(D()) == kWidth) {
      return hn::LoadU(d, first + starts[row]);
    } else {
      const hn::Half<D> half;
      return hn::Combine(d,
                         Read<kWidth>(half, row + hn::MaxLanes(half) / kWidth),
                         Read<kWidth>(half, row));
    }
  }

  template <int kWidth, typename D>
  HWY_INLINE void Write(hn::Vec<D> x, D d, int row) const {
    if constexpr (hn::MaxLanes(D()) == kWidth) {
      hn::StoreU(x, d, first + starts[row]);
    } else {
      const hn::Half<D> half;
      Write<kWidth>(hn::LowerHalf(half, x), half, row);
      Write<kWidth>(hn::UpperHalf(half, x), half,
                    row + hn::MaxLanes(half) / kWidth);
    }
  }

  Stored* first;
  const int64_t* starts;
};

// The same where the rows have kWidth cells, and no gaps.
template <typename E>
struct DenseRows {
  template <int kWidth, typename D>
  HWY_INLINE hn::Vec<D> Read(D d, int row) const {
    return hn::LoadU(d, first + row * kWidth);
  }
  template <int kWidth, typename D>
  HWY_INLINE void Write(hn::Vec<D> x, D d, int row) const {
    hn::StoreU(x, d, first + row * kWidth);
  }

  typename Element<E>::Stored* first;
};

// Moves kWidth cells of one vector of rows. Read in order, they fill kWidth
// vectors; each round of unzipping then moves one bit of the cell's number from
// the lane to the vector.
template <typename E, bool kStores, int kWidth, typename Rows>
HWY_INLINE void Transpose(const Rows& rows, byte* cells, int64_t next_cell) {
  using Lane = typename Element<E>::Lane;
  constexpr int kHalf = kWidth / 2;
  constexpr int kRows = kLanes<Lane> / kWidth;
  const Tag<Lane> d;
  const typename Element<E>::Narrow narrow;
  Vec<Lane> x[kWidth];
  HWY_UNROLL(16)
  for (int i = 0; i < kWidth; ++i) {
    if constexpr (kStores) {
      x[i] = hn::Load(d, As<Lane>(cells + i * next_cell));
    } else {
      x[i] = Element<E>::Widen(rows.template Read<kWidth>(narrow, i * kRows));
    }
  }
  HWY_UNROLL(4)
  for (int round = 1; round < kWidth; round *= 2) {
    Vec<Lane> y[kWidth];
    HWY_UNROLL(8)
    for (int i = 0; i < kHalf; ++i) {
      if constexpr (kStores) {
        y[2 * i] = hn::InterleaveWholeLower(d, x[i], x[i + kHalf]);
        y[2 * i + 1] = hn::InterleaveWholeUpper(d, x[i], x[i + kHalf]);
      } else {
        y[i] = hn::ConcatEven(d, x[2 * i + 1], x[2 * i]);
        y[i + kHalf] = hn::ConcatOdd(d, x[2 * i + 1], x[2 * i]);
      }
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kWidth; ++i) x[i] = y[i];
  }
  HWY_UNROLL(16)
  for (int i = 0; i < kWidth; ++i) {
    if constexpr (kStores) {
      rows.template Write<kWidth>(Element<E>::Shrink(x[i]), narrow, i * kRows);
    } else {
      hn::Store(x[i], d, As<Lane>(cells + i * next_cell));
    }
  }
}

// Moves a tile's runs of cells, at least kWidth long, kWidth cells at a time.
template <typename E, bool kStores, int kWidth>
class Transfer {
 public:
  static void Run(const Nest& nest, byte* cells, byte* tensor, byte* offsets,
                  int rows) {
    const Axis run = nest.inner;
    if constexpr (kWidth > 1) {
      if (run.count < kWidth || run.strides[kTensor] != sizeof(E))
        return Transfer<E, kStores, kWidth / 2>::Run(nest, cells, tensor,
                                                     offsets, rows);
    }
    const Addressing at = nest.addressing;
    const bool is_dense = offsets == nullptr && at.lane == run.count &&
                          (run.count == 1 || kWidth > 1);
    const int64_t next_pack = nest.outer.strides[kCells];
    for (int pack = 0, packs = nest.outer.count; pack < packs;
         ++pack, cells += next_pack) {
      const int first = pack * kPackLanes;
      if (kStores && first >= rows) return;
      if (is_dense && first + kPackLanes <= rows &&
          MoveDense(run, cells, As<Stored>(tensor) + first * run.count))
        continue;
      int64_t starts[kPackLanes];
      for (int k = 0; k < kPackLanes; ++k)
        starts[k] = int64_t{std::min(first + k, rows - 1)} * at.lane;
      if (offsets != nullptr) {
        const int32_t* own =
            As<int32_t>(offsets + pack * nest.outer.strides[2]);
        for (int k = 0; k < kPackLanes; ++k)
          starts[k] += std::clamp(own[k], at.lowest, at.highest) - at.lowest;
      }
      MoveScattered(run, cells, tensor, starts);
    }
  }

 private:
  using Stored = typename Element<E>::Stored;
  using Lane = typename Element<E>::Lane;
  // Their places among the operands.
  static constexpr int kTensor = kStores ? 0 : 1;
  static constexpr int kCells = 1 - kTensor;

  static HWY_INLINE bool MoveDense(const Axis& run, byte* cells, Stored* rows) {
    const int64_t next = run.strides[kCells];
    if (run.count == kWidth) {
      for (int k = 0; k < kPackLanes; k += kLanes<Lane>)
        Transpose<E, kStores, kWidth>(DenseRows<E>{rows + k * kWidth},
                                      cells + k * sizeof(Lane), next);
      return true;
    }
    // Points and colours.
    if constexpr (kWidth == 2 && sizeof(E) > 1) {
      if (run.count != 3) return false;
      const Tag<Lane> d;
      for (int k = 0; k < kPackLanes; k += kLanes<Lane>) {
        Lane* const x = As<Lane>(cells) + k;
        Lane* const y = As<Lane>(cells + next) + k;
        Lane* const z = As<Lane>(cells + 2 * next) + k;
        if constexpr (kStores) {
          hn::StoreInterleaved3(hn::Load(d, x), hn::Load(d, y), hn::Load(d, z),
                                d, rows + 3 * k);
        } else {
          Vec<Lane> v[3];
          hn::LoadInterleaved3(d, rows + 3 * k, v[0], v[1], v[2]);
          hn::Store(v[0], d, x);
          hn::Store(v[1], d, y);
          hn::Store(v[2], d, z);
        }
      }
      return true;
    }
    return false;
  }

  static HWY_INLINE void MoveScattered(const Axis& run, byte* cells,
                                       byte* tensor, const int64_t* starts) {
    for (int64_t done = 0; done < run.count; done += kWidth) {
      // The last block overlaps the one before.
      const int64_t i = std::min(done, run.count - kWidth);
      HWY_UNROLL(1)
      for (int k = 0; k < kPackLanes; k += kLanes<Lane>) {
        Transpose<E, kStores, kWidth>(
            ScatteredRows<E>{As<Stored>(tensor + i * run.strides[kTensor]),
                             starts + k},
            cells + i * run.strides[kCells] + k * sizeof(Lane),
            run.strides[kCells]);
      }
    }
  }
};

template <typename E>
constexpr int kWidest = kLanes<typename Element<E>::Lane>;

template <typename E>
void LoadRuns(const Nest& nest, byte* cells, byte* tensor, byte* offsets, byte*,
              int rows) {
  Transfer<E, false, kWidest<E>>::Run(nest, cells, tensor, offsets, rows);
}

template <typename E>
void StoreRuns(const Nest& nest, byte* tensor, byte* cells, byte*, byte*,
               int rows) {
  Transfer<E, true, kWidest<E>>::Run(nest, cells, tensor, nullptr, rows);
}

template <typename E>
void Gather(const Nest& nest, byte* out, byte* table, byte* offsets, byte*,
            int rows) {
  using Lane = typename Element<E>::Lane;
  using Stored = typename Element<E>::Stored;
  const Tag<Lane> d;
  const hn::Rebind<int32_t, Tag<Lane>> di;
  const Axis inner = nest.inner;
  const Addressing at = nest.addressing;
  const auto lowest = hn::Set(di, at.lowest);
  for (int first = 0; first < nest.outer.count * kPackLanes;
       first += kLanes<Lane>) {
    const auto own_row = hn::Min(hn::Iota(di, first), hn::Set(di, rows - 1)) *
                         hn::Set(di, at.lane);
    const int pack = first / kPackLanes;
    const int k = first % kPackLanes;
    byte* to = out + pack * nest.outer.strides[0] + k * sizeof(Lane);
    byte* from = offsets + pack * nest.outer.strides[2] + k * sizeof(int32_t);
    for (int64_t i = 0; i < inner.count; ++i) {
      const auto offset =
          hn::Load(di, As<int32_t>(from + i * inner.strides[2]));
      const auto index =
          (hn::Min(hn::Max(offset, lowest), hn::Set(di, at.highest)) - lowest) *
              hn::Set(di, at.cell) +
          own_row;
      const Stored* cells = As<Stored>(table + i * inner.strides[1]);
      Vec<Lane> found;
      if constexpr (sizeof(E) == 4) {
        found = hn::GatherIndex(d, cells, index);
      } else if constexpr (sizeof(E) == 8) {
        found = hn::GatherIndex(d, cells, hn::PromoteTo(Tag<int64_t>(), index));
      } else {
        HWY_ALIGN int32_t places[kLanes<Lane>];
        Stored bytes[kLanes<Lane>];
        hn::Store(index, di, places);
        for (int j = 0; j < kLanes<Lane>; ++j) bytes[j] = cells[places[j]];
        found =
            Element<E>::Widen(hn::LoadU(typename Element<E>::Narrow(), bytes));
      }
      hn::Store(found, d, As<Lane>(to + i * inner.strides[0]));
    }
  }
}

template <typename T, bool kAdds>
void Scatter(const Nest& nest, byte* target, byte* source, byte* offsets,
             byte* mask, int) {
  const Axis outer = nest.outer;
  const Axis inner = nest.inner;
  const Addressing at = nest.addressing;
  for (int64_t pack = 0; pack < outer.count; ++pack) {
    for (int64_t i = 0; i < inner.count; ++i) {
      const auto place = [&](byte* first, int operand) {
        return first + pack * outer.strides[operand] +
               i * inner.strides[operand];
      };
      T* const cells = As<T>(place(target, 0)) + pack * kPackLanes;
      const T* values = As<T>(place(source, 1));
      const int32_t* own = As<int32_t>(place(offsets, 2));
      const int32_t* is_wanted = As<int32_t>(place(mask, 3));
      for (int k = 0; k < kPackLanes; ++k) {
        if (mask != nullptr && is_wanted[k] == 0) continue;
        const int32_t offset = std::clamp(own[k], at.lowest, at.highest);
        T& cell = cells[(offset - at.lowest) * at.cell + k];
        cell = kAdds ? cell + values[k] : values[k];
      }
    }
  }
}

template <typename Visit>
Loop ForElementType(Type type, Visit visit) {
  if (type == Type::kBool) return visit(bool{});
  if (type == Type::kUint8) return visit(uint8_t{});
  return ByteSize(type) == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

Loop FindLoad(Type type) {
  return ForElementType(type,
                        []<typename E>(E) -> Loop { return LoadRuns<E>; });
}

Loop FindStore(Type type) {
  return ForElementType(type,
                        []<typename E>(E) -> Loop { return StoreRuns<E>; });
}

Loop FindGather(Type type) {
  return ForElementType(type, []<typename E>(E) -> Loop { return Gather<E>; });
}

Loop FindScatter(Opcode opcode, Type type) {
  return ForLaneType(type, [&]<typename T>(T) -> Loop {
    // Unsigned sums wrap.
    using Bits = hwy::UnsignedFromSize<sizeof(T)>;
    using Number = std::conditional_t<hwy::IsFloat<T>(), T, Bits>;
    return opcode == Opcode::kScatterAdd ? Scatter<Number, true>
                                         : Scatter<Bits, false>;
  });
}

}  // namespace
}  // namespace hoist::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hoist::rows {

HWY_EXPORT(FindLoad);
HWY_EXPORT(FindStore);
HWY_EXPORT(FindGather);
HWY_EXPORT(FindScatter);

Loop LoadLoop(Type type) { return HWY_DYNAMIC_DISPATCH(FindLoad)(type); }

Loop StoreLoop(Type type) { return HWY_DYNAMIC_DISPATCH(FindStore)(type); }

Loop GatherLoop(Type type) { return HWY_DYNAMIC_DISPATCH(FindGather)(type); }

Loop ScatterLoop(Opcode opcode, Type type) {
  return HWY_DYNAMIC_DISPATCH(FindScatter)(opcode, type);
}

}  // namespace hoist::rows
#endif  // HWY_ONCE
