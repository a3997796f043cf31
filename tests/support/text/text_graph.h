// A short notation for the graphs of tests.

#ifndef HOIST_TESTS_SUPPORT_TEXT_TEXT_GRAPH_H_
#define HOIST_TESTS_SUPPORT_TEXT_TEXT_GRAPH_H_

#include <string>
#include <string_view>

#include "hoist/proto/graph.pb.h"

namespace hoist {

// Each line is a node, or starts or ends a function:
//
//   x = Placeholder() dtype=float shape=[?,3]
//   y = MapDefun(x) f=@body output_shapes=([3])
//   function body(row: float)
//     twice = Mul(row, 2.0, ^check)
//   return twice
//
// An input may be a float, an int32 or a [vector] of int32. An attr is a dtype,
// true, false, [shape], @function, integer, "string", (list) or {AttrValue};
// `value` is a float, an int32 or a (list) of int32. The attrs that the inputs
// determine need not be given, and a dtype that is not known is float.
proto::GraphDef ParseGraph(std::string_view text);

// A graph whose MapDefun "map" runs `body` on the rows of the placeholder "x",
// of shape [?,3]. `body` gets the parameter "row" and has one result.
proto::GraphDef MapOverRows(std::string_view body,
                            std::string_view result_shape = "[3]");

// The whole graph in that notation, but for the attrs that need not be given.
std::string PrintGraph(const proto::GraphDef& graph);

// The nodes of the top graph or of `function`, without attrs, a line each.
// Constants are written where they are used.
std::string Listing(const proto::GraphDef& graph,
                    std::string_view function = "");

}  // namespace hoist

#endif  // HOIST_TESTS_SUPPORT_TEXT_TEXT_GRAPH_H_
