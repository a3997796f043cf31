#include "hoist/kernels/tensorflow/config.h"

#include <optional>
#include <string>

#include "gtest/gtest.h"

namespace hoist {
namespace {

TEST(ConfigTest, FindsTheThreadsAmongOtherFields) {
  // device_count { key: "CPU" value: 1 } inter_op_parallelism_threads: 7
  const std::string others = "\012\007\012\003CPU\020\001\050\007";
  EXPECT_EQ(IntraOpThreads(others), 0);
  EXPECT_EQ(IntraOpThreads(others + "\020\254\002" + others), 300);
  EXPECT_EQ(IntraOpThreads("\020" + std::string(9, '\377') + "\001"), -1);
}

TEST(ConfigTest, RefusesWhatIsCutShort) {
  EXPECT_EQ(IntraOpThreads("\012\007CPU"), std::nullopt);
}

}  // namespace

}  // namespace hoist
