#include "hoist/tools/cli/progress.h"

#include <unistd.h>

#include <iostream>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace hoist {

constexpr std::string_view kEraseLine = "\r\033[K";

Progress::Progress() {
  if (isatty(STDERR_FILENO) != 0) ticker_ = std::thread(&Progress::Tick, this);
}

Progress::~Progress() {
  done_.Notify();
  if (ticker_.joinable()) ticker_.join();
  Pause();
}

void Progress::Begin(std::string step) {
  const absl::MutexLock lock(&mutex_);
  step_ = std::move(step);
}

void Progress::Pause() {
  const absl::MutexLock lock(&mutex_);
  step_.clear();
  if (std::exchange(is_shown_, false)) std::cerr << kEraseLine;
}

void Progress::Tick() {
  for (int seconds = 1; !done_.WaitForNotificationWithTimeout(absl::Seconds(1));
       ++seconds) {
    const absl::MutexLock lock(&mutex_);
    if (step_.empty()) continue;
    std::cerr << absl::StrCat(kEraseLine, seconds, " s: ", step_);
    is_shown_ = true;
  }
}

}  // namespace hoist
