// Attrs and shapes as messages.

#ifndef HOIST_GRAPH_IR_ATTR_PROTO_H_
#define HOIST_GRAPH_IR_ATTR_PROTO_H_

#include <string>

#include "hoist/graph/ir/attr.h"
#include "hoist/graph/ir/shape.h"
#include "hoist/proto/attr_value.pb.h"

namespace hoist {

using AttrMapProto = google::protobuf::Map<std::string, proto::AttrValue>;

// The result refers to `attrs`, which must outlive it.
AttrMap BorrowAttrs(const AttrMapProto& attrs);
void AttrsToProto(const AttrMap& attrs, AttrMapProto& message);

Shape ShapeFromProto(const proto::TensorShapeProto& message);
void ShapeToProto(const Shape& shape, proto::TensorShapeProto& message);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_ATTR_PROTO_H_
