// The library's public interface.

#include "hoist/optimizer/optimize.h"

#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "google/protobuf/util/message_differencer.h"
#include "gtest/gtest.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {

namespace {

using ::google::protobuf::util::MessageDifferencer;
using ::testing::HasSubstr;
using ::testing::Not;

proto::GraphDef Negation() { return MapOverRows("y = Neg(row)\nreturn y"); }

proto::FunctionDefLibrary TwoMapsInAFunction() {
  return ParseGraph(R"(
      function outer(x: float)
      first = MapDefun(x) f=@body output_shapes=([])
      second = MapDefun(first) f=@body output_shapes=([])
      return second
      function body(row: float)
      y = Neg(row)
      return y)")
      .library();
}

std::string ListingOf(const proto::FunctionDefLibrary& library) {
  proto::GraphDef graph;
  *graph.mutable_library() = library;
  return Listing(graph, "outer");
}

TEST(OptimizeTest, ReportsWhatItHoisted) {
  proto::GraphDef graph = Negation();
  const absl::StatusOr<Report> report = Optimize(graph);
  ASSERT_TRUE(report.ok());
  EXPECT_FALSE(report->has_loops());
  ASSERT_EQ(report->loops.size(), 1);
  EXPECT_EQ(report->loops[0].name, "map");
  EXPECT_EQ(report->loops[0].hoisted.at(0).op, "Neg");
}

TEST(OptimizeTest, RewritesALibrary) {
  proto::FunctionDefLibrary library = TwoMapsInAFunction();
  ASSERT_TRUE(Optimize(library).ok());
  EXPECT_EQ(library.function_size(), 1);
  EXPECT_THAT(ListingOf(library), Not(HasSubstr("MapDefun")));
}

TEST(OptimizeTest, RewritesBytesAsItDoesMessages) {
  proto::GraphDef graph = Negation();
  std::string bytes = graph.SerializeAsString();
  ASSERT_TRUE(Optimize(graph).ok());
  ASSERT_TRUE(OptimizeSerialized(bytes, MessageKind::kGraphDef).ok());
  proto::GraphDef parsed;
  ASSERT_TRUE(parsed.ParseFromString(bytes));
  EXPECT_TRUE(MessageDifferencer::Equals(parsed, graph));
}

TEST(OptimizeTest, RewritesOneNamedNode) {
  proto::FunctionDefLibrary library = TwoMapsInAFunction();
  ASSERT_TRUE(VectorizeMapDefun(library, "outer", "second").ok());
  EXPECT_THAT(ListingOf(library), HasSubstr("first = MapDefun"));
  EXPECT_THAT(ListingOf(library), HasSubstr("second = Identity"));
  EXPECT_TRUE(
      absl::IsNotFound(VectorizeMapDefun(library, "outer", "third").status()));
  EXPECT_TRUE(
      absl::IsNotFound(VectorizeMapDefun(library, "ghost", "first").status()));
}

TEST(OptimizeTest, AUsersConverterComesFirstAndMayDecline) {
  OptimizeOptions options;
  options.custom_converters.Add(
      "Neg", [](Conversion& c) { return c.Return(c.Mul(c.Batched(0), -1)); });
  proto::GraphDef graph = Negation();
  ASSERT_TRUE(Optimize(graph, options).ok());
  EXPECT_THAT(Listing(graph), HasSubstr("Mul(x, -1.0)"));

  options.custom_converters.Add("Neg", [](Conversion& c) {
    c.Mul(c.Batched(0), -1);
    return c.Decline("it is Tuesday");
  });
  graph = Negation();
  EXPECT_THAT(Optimize(graph, options)->Summary(),
              HasSubstr("because it is Tuesday"));
  EXPECT_TRUE(MessageDifferencer::Equals(graph, Negation()));
}

TEST(OptimizeTest, AConverterThatReturnsTheWrongShapeIsNotBelieved) {
  OptimizeOptions options;
  options.custom_converters.Add("Neg", [](Conversion& c) {
    return c.Return(c.ExpandDims(c.Batched(0), 1));
  });
  proto::GraphDef graph = Negation();
  EXPECT_THAT(Optimize(graph, options)->Summary(),
              HasSubstr("its converter returned"));
}

TEST(OptimizeTest, RunsAUsersPassAfterItsOwn) {
  const auto place = [](proto::GraphDef& graph) {
    for (auto& node : *graph.mutable_node()) node.set_device("/CPU:0");
    return true;
  };
  proto::GraphDef graph = Negation();
  ASSERT_TRUE(Optimize(graph, {.custom_passes = {{"place", place}}}).ok());
  EXPECT_EQ(graph.node(1).op(), "Neg");
  EXPECT_EQ(graph.node(1).device(), "/CPU:0");
}

TEST(OptimizeTest, AFailedCallLeavesItsArgument) {
  const auto vandal = [](proto::GraphDef& graph) {
    graph.mutable_node(0)->set_name("other");
    return true;
  };
  proto::GraphDef graph = Negation();
  EXPECT_THAT(Optimize(graph, {.custom_passes = {{"vandal", vandal}}})
                  .status()
                  .message(),
              HasSubstr("'vandal' broke the graph"));
  EXPECT_FALSE(Optimize(graph, {.passes = {"vectorize", "ghost"}}).ok());
  EXPECT_FALSE(Optimize(graph, {.fetch = {"ghost"}}).ok());
  EXPECT_TRUE(MessageDifferencer::Equals(graph, Negation()));

  std::string bytes = "\xff not a graph";
  EXPECT_FALSE(OptimizeSerialized(bytes, MessageKind::kGraphDef).ok());
  EXPECT_EQ(bytes, "\xff not a graph");
}

TEST(OptimizeTest, ThreadsGetTheSameBytes) {
  const OptimizeOptions options;
  std::vector<std::string> results(8, Negation().SerializeAsString());
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::string& bytes : results) {
      threads.emplace_back([&] {
        EXPECT_TRUE(
            OptimizeSerialized(bytes, MessageKind::kGraphDef, options).ok());
      });
    }
  }
  EXPECT_THAT(results, testing::Each(results[0]));
}

}  // namespace

}  // namespace hoist
