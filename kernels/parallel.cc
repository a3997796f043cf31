#include "hoist/kernels/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "hwy/aligned_allocator.h"
#include "hwy/contrib/thread_pool/thread_pool.h"

namespace hoist {
namespace {

// Highway's pool serves one caller at a time.
struct SharedPool {
  std::mutex mutex;
  hwy::AlignedUniquePtr<hwy::ThreadPool> threads;
};

// Its threads outlive main(). A forked child does not have them.
SharedPool& Pool() {
  static SharedPool* pool = [] {
    pthread_atfork(nullptr, nullptr, [] { pool = new SharedPool; });
    return new SharedPool;
  }();
  return *pool;
}

void Share(SharedPool& pool, size_t first, size_t count, int helpers,
           absl::FunctionRef<void(size_t)> work) {
  if (pool.threads == nullptr || pool.threads->NumWorkers() <= helpers)
    pool.threads = hwy::MakeUniqueAligned<hwy::ThreadPool>(helpers);
  // Helpers must flush subnormals if the caller does.
  std::fenv_t environment;
  std::fegetenv(&environment);
  // One task for each thread that may work, as the pool can have more.
  std::atomic<size_t> next = first;
  pool.threads->Run(0, helpers + 1, [&](uint64_t, size_t) {
    std::fesetenv(&environment);
    for (size_t i = next++; i < count; i = next++) work(i);
  });
}

}  // namespace

int ThreadsWithin(int limit) {
  static const int kCores = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores)
                                                            : 1;
  }();
  return limit > 0 ? std::min(limit, kCores) : kCores;
}

void ParallelFor(size_t count, int helpers,
                 absl::FunctionRef<void(size_t)> work) {
  SharedPool& pool = Pool();
  for (size_t i = 0; i < count; ++i) {
    if (const std::unique_lock lock(pool.mutex, std::try_to_lock); lock)
      return Share(pool, i, count, helpers, work);
    work(i);
  }
}

}  // namespace hoist
