#include "hoist/graph/rewrite/rewriter.h"

#include <memory>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hoist/graph/module/module.h"
#include "hoist/proto/graph.pb.h"

namespace hoist {
namespace {

class RewriterTest : public testing::Test {
 protected:
  RewriterTest() {
    old_.device = "/device:CPU:0";
    graph_.results = {Builder(*module_, graph_).Op("Exp", {old_.output(0)})};
  }

  const proto::GraphDef def_;
  std::unique_ptr<Module> module_ = *Module::Import(def_);
  Graph graph_{"f"};
  Value x_ = graph_.AddParameter("x", {DType::kFloat, Shape::Vector(3)});
  Node& old_ = *Builder(*module_, graph_, "old").Op("Neg", {x_}).node();
};

TEST_F(RewriterTest, WhatIsNotFinishedLeavesNothing) {
  Rewriter(*module_, graph_, old_).Mul(x_, -1);
  EXPECT_EQ(graph_.size(), 3);
  EXPECT_FALSE(graph_.modified);
}

TEST_F(RewriterTest, AfterAnErrorNothingIsReplaced) {
  {
    Rewriter r(*module_, graph_, old_);
    const Value product = r.Mul(x_, -1);
    r.Op("NotAnOp", {});
    EXPECT_FALSE(r.Forward({product}).ok());
  }
  EXPECT_EQ(graph_.size(), 3);
  EXPECT_TRUE(old_.Is("Neg"));
}

TEST_F(RewriterTest, AForwardedNodeKeepsItsUsers) {
  Rewriter r(*module_, graph_, old_);
  const Value product = r.Mul(x_, -1);
  ASSERT_TRUE(r.Forward({product}).ok());
  EXPECT_EQ(SkipIdentities(graph_.results[0].node()->inputs[0]), product);
  EXPECT_EQ(product.node()->device, old_.device);
  EXPECT_TRUE(graph_.modified);
}

TEST_F(RewriterTest, ASuccessorGetsTheNameAndEveryKindOfEdge) {
  Node& user = *graph_.results[0].node();
  user.control_inputs = {&old_};
  graph_.results.push_back(old_.output(0));
  Replacements replacements;
  Rewriter r(*module_, graph_, old_);
  const Value product = r.Mul(x_, -1);
  ASSERT_TRUE(r.Replace(*product.node(), {product}, replacements).ok());
  replacements.Redirect(user);
  replacements.RedirectOutputs(graph_);
  EXPECT_EQ(product.node()->name, old_.name);
  EXPECT_EQ(user.inputs[0], product);
  EXPECT_EQ(user.control_inputs[0], product.node());
  EXPECT_EQ(graph_.results[1], product);
}

TEST_F(RewriterTest, AnOuterAttemptTakesBackAnInnerOne) {
  {
    const Transaction outer(graph_);
    Transaction inner(graph_);
    graph_.control_outputs.push_back(
        {"", Builder(*module_, graph_).Op("Abs", {x_}).node()});
    inner.Commit();
    EXPECT_EQ(outer.added().size(), 1);
  }
  EXPECT_EQ(graph_.size(), 3);
  EXPECT_THAT(graph_.control_outputs, testing::IsEmpty());
}

}  // namespace

}  // namespace hoist
