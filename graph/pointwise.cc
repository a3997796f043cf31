#include "hoist/graph/pointwise.h"

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace hoist {
namespace {

std::vector<PointwiseOp> ListOps() {
  using enum PointwiseKind;
  using enum Failure;
  std::vector<PointwiseOp> ops;
  const auto add = [&](PointwiseKind kind, Failure failure,
                       std::initializer_list<const char*> names) {
    for (const char* name : names) ops.push_back({name, kind, failure});
  };
  add(kUnary, kNever,
      {"Abs",
       "Acos",
       "Acosh",
       "Angle",
       "Asin",
       "Asinh",
       "Atan",
       "Atanh",
       "BesselI0",
       "BesselI0e",
       "BesselI1",
       "BesselI1e",
       "BesselJ0",
       "BesselJ1",
       "BesselK0",
       "BesselK0e",
       "BesselK1",
       "BesselK1e",
       "BesselY0",
       "BesselY1",
       "Cast",
       "Ceil",
       "ComplexAbs",
       "Conj",
       "Cos",
       "Cosh",
       "Dawsn",
       "Digamma",
       "Elu",
       "Erf",
       "Erfc",
       "Erfinv",
       "Exp",
       "Expint",
       "Expm1",
       "Floor",
       "FresnelCos",
       "FresnelSin",
       "Imag",
       "Inv",
       "Invert",
       "IsFinite",
       "IsInf",
       "IsNan",
       "LeakyRelu",
       "Lgamma",
       "Log",
       "Log1p",
       "LogicalNot",
       "Ndtri",
       "Neg",
       "PopulationCount",
       "PreventGradient",
       "Real",
       "Reciprocal",
       "Relu",
       "Relu6",
       "Rint",
       "Round",
       "Rsqrt",
       "Selu",
       "Sigmoid",
       "Sign",
       "Sin",
       "Sinh",
       "Snapshot",
       "Softplus",
       "Softsign",
       "Spence",
       "Sqrt",
       "Square",
       "StopGradient",
       "Tan",
       "Tanh"});
  add(kUnary, kNever,
      {"Bucketize", "DataFormatDimMap", "DeepCopy", "FakeQuantWithMinMaxArgs",
       "_HostCast", "_UnaryOpsComposition"});
  // On text.
  add(kUnary, kNever,
      {"AsString", "EncodeBase64", "StaticRegexFullMatch", "StaticRegexReplace",
       "StringLength", "StringLower", "StringStrip", "StringToHashBucket",
       "StringToHashBucketFast", "StringToHashBucketStrong", "StringUpper",
       "UnicodeScript", "_TensorToHashBucketFast"});
  add(kUnary, kOnSomeValues,
      {"CheckNumerics", "CheckNumericsV2", "DecodeBase64", "DecodeCompressed",
       "DecodeJSONExample", "StringToNumber", "UnicodeTranscode"});
  add(kBroadcasting, kNever,
      {"Add",         "AddV2",        "Atan2",
       "BitwiseAnd",  "BitwiseOr",    "BitwiseXor",
       "Complex",     "DivNoNan",     "Equal",
       "Greater",     "GreaterEqual", "Igamma",
       "IgammaGradA", "Igammac",      "LeftShift",
       "Less",        "LessEqual",    "LogicalAnd",
       "LogicalOr",   "Maximum",      "Minimum",
       "Mul",         "MulNoNan",     "NextAfter",
       "NotEqual",    "Polygamma",    "RandomGammaGrad",
       "RightShift",  "SelectV2",     "SquaredDifference",
       "Sub",         "Xdivy",        "Xlog1py",
       "Xlogy",       "Zeta"});
  add(kBroadcasting, kOnIntegers,
      {"Div", "FloorDiv", "FloorMod", "Mod", "Pow", "RealDiv", "TruncateDiv",
       "TruncateMod"});
  add(kSameShape, kNever,
      {"AddN", "ApproximateEqual", "EluGrad", "FakeQuantWithMinMaxArgsGradient",
       "InvGrad", "LeakyReluGrad", "ReciprocalGrad", "Relu6Grad", "ReluGrad",
       "RsqrtGrad", "SeluGrad", "SigmoidGrad", "SoftplusGrad", "SoftsignGrad",
       "SqrtGrad", "TanhGrad"});
  return ops;
}

}  // namespace

absl::Span<const PointwiseOp> PointwiseOps() {
  static const auto* const kOps = new std::vector<PointwiseOp>(ListOps());
  return *kOps;
}

const PointwiseOp* FindPointwiseOp(std::string_view op) {
  static const auto* const kByName = [] {
    auto* by_name =
        new absl::flat_hash_map<std::string_view, const PointwiseOp*>;
    for (const PointwiseOp& entry : PointwiseOps())
      by_name->emplace(entry.name, &entry);
    return by_name;
  }();
  const auto found = kByName->find(op);
  return found == kByName->end() ? nullptr : found->second;
}

std::optional<PointwiseKind> PointwiseKindOf(std::string_view op) {
  const PointwiseOp* entry = FindPointwiseOp(op);
  return entry == nullptr ? std::nullopt : std::optional(entry->kind);
}

}  // namespace hoist
