// Calls, branches and loops. All lanes of a tile go the same way, and a mask
// says which of them count.

#include "hoist/graph/ops/control_flow.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/compiler/rules/loop_facts.h"
#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/type_lattice.h"

namespace hoist::compiler {
namespace {

// Empty if the emitter has failed.
Graph Typed(Step& s, const FunctionRef& function,
            absl::Span<const TensorType> arguments) {
  Module& module = s.compilation().module;
  const absl::StatusOr<const Graph*> body = module.Instantiate(function);
  if (!s.Require(body.ok(), body.status().message()) ||
      !s.Require(!MustCompile(s.node(), **body) && !ImplementsInterface(**body),
                 "TensorFlow may run something else in its place"))
    return {};
  absl::StatusOr<Graph> typed = SpecializeAndFlatten(module, **body, arguments);
  return s.Require(typed.ok(), typed.status().message()) ? *std::move(typed)
                                                         : Graph();
}

Data Run(Step& s, const Graph& function, Data arguments) {
  return Lowering(s.compilation(), function).Run(std::move(arguments));
}

Data TakeArguments(Step& s, int first) {
  Data arguments;
  for (int i = first; i < s.num_inputs(); ++i) arguments.push_back(s.Take(i));
  return arguments;
}

void Call(Step& s) {
  const std::vector<FunctionRef> callees = CalleesOf(s.node());
  if (!s.Require(callees.size() == 1)) return;
  const Graph function = Typed(s, callees[0], TypesOf(s.node().inputs));
  for (Datum& result : Run(s, function, TakeArguments(s, 0)))
    s.Return(std::move(result));
}

// Gives whichever has no parts zeros like those of the other.
bool MakeAlike(Step& s, Datum& a, Datum& b) {
  for (auto [blank, model] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (!blank->parts.empty()) continue;
    for (const Array& part : model->parts)
      blank->parts.push_back(
          s.emitter().Number(part.type, 0).BroadcastTo(part.shape));
  }
  const auto are_alike = [](const Array& x, const Array& y) {
    return x.type == y.type && x.shape == y.shape;
  };
  return s.Require(a.kind == b.kind && a.kind != Datum::Kind::kVariable &&
                       a.length == b.length && a.is_sealed == b.is_sealed &&
                       a.text == b.text &&
                       std::ranges::equal(a.parts, b.parts, are_alike),
                   "the shape of a result depends on the way that is taken");
}

// Runs each of the node's functions where its condition holds, as exactly one
// does in each row.
void ReturnChosen(Step& s, const std::vector<Array>& conditions) {
  const std::vector<FunctionRef> branches = CalleesOf(s.node());
  const std::vector<TensorType> types =
      TypesOf(absl::MakeConstSpan(s.node().inputs).subspan(1));
  const Data arguments = TakeArguments(s, 1);
  s.Require(branches.size() == conditions.size());
  Data chosen;
  for (int i = 0; i < branches.size() && s.ok(); ++i) {
    Data results;
    s.emitter().Where(conditions[i], [&] {
      results = Run(s, Typed(s, branches[i], types), arguments);
    });
    if (i == 0) {
      chosen = std::move(results);
      continue;
    }
    s.Require(results.size() == chosen.size());
    for (int r = 0; r < chosen.size() && s.ok(); ++r) {
      if (!MakeAlike(s, chosen[r], results[r])) return;
      for (int part = 0; part < chosen[r].parts.size(); ++part) {
        Array& x = chosen[r].parts[part];
        x = Select(conditions[i], results[r].parts[part], x);
      }
    }
  }
  for (Datum& result : chosen) s.Return(std::move(result));
}

void If(Step& s) {
  s.Require(s.In(0).rank() == 0, "its condition is no scalar");
  const Array condition = Cast(s.In(0), Type::kBool);
  ReturnChosen(s, {condition, !condition});
}

void Case(Step& s) {
  const Array index = s.In(0);
  const int last = static_cast<int>(CalleesOf(s.node()).size()) - 1;
  if (!s.Require(index.rank() == 0 && last >= 0)) return;
  std::vector<Array> conditions;
  conditions.reserve(last + 1);
  for (int i = 0; i < last; ++i) conditions.push_back(Equal(index, i));
  conditions.push_back((index < 0) | (index >= last));
  ReturnChosen(s, conditions);
}

// Each carry that changes lives in buffers of its own.
class WhileLoop {
 public:
  WhileLoop(Step& s, const LoopGraphs& graphs)
      : s_(s),
        e_(s.emitter()),
        graphs_(graphs),
        carries_(TakeArguments(s, 0)) {}

  void Emit(const std::vector<TensorType>& types) {
    std::vector<bool> varies;
    for (const Datum& carry : carries_) varies.push_back(carry.varies());
    const Divergence divergence = FindDivergence(graphs_, std::move(varies));
    diverges_ = divergence.of_condition;
    const std::optional<int64_t> rounds = MostRounds(graphs_);
    std::vector<int> sealed;
    for (int i = 0; i < carries_.size(); ++i) {
      if (IsInvariant(graphs_, i)) continue;
      if (const HandleType* list = ListOf(types[i])) {
        // A gradient's stack gets one item in each round.
        if (carries_[i].length < 0 && PushesOnce(i)) {
          carries_[i].length = rounds.value_or(-1);
          sealed.push_back(i);
        }
        FillBlank(s_, carries_[i], list->item);
      }
      for (Array& part : carries_[i].parts)
        part = e_.Copy(part, divergence.of_carries[i]);
    }
    e_.Loop(
        rounds < (1 << 30) ? rounds.value_or(0) : 0, diverges_,
        [&] { return Test(); },
        [&] { Advance(Run(s_, graphs_.body, Lent())); });
    for (const int i : sealed) carries_[i].is_sealed = true;
    for (Datum& carry : carries_) s_.Return(std::move(carry));
  }

 private:
  bool PushesOnce(int carry) const {
    const Node& last = *SkipIdentities(graphs_.body.results[carry]).node();
    return last.Is("TensorListPushBack") && last.num_inputs() == 2 &&
           ParameterOf(last.inputs[0]) == carry;
  }

  Array Test() {
    const Data results = Run(s_, graphs_.condition, carries_);
    if (!s_.Require(results.size() == 1 &&
                        results[0].kind == Datum::Kind::kTensor &&
                        results[0].parts[0].rank() == 0,
                    "its condition is no scalar"))
      return e_.Fail("");
    return Cast(results[0].parts[0], Type::kBool);
  }

  // The carries, which the body may change in place.
  Data Lent() const {
    Data lent = carries_;
    for (int i = 0; i < lent.size(); ++i) {
      if (IsInvariant(graphs_, i)) continue;
      for (Array& part : lent[i].parts)
        part.claim = std::make_shared<Claim>(diverges_);
    }
    return lent;
  }

  void Advance(Data next) {
    std::vector<std::pair<Array, Array>> moves;
    for (int i = 0; i < next.size(); ++i) {
      if (IsInvariant(graphs_, i)) continue;
      const bool was_blank = carries_[i].parts.empty();
      if (!s_.Require(!was_blank || next[i].parts.empty(),
                      "it fills an optional") ||
          !MakeAlike(s_, carries_[i], next[i]))
        return;
      for (int part = 0; part < next[i].parts.size(); ++part) {
        if (next[i].parts[part].view != carries_[i].parts[part].view)
          moves.emplace_back(carries_[i].parts[part], next[i].parts[part]);
      }
    }
    // All move at once, so none may be read after it was written.
    for (auto& [to, from] : moves) {
      const int source = from.view.buffer;
      if (std::ranges::any_of(moves, [&](const auto& move) {
            return move.first.view.buffer == source;
          }))
        from = e_.Copy(from);
    }
    for (const auto& [to, from] : moves) {
      if (diverges_) {
        e_.Emit(Opcode::kSelect,
                {to, e_.live()->BroadcastTo(to.shape), e_.Fetch(from), to});
      } else {
        e_.Assign(to, from);
      }
    }
  }

  Step& s_;
  Emitter& e_;
  const LoopGraphs& graphs_;
  Data carries_;
  bool diverges_ = false;
};

void While(Step& s) {
  const std::vector<FunctionRef> callees = CalleesOf(s.node());
  if (!s.Require(callees.size() == 2)) return;
  const std::vector<TensorType> types =
      InferCarries(s.compilation().module, s.node());
  const Graph condition = Typed(s, callees[0], types);
  const Graph body = Typed(s, callees[1], types);
  if (!s.Require(condition.results.size() == 1 &&
                 DTypesOf(body.results) == DTypesOf(s.node().inputs)))
    return;
  const LoopGraphs graphs{s.node(), condition, body};
  WhileLoop(s, graphs).Emit(types);
}

// Its message has the constant text, but none of the tensors.
void Assert(Step& s) {
  std::string message = "assertion failed:";
  s.Require(s.In(0).rank() == 0);
  for (int i = 1; i < s.num_inputs(); ++i) {
    if (s.node().inputs[i].dtype() == DType::kString)
      absl::StrAppend(&message, " [", s.Take(i).text, "]");
  }
  s.FailIf(!s.In(0), message);
}

}  // namespace

void AddControlFlowRules(Rules& rules) {
  rules.Add({"PartitionedCall", "StatefulPartitionedCall"}, Call);
  rules.Add({"If", "StatelessIf"}, If);
  rules.Add({"Case", "StatelessCase"}, Case);
  rules.Add({"While", "StatelessWhile"}, While);
  rules.Add("Assert", Assert);
}

}  // namespace hoist::compiler
