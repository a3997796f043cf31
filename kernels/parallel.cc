#include "hoist/kernels/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace hoist {

namespace {

struct Job {
  void Work() {
    for (size_t i = next++; i < count; i = next++) work(i);
  }

  size_t count;
  absl::FunctionRef<void(size_t)> work;
  int vacancies;
  int helpers = 0;
  std::atomic<size_t> next = 0;
  // Helpers must flush subnormals if the caller does.
  std::fenv_t environment{};
};

class Pool {
 public:
  void Run(Job& job) {
    std::unique_lock lock(mutex_);
    for (; threads_ < job.vacancies; ++threads_)
      std::thread([this] { Serve(); }).detach();
    // Where callers already fill the cores, helpers would only get in their
    // way.
    job.vacancies = std::min(job.vacancies, UsableCores() - ++working_);
    const int wanted = job.vacancies;
    if (wanted > 0) open_.push_back(&job);
    lock.unlock();
    for (int i = 0; i < wanted; ++i) posted_.notify_one();
    job.Work();
    lock.lock();
    --working_;
    open_.remove(&job);
    finished_.wait(lock, [&] { return job.helpers == 0; });
  }

 private:
  void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      posted_.wait(lock, [&] { return !open_.empty(); });
      Job& job = *open_.front();
      if (--job.vacancies == 0) open_.pop_front();
      ++job.helpers;
      lock.unlock();
      std::fesetenv(&job.environment);
      job.Work();
      lock.lock();
      if (--job.helpers == 0) finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  std::list<Job*> open_;
  int threads_ = 0;
  int working_ = 0;
};

}  // namespace

int UsableCores() {
  static const int kCores = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores)
                                                            : 1;
  }();
  return kCores;
}

void ParallelFor(size_t count, int helpers,
                 absl::FunctionRef<void(size_t)> work) {
  // Its threads outlive main().
  static auto* const kPool = new Pool;
  Job job{count, work, helpers};
  std::fegetenv(&job.environment);
  kPool->Run(job);
}

}  // namespace hoist
