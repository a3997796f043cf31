#include "hoist/graph/target/target.h"

#include <memory>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/proto/graph.pb.h"

namespace hoist {
namespace {

TEST(TargetTest, TheBuilderEmitsOnlyWhatItAllows) {
  static constexpr Kernel kKernels[] = {{"Const"},
                                        {"Neg", {{"T", {DType::kFloat}}}}};
  const Target target{.name = "tiny", .kernels = kKernels};
  const proto::GraphDef def;
  const std::unique_ptr<Module> module =
      *Module::Import(def, nullptr, {}, target);
  Builder b(*module, module->top());
  const Value x = b.Op("Neg", {1.0});
  EXPECT_TRUE(x);
  EXPECT_FALSE(b.Op("Exp", {x}));
  EXPECT_EQ(b.status().message(), "the target tiny has no Exp");
}

TEST(CostModelTest, CountsWorkByTheTraitsOfTheOp) {
  const proto::GraphDef def;
  const std::unique_ptr<Module> module = *Module::Import(def);
  Graph graph("f");
  Builder b(*module, graph);
  const Value x = graph.AddParameter("x", {DType::kFloat, Shape({16, 16})});
  const auto work = [&](Value y) { return module->costs().WorkOf(*y.node()); };
  EXPECT_EQ(work(b.Reshape(x, {256})), 0);
  EXPECT_EQ(work(b.Op("Exp", {x})), 256);
  EXPECT_EQ(work(b.Op("Sum", {x, 0})), 256);
  EXPECT_GT(work(b.Op("MatMul", {x, x})), 256);
}

}  // namespace

}  // namespace hoist
