#include "hoist/kernels/tensorflow/config.h"

#include <optional>
#include <string_view>

#include "upb/mem/arena.hpp"
#include "upb/message/accessors.h"
#include "upb/message/message.h"
#include "upb/mini_descriptor/decode.h"
#include "upb/mini_table/message.h"
#include "upb/wire/decode.h"

namespace hoist {

// This is upb, linked statically, because the TensorFlow in the process may
// export another version of the C++ library of Protocol Buffers.
std::optional<int> IntraOpThreads(std::string_view config) {
  // The mini descriptor of a message whose only field is an int32 numbered 2.
  constexpr std::string_view kSchema = "$a(";
  const upb::Arena arena;
  const upb_MiniTable* table =
      upb_MiniTable_Build(kSchema.data(), kSchema.size(), arena.ptr(), nullptr);
  upb_Message* message = upb_Message_New(table, arena.ptr());
  if (upb_Decode(config.data(), config.size(), message, table, nullptr, 0,
                 arena.ptr()) != kUpb_DecodeStatus_Ok)
    return std::nullopt;
  return upb_Message_GetInt32(message, upb_MiniTable_GetFieldByIndex(table, 0),
                              0);
}

}  // namespace hoist
