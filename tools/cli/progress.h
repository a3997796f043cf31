// A line on the terminal that says what a long run is doing.

#ifndef HOIST_TOOLS_CLI_PROGRESS_H_
#define HOIST_TOOLS_CLI_PROGRESS_H_

#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"

namespace hoist {

// Shows nothing in the first second, or if standard error is no terminal.
class Progress {
 public:
  Progress();
  ~Progress();

  // Names the step that begins.
  void Begin(std::string step);
  // Erases the line until the next step, so that others may write.
  void Pause();

 private:
  void Tick();

  absl::Mutex mutex_;
  std::string step_ ABSL_GUARDED_BY(mutex_);
  bool is_shown_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Notification done_;
  std::thread ticker_;
};

}  // namespace hoist

#endif  // HOIST_TOOLS_CLI_PROGRESS_H_
