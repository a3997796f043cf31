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

template <typename From, typename To>
void Explain(const From& from, To& to) {
  if (!from.reason.empty()) to.set_reason(from.reason);
  if (!from.advice.empty()) to.set_advice(from.advice);
  if (!from.location.empty()) to.set_location(from.location);
}

void Store(const Estimate& from, proto::Report::Estimate& to) {
  to.set_rows(static_cast<double>(from.rows));
  to.set_seconds_before(from.seconds_before);
  to.set_seconds_after(from.seconds_after);
  to.set_bytes_before(from.bytes_before);
  to.set_bytes_after(from.bytes_after);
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
    entry.set_sequential(loop.is_sequential);
    entry.set_preferred(loop.is_preferred);
    Explain(loop, entry);
    for (const std::string& note : loop.notes) entry.add_notes(note);
    if (loop.estimate) Store(*loop.estimate, *entry.mutable_estimate());
    for (const HoistedNode& node : loop.hoisted) {
      proto::Report::Node& hoisted = Identify(node, *entry.add_hoisted());
      if (node.is_compiled) hoisted.set_compiled(true);
      if (!node.reason.empty()) hoisted.set_reason(node.reason);
    }
    for (const LeftoverNode& node : loop.left) {
      proto::Report::Node& left = Identify(node, *entry.add_left());
      left.set_cause(node.is_cause);
      Explain(node, left);
    }
  }
  for (const HoistedNode& node : report.fused)
    Identify(node, *message.mutable_fused()->add_nodes());
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  std::string json;
  google::protobuf::json::MessageToJsonString(message, &json, options)
      .IgnoreError();
  return json;
}

}  // namespace hoist
