#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/converters/common/last_axes.h"
#include "hoist/converters/linalg/families.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// For an op whose outputs after the first are arbitrary unless `flag` is set.
LiftingConverter WithOptionalVectors(std::string_view flag) {
  return [flag](Lifting& c) {
    std::vector<Value> outputs = c.Reuse({BatchedWithAxes(c, 0, 2)}).outputs();
    for (int i = 1; i < outputs.size() && !c.Attr<bool>(flag); ++i) {
      if (c.IsUsed(i)) {
        return c.Decline(
            absl::StrCat("its vectors are used, but `", flag, "` is false"));
      }
      outputs[i] = Value();
    }
    return c.Return(outputs);
  };
}

}  // namespace

void RegisterDecompositions(LiftingRegistry& registry) {
  registry.Add({"Cholesky", "LogMatrixDeterminant", "Lu", "MatrixDeterminant",
                "MatrixExponential", "MatrixInverse", "MatrixLogarithm",
                "MatrixSquareRoot", "Qr", "SelfAdjointEig"},
               OnLastAxes(2));
  registry.Add("CholeskyGrad", OnLastAxes(2, 2));
  registry.Add({"Eig", "SelfAdjointEigV2"}, WithOptionalVectors("compute_v"));
  registry.Add("Svd", WithOptionalVectors("compute_uv"));
}

}  // namespace hoist
