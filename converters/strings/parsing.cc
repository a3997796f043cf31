// Ops that turn records into tensors.

#include <algorithm>
#include <string>
#include <vector>

#include "hoist/converters/common/rules.h"
#include "hoist/converters/strings/families.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// The kernel wants strings of one length, which only those of one row need
// have. So rows are padded to the longest.
absl::Status ConvertDecodeRaw(Lifting& c) {
  if (c.OutputType(0).shape.dim(-1).known()) return c.ReuseOp({c.Batched(0)});
  const int rank = c.InputRank(0);
  if (rank < 0) return c.Decline("the rank of its input is unknown");
  const DType dtype = c.OutputType(0).dtype;
  const int size = ByteSize(dtype);
  // Where it swaps bytes, DecodePaddedRaw may read past the end of a string.
  if (size > 1 && !c.Attr<bool>("little_endian"))
    return c.Decline("it is big-endian, and rows may differ in length");

  const Value bytes = c.Reshape(c.Op("StringLength", {c.Batched(0)}),
                                c.Vector({c.rows(), c.Product(c.RowShape(0))}));
  const Value longest = c.Op("Maximum", {c.Op("Max", {bytes, 1}), 0});
  const Value lengths = c.Op("FloorDiv", {longest, size});
  const Value fits =
      c.Op("Equal", {bytes, c.ExpandDims(c.Mul(lengths, size), 1)});
  const Value capacity = c.Checked(
      c.Op("Maximum", {c.Op("Max", {longest, 0}), size}),
      c.Op("All", {fits, {0, 1}}),
      "DecodeRaw needs strings of one length, a multiple of the type's size.");
  const Value padded =
      c.Op("DecodePaddedRaw", {c.Batched(0), capacity}, {{"out_type", dtype}});
  return c.ReturnLifted({Padded{padded, lengths, rank}});
}

// The names of the dense features, as a vector.
Value DenseKeys(Conversion& c) {
  if (c.op() == "ParseExampleV2") return c.Uniform(3);
  std::vector<Value> keys;
  if (c.op() == "ParseExample") {
    for (int i = 0; i < c.num_outputs(); ++i) keys.push_back(c.Uniform(2 + i));
  } else {
    for (const std::string& key :
         c.Attr<std::vector<std::string>>("dense_keys"))
      keys.push_back(c.String(key));
  }
  return c.Op("Pack", keys);
}

// All forms become one ParseExampleV2 of a vector of records.
absl::Status ConvertParseExample(Conversion& c) {
  const auto shapes = c.Attr<std::vector<Shape>>("dense_shapes");
  if (std::ssize(shapes) != c.num_outputs() || shapes.empty() ||
      !std::ranges::all_of(shapes, &Shape::IsFullyKnown)) {
    return c.Decline("it has a feature whose length is not fixed");
  }
  const Value records = c.Batched(0);
  const Value none = c.Zeros({0}, DType::kString);
  Operands inputs = {c.Reshape(records, c.Vector({c.Op("Size", {records})})),
                     /*names=*/none, /*sparse_keys=*/none, DenseKeys(c),
                     /*ragged_keys=*/none};
  for (int i = c.num_inputs() - c.num_outputs(); i < c.num_inputs(); ++i)
    inputs.emplace_back(c.Uniform(i));
  const std::vector<DType> no_types;
  std::vector<Value> features = c.Op("ParseExampleV2", inputs,
                                     {{"dense_shapes", shapes},
                                      {"num_sparse", 0},
                                      {"sparse_types", no_types},
                                      {"ragged_value_types", no_types},
                                      {"ragged_split_types", no_types}})
                                    .outputs();
  for (Value& feature : features) {
    feature = c.Reshape(feature,
                        c.Vector({c.ShapeOf(records), c.DimsOf(feature, 1)}));
  }
  return c.Return(features);
}

}  // namespace

void RegisterParsing(LiftingRegistry& registry) {
  registry.Add("DecodeCSV", WithLeadingAxesOn(1),
               "`record_defaults` are uniform");
  registry.Add("DecodePaddedRaw", WithLeadingAxesOn(1),
               "`fixed_length` is uniform");
  registry.Add("DecodeRaw", ConvertDecodeRaw,
               "the length is known; or the rank is, and the data is "
               "little-endian and not half, bool or complex");
  registry.Add({"ParseExample", "ParseExampleV2", "ParseSingleExample"},
               ConvertParseExample,
               "all features are dense and of fixed length; their keys and "
               "defaults are uniform");
}

}  // namespace hoist
