// Why work stays in a loop, as a status.
//
// Its message completes "... stays because". Any status can serve as a reason;
// these add what the user can do about it, or who is really to blame.

#ifndef HOIST_VECTORIZATION_REASONS_REASONS_H_
#define HOIST_VECTORIZATION_REASONS_REASONS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hoist/vectorization/reasons/report.h"

namespace hoist {

// `advice` is a sentence.
absl::Status Stays(std::string_view reason, std::string_view advice);

// For what stays only because other nodes do. `inner_causes` are those that lie
// in the functions that it runs.
absl::Status StaysForOthers(std::string_view reason,
                            absl::Span<const LeftoverNode> inner_causes = {});

// For what could be batched, and is expected to be faster as it is.
absl::Status StaysByChoice(std::string_view reason, std::string_view advice);

// For a random op that has a fixed seed.
absl::Status StaysForItsSeed();
// For what a tf.custom_gradient covers.
absl::Status StaysForItsGradient();

bool IsCause(const absl::Status& why);
bool IsChoice(const absl::Status& why);
// Empty if it has none.
std::string AdviceOf(const absl::Status& why);
std::vector<LeftoverNode> InnerCausesOf(const absl::Status& why);

// Makes `outcome`, if it is an error, the reason why the loop is as it was.
void NoteOutcome(const absl::Status& outcome, LoopReport& report);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_REASONS_REASONS_H_
