#include "hoist/vectorization/engine/engine.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/engine/batch_body.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

// Past this many versions of one function, constant arguments make no new ones.
constexpr int kMaxVersionsWithConstants = 64;

// Renumbers the symbols of `request`, and returns its key in the cache.
std::string Canonicalize(BatchRequest& request) {
  request.types.push_back({.shape = Shape::Vector(request.rows)});
  request.types = CanonicalTypes(request.types).types;
  std::string key = TypeKey(request.types);
  request.rows = request.types.back().shape.dim(0);
  request.types.pop_back();
  for (const Form form : request.forms) key += static_cast<char>(form);
  key += !request.masked ? '-' : request.may_be_all_idle ? 'a' : 'm';
  key += static_cast<char>(request.origin);
  key += request.chunk_rows > 0 ? 'c' : '-';
  key += request.may_compile ? 'p' : '-';
  for (const Shape& shape : request.map_shapes.value_or(std::vector<Shape>()))
    key += shape.ToString();
  return key;
}

}  // namespace

absl::StatusOr<const BatchedFunction*> Engine::BatchFunction(
    const FunctionRef& function, BatchRequest request) {
  HOIST_ASSIGN_OR_RETURN(const Graph* body, module_.Instantiate(function));
  HOIST_RETURN_IF_ERROR(CheckMayCopy(*body, request.origin));
  if (cache_[body].size() >= kMaxVersionsWithConstants) {
    for (TensorType& type : request.types) type.elements = nullptr;
  }
  const std::string key = Canonicalize(request);
  if (!cache_[body].contains(key)) {
    if (module_.call_depth() >= kMaxCallDepth)
      return absl::UnimplementedError("its calls are nested too deeply");
    ++module_.call_depth();
    Result result = BatchBody(*this, *body, request);
    --module_.call_depth();
    cache_[body].emplace(key, std::move(result));
  }
  const Result& result = cache_[body].at(key);
  if (!result.ok()) return result.status();
  return result->get();
}

absl::Status Engine::CheckGradientsAllow(const Node& loop) const {
  const Graph* body = module_.FindFunction(loop.Attr<FunctionRef>("body").name);
  return body != nullptr ? CheckMayCopy(*body, LoopKind::kWhile)
                         : absl::OkStatus();
}

absl::Status Engine::CheckMayCopy(const Graph& function,
                                  LoopKind origin) const {
  return function.has_named_nodes && origin == LoopKind::kWhile &&
                 !options_.leftover_map_defun
             ? StaysForItsGradient()
             : absl::OkStatus();
}

void Engine::LimitRows(BatchRequest& request) const {
  const int limit = options_.max_batch;
  if (limit == 0 || (request.rows.known() && request.rows.value() <= limit))
    return;
  request.rows = module_.NewSymbol();
  request.chunk_rows = limit;
}

}  // namespace hoist
