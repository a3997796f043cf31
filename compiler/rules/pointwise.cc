// Ops that work on each element by itself.

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/ops/traits.h"

namespace hoist::compiler {
namespace {

using rows::Function;
using X = const Array&;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kSeluScale = 1.0507009873554804934;
constexpr double kSeluSlope = 1.7580993408473768599;

Rule OfOne(Array (*function)(X)) {
  return [function](Step& s) { s.Return(function(s.In(0))); };
}

Rule OfTwo(Array (*function)(X, X)) {
  return [function](Step& s) {
    s.Require(TraitsOf(s.node()).layout != Layout::kSameShape ||
              s.In(0).shape == s.In(1).shape);
    s.Return(function(s.In(0), s.In(1)));
  };
}

Rule OfOpcode(Opcode opcode) {
  return [opcode](Step& s) { s.Return(Apply(opcode, s.In(0), s.In(1))); };
}

Rule Dividing(Array (*function)(X, X)) {
  return [function](Step& s) {
    const Array y = s.In(1);
    if (!y.is_float() && y.number.value_or(0) == 0)
      s.FailIf(Equal(y, 0), "Integer division by zero");
    s.Return(function(s.In(0), y));
  };
}

Array Floor(X x) { return Apply(Function::kFloor, x); }
Array Log1p(X x) { return Apply(Function::kLog1p, x); }
Array UnlessZero(X guard, X x) { return Select(Equal(guard, 0), 0, x); }
Array IsNan(X x) { return NotEqual(x, x); }
Array IsFinite(X x) { return Abs(x) < kInfinity; }

// n, if `y` is the integer 2^n.
std::optional<int> LogOfPower(X y) {
  if (y.is_float() || y.number.value_or(0) < 1) return std::nullopt;
  const auto bits = static_cast<uint64_t>(*y.number);
  if (!std::has_single_bit(bits)) return std::nullopt;
  return std::countr_zero(bits);
}

// For a `y` that is one number, with its shape.
Array Like(X y, double number) {
  return y.emitter->Number(y.type, number).BroadcastTo(y.shape);
}

Array TruncateMod(X x, X y) {
  return x.is_float() ? Apply(Opcode::kFmod, x, y) : x - x / y * y;
}

Array TruncateDiv(X x, X y) {
  if (!x.is_float()) return x / y;
  const Array quotient = x / y;
  return Select(quotient < 0, Apply(Function::kCeil, quotient),
                Floor(quotient));
}

// Whether a truncated division, which left `rest`, has rounded upwards.
Array HasRoundedUp(X rest, X y) {
  if (y.number > 0) return rest < 0;
  return NotEqual(rest, 0) & ((rest < 0) ^ (y < 0));
}

Array FloorDiv(X x, X y) {
  if (x.is_float()) return Floor(x / y);
  if (const std::optional<int> bits = LogOfPower(y))
    return Apply(Opcode::kShiftRight, x, Like(y, *bits));
  const Array quotient = x / y;
  return Select(HasRoundedUp(x - quotient * y, y), quotient - 1, quotient);
}

void Pow(Step& s) {
  const Array x = s.In(0);
  const Array y = s.In(1);
  // Each product of floats rounds.
  const double highest = x.is_float() ? 4 : 64;
  const double power = y.number.value_or(-1);
  if (power < 1 || power > highest || power != std::floor(power)) {
    s.Require(x.is_float(), "its exponent is no small constant");
    return s.Return(Apply(Opcode::kPow, x, y));
  }
  const auto bits = static_cast<unsigned>(power);
  Array result = x.BroadcastTo(BroadcastShape({x, y}));
  for (unsigned bit = std::bit_floor(bits) / 2; bit > 0; bit /= 2) {
    result = result * result;
    if ((bits & bit) != 0) result = result * x;
  }
  s.Return(result);
}

Rule Shifting(Opcode opcode) {
  return [opcode](Step& s) {
    const Array y = s.In(1);
    const double most = 8 * rows::ByteSize(y.type) - 1;
    const bool fits = y.number >= 0 && y.number <= most;
    s.Return(Apply(opcode, s.In(0), fits ? y : Min(Max(y, 0), most)));
  };
}

Array Sign(X x) {
  if (x.type == Type::kUint8) return Min(x, 1);
  if (!x.is_float()) return Max(Min(x, 1), -1);
  // Adding 0 drops the sign of a zero, and keeps a NaN.
  return Select(x > 0, 1, Select(x < 0, -1, x + 0));
}

Array Softplus(X x) {
  const double epsilon = x.type == Type::kFloat
                             ? std::numeric_limits<float>::epsilon()
                             : std::numeric_limits<double>::epsilon();
  return Select(x > -std::log(epsilon) - 2, x, Log1p(Exp(x)));
}

void CastOp(Step& s) {
  s.Require(!s.Attr<bool>("Truncate"), "it truncates");
  s.Return(Cast(s.In(0), s.TypeAttr("DstT")));
}

void SelectOp(Step& s) {
  Array condition = s.In(0);
  const Array then = s.In(1);
  s.Require(then.shape == s.In(2).shape &&
            (condition.rank() == 0 || condition.shape == then.shape ||
             (then.rank() > 0 && condition.shape == Sizes{then.dim(0)})));
  while (s.ok() && condition.rank() < then.rank())
    condition = condition.Expand(-1);
  s.Return(Select(condition, then, s.In(2)));
}

void AddN(Step& s) {
  const std::vector<Array> terms = s.Ins(0, s.num_inputs());
  Array total = terms[0];
  for (int i = 1; i < terms.size(); ++i) {
    s.Require(terms[i].shape == total.shape);
    total = total + terms[i];
  }
  s.Return(total);
}

void BiasAdd(Step& s) {
  s.Require(s.Attr<std::string>("data_format") != "NCHW",
            "its channels come first");
  s.Require(s.In(0).rank() >= 2 && s.In(1).shape == Sizes{s.In(0).dim(-1)});
  s.Return(s.In(0) + s.In(1));
}

void CheckNumerics(Step& s) {
  s.FailIf(!IsFinite(s.In(0)),
           s.Attr<std::string>("message") + " : Tensor had Inf or NaN values");
  s.Return(s.In(0));
}

void Bucketize(Step& s) {
  const auto bounds = s.Attr<std::vector<float>>("boundaries");
  s.Require(s.In(0).is_float() && bounds.size() <= 64 &&
                std::ranges::is_sorted(bounds) &&
                std::ranges::none_of(bounds, [](float b) { return b != b; }),
            "it has integers, or many boundaries");
  Array bucket = s.emitter().Number(Type::kInt32, bounds.size());
  for (int i = std::ssize(bounds) - 1; i >= 0 && s.ok(); --i)
    bucket = Select(s.In(0) < bounds[i], i, bucket);
  s.Return(bucket.BroadcastTo(s.In(0).shape));
}

void AddActivations(Rules& rules) {
  rules.Add("Relu", OfOne([](X x) { return Max(x, 0); }));
  rules.Add("Relu6", OfOne([](X x) { return Min(Max(x, 0), 6); }));
  rules.Add("Softplus", OfOne(Softplus));
  rules.Add("Softsign", OfOne([](X x) { return x / (Abs(x) + 1); }));
  rules.Add("LeakyRelu", [](Step& s) {
    s.Return(Select(s.In(0) > 0, s.In(0), s.In(0) * s.Attr<float>("alpha")));
  });
}

// `g` is the gradient of the result `y`, which came from `x`.
void AddGradients(Rules& rules) {
  rules.Add("TanhGrad", OfTwo([](X y, X g) { return g * (1 - y * y); }));
  rules.Add("SigmoidGrad", OfTwo([](X y, X g) { return g * y * (1 - y); }));
  rules.Add("SqrtGrad",
            OfTwo([](X y, X g) { return UnlessZero(g, 0.5 * g / y); }));
  rules.Add("RsqrtGrad", OfTwo([](X y, X g) {
              return UnlessZero(g, -0.5 * (g * y) * (y * y));
            }));
  rules.Add({"ReciprocalGrad", "InvGrad"},
            OfTwo([](X y, X g) { return UnlessZero(g, -1 * (y * y) * g); }));
  rules.Add("ReluGrad",
            OfTwo([](X g, X x) { return g * Cast(x > 0, g.type); }));
  rules.Add("Relu6Grad", OfTwo([](X g, X x) {
              return g * Cast((x > 0) & (x < 6), g.type);
            }));
  rules.Add("EluGrad",
            OfTwo([](X g, X y) { return Select(y < 0, (y + 1) * g, g); }));
  rules.Add("SeluGrad", OfTwo([](X g, X y) {
              return g * Select(y < 0, y + kSeluSlope, kSeluScale);
            }));
  rules.Add("SoftplusGrad", OfTwo([](X g, X x) { return g / (Exp(-x) + 1); }));
  rules.Add("SoftsignGrad", OfTwo([](X g, X x) {
              const Array divisor = Abs(x) + 1;
              return g / (divisor * divisor);
            }));
  rules.Add("LeakyReluGrad", [](Step& s) {
    s.Require(s.In(0).shape == s.In(1).shape);
    s.Return(Select(s.In(1) > 0, s.In(0), s.In(0) * s.Attr<float>("alpha")));
  });
}

void AddArithmetic(Rules& rules) {
  rules.Add({"Add", "AddV2"}, OfOpcode(Opcode::kAdd));
  rules.Add("Sub", OfOpcode(Opcode::kSub));
  rules.Add("Mul", OfOpcode(Opcode::kMul));
  rules.Add("Maximum", OfOpcode(Opcode::kMax));
  rules.Add("Minimum", OfOpcode(Opcode::kMin));
  rules.Add("Atan2", OfOpcode(Opcode::kAtan2));
  rules.Add({"Div", "RealDiv"}, Dividing([](X x, X y) { return x / y; }));
  rules.Add("TruncateDiv", Dividing(TruncateDiv));
  rules.Add("FloorDiv", Dividing(FloorDiv));
  rules.Add({"Mod", "TruncateMod"}, Dividing(TruncateMod));
  rules.Add("FloorMod", Dividing(FloorMod));
  rules.Add("Pow", Pow);
  rules.Add("AddN", AddN);
  rules.Add("BiasAdd", BiasAdd);
  rules.Add("SquaredDifference", OfTwo([](X x, X y) {
              const Array difference = x - y;
              return difference * difference;
            }));
  rules.Add("DivNoNan", OfTwo([](X x, X y) { return UnlessZero(y, x / y); }));
  rules.Add("MulNoNan", OfTwo([](X x, X y) { return UnlessZero(y, x * y); }));
  rules.Add("Xdivy",
            OfTwo([](X x, X y) { return Select(Equal(x, 0), x, x / y); }));
  rules.Add("Xlogy",
            OfTwo([](X x, X y) { return Select(Equal(x, 0), x, x * Log(y)); }));
  rules.Add("Xlog1py", OfTwo([](X x, X y) {
              return Select(Equal(x, 0), x, x * Log1p(y));
            }));
}

void AddLogic(Rules& rules) {
  rules.Add("Less", OfOpcode(Opcode::kLess));
  rules.Add("LessEqual", OfOpcode(Opcode::kLessEqual));
  rules.Add("Greater", OfTwo([](X x, X y) { return x > y; }));
  rules.Add("GreaterEqual", OfTwo([](X x, X y) { return x >= y; }));
  rules.Add("Equal", OfOpcode(Opcode::kEqual));
  rules.Add("NotEqual", OfOpcode(Opcode::kNotEqual));
  rules.Add({"LogicalAnd", "BitwiseAnd"}, OfOpcode(Opcode::kAnd));
  rules.Add({"LogicalOr", "BitwiseOr"}, OfOpcode(Opcode::kOr));
  rules.Add("BitwiseXor", OfOpcode(Opcode::kXor));
  rules.Add("LogicalNot", OfOne([](X x) { return !x; }));
  rules.Add("Invert", OfOne([](X x) { return x ^ -1; }));
  rules.Add("LeftShift", Shifting(Opcode::kShiftLeft));
  rules.Add("RightShift", Shifting(Opcode::kShiftRight));
  rules.Add("IsNan", OfOne(IsNan));
  rules.Add("IsInf", OfOne([](X x) { return Equal(Abs(x), kInfinity); }));
  rules.Add("IsFinite", OfOne(IsFinite));
  rules.Add("CheckNumerics", CheckNumerics);
  rules.Add("Select", SelectOp);
  rules.Add("SelectV2",
            [](Step& s) { s.Return(Select(s.In(0), s.In(1), s.In(2))); });
}

}  // namespace

Array FloorMod(const Array& x, const Array& y) {
  if (LogOfPower(y)) return x & Like(y, *y.number - 1);
  const Array rest = TruncateMod(x, y);
  return Select(HasRoundedUp(rest, y), rest + y, rest);
}

void AddPointwiseRules(Rules& rules) {
  for (int i = 0; i < std::size(rows::kFunctionNames); ++i) {
    rules.Add(rows::kFunctionNames[i], [i](Step& s) {
      s.Return(Apply(static_cast<Function>(i), s.In(0)));
    });
  }
  // These two take integers too.
  rules.Add("Abs", OfOne(Abs));
  rules.Add("Neg", OfOne([](X x) { return -x; }));
  rules.Add("Round", OfOne([](X x) {
              return x.is_float() ? Apply(Function::kRint, x) : x;
            }));
  rules.Add("Sign", OfOne(Sign));
  rules.Add("Square", OfOne([](X x) { return x * x; }));
  rules.Add({"Reciprocal", "Inv"}, [](Step& s) {
    s.Require(s.In(0).is_float(), "it has integers");
    s.Return(1 / s.In(0));
  });
  rules.Add("Cast", CastOp);
  rules.Add("Bucketize", Bucketize);
  AddActivations(rules);
  AddArithmetic(rules);
  AddGradients(rules);
  AddLogic(rules);
}

}  // namespace hoist::compiler
