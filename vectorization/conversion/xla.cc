#include "hoist/vectorization/conversion/xla.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {

namespace {

// The node's own op on each row of `inputs`, which have the forms of its own.
Values RunRowByRow(Builder& b, const Node& node, Value rows,
                   const std::vector<Lifted>& inputs) {
  Graph body(b.graph().name);
  Values own(inputs.size());
  Values arguments;
  const auto add_parameters = [&](Form form) {
    for (int i = 0; i < own.size(); ++i) {
      if (inputs[i].form() != form) continue;
      own[i] = body.AddParameter("", node.inputs[i].type());
      arguments.push_back(inputs[i].value());
    }
  };
  add_parameters(Form::kBatched);
  const int sliced = static_cast<int>(arguments.size());
  add_parameters(Form::kUniform);
  body.results = CopyNode(b.module(), body, node, own)->output(0).outputs();
  const auto [loop, results] =
      BuildRowLoop(b, rows, body, arguments, sliced, ShapesOf(body.results));
  if (loop != nullptr) SetPurpose(*loop, LoopPurpose::kForXla);
  return results;
}

}  // namespace

// The op gives the position of its device's type in the list, and under XLA the
// length of the list.
Value IsCompiled(Builder& b) {
  const Target::Compiled compiled = b.module().target().compiled;
  if (compiled != Target::Compiled::kPerhaps)
    return b.Constant(compiled == Target::Compiled::kAlways, DType::kBool);
  const std::vector<std::string> devices = {"CPU", "GPU"};
  return b.Op("Equal", {b.Op("DeviceIndex", {}, {{"device_names", devices}}),
                        std::ssize(devices)});
}

Value ExactForXla(Builder& b, Value x, const Shape& shape) {
  if (b.module().target().compiled != Target::Compiled::kAlways ||
      !shape.IsFullyKnown() || shape.rank() == 0 || IsHandle(x.dtype()))
    return x;
  return b.Op("Slice", {x, b.Constant(std::vector<int64_t>(shape.rank())),
                        ElementShape(b, shape)});
}

// XLA compiles only the branch of a Case that a constant picks.
Values BuildXlaChoice(Builder& b, const std::string& name,
                      const Values& arguments, BodyBuilder under_xla,
                      BodyBuilder elsewhere) {
  const Value is_compiled = IsCompiled(b);
  if (const std::optional<int64_t> known = is_compiled.type().Int())
    return (*known != 0 ? under_xla : elsewhere)(b, arguments);
  return BuildCase(b, name, b.Cast(is_compiled, DType::kInt32), arguments, 2,
                   [&](int branch, Builder& inner, const Values& values) {
                     return (branch != 0 ? under_xla : elsewhere)(inner,
                                                                  values);
                   });
}

LiftingConverter OutsideXla(LiftingConverter convert) {
  return [convert = std::move(convert)](Lifting& c) {
    // XLA could not have compiled the MapDefun or the dataset either.
    if (c.origin() != LoopKind::kWhile) return convert(c);
    const std::vector<Form> forms = FormsOf(c.inputs());
    const auto row_by_row = [&](Builder& b, const Values& values) {
      ValueReader reader(values);
      const Value rows = reader.Next();
      return RunRowByRow(b, c.node(), rows, reader.Next(forms));
    };
    const auto batched = [&](Builder& b, const Values& values) {
      ValueReader reader(values);
      const Value rows = reader.Next();
      const auto outputs =
          c.ConvertInside(b, rows, reader.Next(forms), convert);
      if (!outputs.ok()) return Values{b.Fail(outputs.status())};
      Builder named(b.module(), b.graph(), c.scope());
      Values results;
      for (const Lifted& output : *outputs) {
        results.push_back(
            output.Is<Uniform>()
                ? Batch(named, rows, c.sizes()).Tile(output.value())
                : output.value());
      }
      return results;
    };
    return c.Return(BuildXlaChoice(
        c, c.graph().name + "_xla",
        BatchedArguments(c.rows(), Value(), c.inputs()), row_by_row, batched));
  };
}

}  // namespace hoist
