#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "hoist/tests/fuzz/mutator.h"

namespace hoist {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// A field that is set, and the position in it if it is repeated.
struct Place {
  Message* message;
  const FieldDescriptor* field;
  int index;
};

void FindPlaces(Message& message, std::vector<Place>& places) {
  const Reflection& r = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  r.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool repeated = field->is_repeated();
    for (int i = 0; i < (repeated ? r.FieldSize(message, field) : 1); ++i) {
      places.push_back({&message, field, i});
      if (field->message_type() == nullptr) continue;
      FindPlaces(repeated ? *r.MutableRepeatedMessage(&message, field, i)
                          : *r.MutableMessage(&message, field),
                 places);
    }
  }
}

std::string TextAt(const Place& place) {
  const auto& [message, field, index] = place;
  const Reflection& r = *message->GetReflection();
  return field->is_repeated() ? r.GetRepeatedString(*message, field, index)
                              : r.GetString(*message, field);
}

// What the same field holds elsewhere, or the text with one byte changed.
std::string OtherText(Dice& dice, const Place& place,
                      std::vector<Place> others) {
  std::string text = TextAt(place);
  if (!text.empty() && dice.OneIn(3)) {
    text[dice.Below(std::ssize(text))] = dice.Pick("012:^/.,->ai\1\177");
    return text;
  }
  std::erase_if(others,
                [&](const Place& other) { return other.field != place.field; });
  return TextAt(dice.Pick(others));
}

void Remove(const Place& place) {
  const auto& [message, field, index] = place;
  const Reflection& r = *message->GetReflection();
  if (!field->is_repeated()) return r.ClearField(message, field);
  r.SwapElements(message, field, index, r.FieldSize(*message, field) - 1);
  r.RemoveLast(message, field);
}

// A repeated field gets the value as a new element, in the place of the old one
// or beside it.
void Change(Dice& dice, const Place& place, const std::vector<Place>& places) {
  const auto& [message, field, index] = place;
  const Reflection& r = *message->GetReflection();
  const auto store = [&](auto set, auto add, auto value) {
    (r.*(field->is_repeated() ? add : set))(message, field, value);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      store(&Reflection::SetInt32, &Reflection::AddInt32,
            static_cast<int32_t>(dice.Integer()));
      break;
    case FieldDescriptor::CPPTYPE_INT64:
      store(&Reflection::SetInt64, &Reflection::AddInt64, dice.Integer());
      break;
    case FieldDescriptor::CPPTYPE_BOOL:
      store(&Reflection::SetBool, &Reflection::AddBool, dice.OneIn(2));
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      store(&Reflection::SetEnumValue, &Reflection::AddEnumValue,
            dice.Below(dice.OneIn(8) ? 140 : 24));
      break;
    case FieldDescriptor::CPPTYPE_STRING:
      if (!field->is_repeated())
        return r.SetString(message, field, OtherText(dice, place, places));
      r.AddString(message, field, OtherText(dice, place, places));
      break;
    case FieldDescriptor::CPPTYPE_MESSAGE:
      if (!field->is_repeated())
        return r.MutableMessage(message, field)->Clear();
      r.AddMessage(message, field)
          ->CopyFrom(r.GetRepeatedMessage(*message, field, index));
      return;
    default:
      return Remove(place);
  }
  if (field->is_repeated() && !dice.OneIn(4)) Remove(place);
}

}  // namespace

int64_t Dice::Integer() {
  using Limits32 = std::numeric_limits<int32_t>;
  using Limits64 = std::numeric_limits<int64_t>;
  constexpr std::array<int64_t, 10> kExtremes = {64,
                                                 255,
                                                 65536,
                                                 -65536,
                                                 Limits32::min(),
                                                 Limits32::max(),
                                                 int64_t{1} << 32,
                                                 Limits64::min() / 2,
                                                 Limits64::min(),
                                                 Limits64::max()};
  return OneIn(5) ? Pick(kExtremes) : Below(9) - 3;
}

void MutateField(Dice& dice, Message& message) {
  std::vector<Place> places;
  FindPlaces(message, places);
  if (places.empty()) return;
  // Most changes to names and to the nesting only give an invalid graph.
  const auto is_number = [](const Place& place) {
    return place.field->cpp_type() < FieldDescriptor::CPPTYPE_ENUM;
  };
  Place place = dice.Pick(places);
  for (int tries = dice.Below(12); tries > 0 && !is_number(place); --tries)
    place = dice.Pick(places);
  if (dice.OneIn(5)) return Remove(place);
  Change(dice, place, places);
}

}  // namespace hoist
