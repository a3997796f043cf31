#include "hoist/converters/common/last_axes.h"
#include "hoist/converters/math/families.h"

namespace hoist {

void RegisterFourier(LiftingRegistry& registry) {
  registry.Add({"FFT", "IFFT"}, OnLastAxes(1));
  registry.Add({"FFT2D", "IFFT2D"}, OnLastAxes(2));
  registry.Add({"FFT3D", "IFFT3D"}, OnLastAxes(3));
  constexpr char kUniformLength[] = "`fft_length` is uniform";
  registry.Add({"RFFT", "IRFFT"}, OnLastAxes(1), kUniformLength);
  registry.Add({"RFFT2D", "IRFFT2D"}, OnLastAxes(2), kUniformLength);
  registry.Add({"RFFT3D", "IRFFT3D"}, OnLastAxes(3), kUniformLength);
}

}  // namespace hoist
