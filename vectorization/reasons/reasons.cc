#include "hoist/vectorization/reasons/reasons.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/cord.h"
#include "hoist/proto/report.pb.h"

namespace hoist {

namespace {

constexpr std::string_view kAdvice = "hoist/advice";
constexpr std::string_view kChoice = "hoist/choice";
// A proto::Report::Loop, of which only `left` is used.
constexpr std::string_view kCauses = "hoist/causes";

std::string Payload(const absl::Status& status, std::string_view key) {
  return std::string(status.GetPayload(key).value_or(absl::Cord()));
}

}  // namespace

absl::Status Stays(std::string_view reason, std::string_view advice) {
  absl::Status why = absl::UnimplementedError(reason);
  why.SetPayload(kAdvice, absl::Cord(advice));
  return why;
}

absl::Status StaysForOthers(std::string_view reason,
                            absl::Span<const LeftoverNode> inner_causes) {
  proto::Report::Loop message;
  for (const LeftoverNode& cause : inner_causes) {
    proto::Report::Node& node = *message.add_left();
    node.set_name(cause.name);
    node.set_op(cause.op);
    node.set_function(cause.function);
    node.set_reason(cause.reason);
    node.set_advice(cause.advice);
    node.set_location(cause.location);
  }
  absl::Status why = absl::UnimplementedError(reason);
  why.SetPayload(kCauses, message.SerializeAsCord());
  return why;
}

absl::Status StaysByChoice(std::string_view reason, std::string_view advice) {
  absl::Status why = Stays(reason, advice);
  why.SetPayload(kChoice, absl::Cord());
  return why;
}

absl::Status StaysForItsSeed() {
  return Stays("it has a fixed seed, and would draw other numbers",
               "Use a stateless random op, or allow other numbers with "
               "--batch_seeded_random (in Python, batch_seeded_random=True).");
}

absl::Status StaysForItsGradient() {
  return Stays("a custom gradient, which was traced for one row, covers it",
               "Apply that function to the whole batch. If no gradient is "
               "needed, --leftover=map_defun batches it.");
}

bool IsCause(const absl::Status& why) { return !why.GetPayload(kCauses); }

bool IsChoice(const absl::Status& why) {
  return why.GetPayload(kChoice).has_value();
}

std::string AdviceOf(const absl::Status& why) { return Payload(why, kAdvice); }

std::vector<LeftoverNode> InnerCausesOf(const absl::Status& why) {
  proto::Report::Loop message;
  if (!message.ParseFromString(Payload(why, kCauses))) return {};
  std::vector<LeftoverNode> causes;
  for (const proto::Report::Node& node : message.left()) {
    causes.push_back({node.name(), node.op(), node.function(), node.reason(),
                      /*is_cause=*/true, node.advice(), node.location()});
  }
  return causes;
}

void NoteOutcome(const absl::Status& outcome, LoopReport& report) {
  if (outcome.ok()) return;
  report.notes.clear();
  if (std::optional<Estimate>& estimate = report.estimate) {
    estimate->seconds_after = estimate->seconds_before;
    estimate->bytes_after = estimate->bytes_before;
  }
  report.reason = outcome.message();
  report.advice = AdviceOf(outcome);
  report.hoisted.clear();
  if (report.left.empty()) report.left = InnerCausesOf(outcome);
  if (report.advice.empty() && report.left.empty())
    report.advice =
        "Write the work for a whole batch, or as a plain tf.map_fn whose rows "
        "do not depend on each other.";
}

}  // namespace hoist
