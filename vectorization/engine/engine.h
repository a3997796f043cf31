#ifndef HOIST_VECTORIZATION_ENGINE_ENGINE_H_
#define HOIST_VECTORIZATION_ENGINE_ENGINE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/module/source_map.h"
#include "hoist/vectorization/conversion/batcher.h"
#include "hoist/vectorization/conversion/converters.h"
#include "hoist/vectorization/conversion/parts.h"
#include "hoist/vectorization/conversion/registry.h"
#include "hoist/vectorization/conversion/speculation.h"
#include "hoist/vectorization/reasons/report.h"
#include "hoist/vectorization/schedule/estimate.h"
#include "hoist/vectorization/values/lifted.h"

namespace hoist {

struct EngineOptions {
  // The user's converters, which come before the built-in ones. May be null.
  const ConverterRegistry* custom = nullptr;
  bool batch_seeded_random = false;
  // What stays of a While may become a MapDefun, and lose its gradient.
  bool leftover_map_defun = false;
  // The most rows that a map's body gets at once; 0 for any number.
  int max_batch = 0;
  // As in OptimizeOptions.
  int64_t memory_budget = 0;
  // These two may be null.
  BodyCompiler compile;
  Anticipation anticipate;
};

// Batches functions, each once for each request.
class Engine final : public Batcher {
 public:
  Engine(Module& module, const SourceMap& sources, const Converters& converters,
         const EngineOptions& options)
      : module_(module),
        sources_(sources),
        converters_(converters),
        options_(options) {}

  absl::StatusOr<const BatchedFunction*> BatchFunction(
      const FunctionRef& function, BatchRequest request) override;

  // Fails if a custom gradient reads tensors of the While's body, and gradients
  // are to be kept. It could not find them in a copy.
  absl::Status CheckGradientsAllow(const Node& loop) const;

  // Makes the request of a map one for chunks, if it may have too many rows.
  void LimitRows(BatchRequest& request) const;

  // One that batches all that it can, on the whole batch, with stock ops.
  Engine Unscheduled() const {
    EngineOptions options = options_;
    options.max_batch = 0;
    options.memory_budget = 0;
    options.compile = nullptr;
    return {module_, sources_, converters_, options};
  }

  Module& module() const override { return module_; }
  const Converters& converters() const override { return converters_; }
  const EngineOptions& options() const { return options_; }

  const SourceMap& sources() const { return sources_; }

 private:
  using Result = absl::StatusOr<std::unique_ptr<BatchedFunction>>;

  absl::Status CheckMayCopy(const Graph& function, LoopKind origin) const;

  Module& module_;
  const SourceMap& sources_;
  const Converters& converters_;
  EngineOptions options_;
  absl::flat_hash_map<const Graph*, absl::flat_hash_map<std::string, Result>>
      cache_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_ENGINE_H_
