#include <string>

#include "google/protobuf/json/json.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/proto/report.pb.h"

namespace hoist {
namespace {

constexpr int kReportVersion = 1;

template <typename From, typename To>
To& Identify(const From& from, To& to) {
  to.set_name(from.name);
  to.set_op(from.op);
  to.set_function(from.function);
  return to;
}

}  // namespace

std::string ToJson(const Report& report) {
  proto::Report message;
  message.set_version(kReportVersion);
  for (const LoopReport& loop : report.loops) {
    proto::Report::Loop& entry = Identify(loop, *message.add_loops());
    entry.set_outcome(!loop.reason.empty() ? "unchanged"
                      : loop.remains()     ? "partly_hoisted"
                                           : "hoisted");
    if (!loop.reason.empty()) entry.set_reason(loop.reason);
    for (const HoistedNode& node : loop.hoisted)
      Identify(node, *entry.add_hoisted());
    for (const LeftoverNode& node : loop.left)
      Identify(node, *entry.add_left()).set_reason(node.reason);
  }
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  std::string json;
  google::protobuf::json::MessageToJsonString(message, &json, options)
      .IgnoreError();
  return json;
}

}  // namespace hoist
