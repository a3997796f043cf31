// The workloads of fields.py as one would write them in C++: a loop over rows,
// on one thread, which the compiler may vectorize.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

namespace {

// The inputs of a workload, and then the arrays that its rows share.
struct Arrays {
  template <typename T = float>
  const T* Row(int array, int64_t size) const {
    return static_cast<const T*>(data[array]) + row * size;
  }
  float Scalar(int array) const { return *Row(array, 1); }
  const float* Shared(int array) const { return Row(array, 0); }

  const void* const* data;
  int64_t row;
};

template <int kSize>
float Dot(const float* a, const float* b, int64_t next_a = 1,
          int64_t next_b = 1) {
  float sum = 0;
  for (int i = 0; i < kSize; ++i) sum += a[i * next_a] * b[i * next_b];
  return sum;
}

using Point = std::array<float, 3>;

Point Minus(const float* a, const float* b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

float Square(const Point& a) { return Dot<3>(a.data(), a.data()); }

Point Cross(const float* a, const float* b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
          a[0] * b[1] - a[1] * b[0]};
}

void BondYield(const Arrays& in, float* out) {
  float rate = in.Scalar(0);
  for (int round = 0; round < 6; ++round) {
    float worth = 0;
    float slope = 0;
    for (int year = 1; year <= 20; ++year) {
      const float flow = (in.Scalar(0) + (year == 20)) * std::exp(-rate * year);
      worth += flow;
      slope += flow * year;
    }
    rate += (worth - in.Scalar(1)) / slope;
  }
  *out = rate;
}

void AsianOption(const Arrays& in, float* out) {
  float drift = 0;
  float total = 0;
  for (int i = 0; i < 64; ++i)
    total += 100 * std::exp(drift += 0.0002F + 0.02F * in.Row(0, 64)[i]);
  *out = std::max(total / 64 - 100, 0.0F);
}

void Drawdown(const Arrays& in, float* out) {
  float wealth = 0;
  float peak = in.Row(0, 100)[0];
  float worst = 0;
  for (int i = 0; i < 100; ++i) {
    peak = std::max(peak, wealth += in.Row(0, 100)[i]);
    worst = std::max(worst, peak - wealth);
  }
  *out = worst;
}

void ValueAtRisk(const Arrays& in, float* out) {
  float losses[100];
  for (int i = 0; i < 100; ++i)
    losses[i] = Dot<12>(in.Row(0, 12), in.Shared(1) + i, 1, 100);
  std::partial_sort(losses, losses + 5, losses + 100, std::greater<>());
  *out = std::accumulate(losses, losses + 5, 0.0F) / 5;
}

void KeplerOrbit(const Arrays& in, float* out) {
  const float eccentricity = in.Scalar(1);
  float angle = in.Scalar(0);
  for (float miss; std::abs(miss = angle - eccentricity * std::sin(angle) -
                                   in.Scalar(0)) > 1e-5F;)
    angle -= miss / (1 - eccentricity * std::cos(angle));
  out[0] = std::cos(angle) - eccentricity;
  out[1] = std::sin(angle);
}

void Gravity(const Arrays& in, float* out) {
  for (int64_t i = 0; i < 8; ++i) {
    Point pull = {};
    for (int64_t j = 0; j < 8; ++j) {
      const Point gap = Minus(in.Row(0, 24) + 3 * j, in.Row(0, 24) + 3 * i);
      const float square = Square(gap) + 0.1F;
      const float weight = in.Row(1, 8)[j] / (square * std::sqrt(square));
      for (int k = 0; k < 3; ++k) pull[k] += gap[k] * weight;
    }
    std::ranges::copy(pull, out + 3 * i);
  }
}

void HeatRod(const Arrays& in, float* out) {
  const float rate = in.Scalar(1);
  std::copy_n(in.Row(0, 64), 64, out);
  for (int round = 0; round < 20; ++round) {
    float u[66] = {out[63]};
    *std::copy_n(out, 64, u + 1) = out[0];
    for (int i = 0; i < 64; ++i)
      out[i] += rate * (u[i] + u[i + 2] - 2 * u[i + 1]);
  }
}

void SpringForces(const Arrays& in, float* out) {
  std::fill_n(out, 30, 0.0F);
  for (int i = 0; i < 27; i += 3) {
    const Point link = Minus(in.Row(0, 30) + i + 3, in.Row(0, 30) + i);
    const float tension = 2 - 2 / std::sqrt(Square(link));
    for (int k = 0; k < 3; ++k) {
      out[i + k] -= tension * link[k];
      out[i + 3 + k] += tension * link[k];
    }
  }
}

void RotatePoints(const Arrays& in, float* out) {
  const float* q = in.Row(0, 4);
  const float scale = 2 / Dot<4>(q, q);
  const Point once = Cross(q + 1, in.Row(1, 3));
  const Point twice = Cross(q + 1, once.data());
  for (int k = 0; k < 3; ++k)
    out[k] = in.Row(1, 3)[k] + scale * (q[0] * once[k] + twice[k]);
}

void RaySpheres(const Arrays& in, float* out) {
  const float* direction = in.Row(1, 3);
  const float length = std::sqrt(Dot<3>(direction, direction));
  float nearest = 100;
  for (int64_t i = 0; i < 24; ++i) {
    const Point gap = Minus(in.Shared(2) + 3 * i, in.Row(0, 3));
    const float along = Dot<3>(gap.data(), direction) / length;
    const float inside = 1 - Square(gap) + along * along;
    if (inside > 0) nearest = std::min(nearest, along - inside);
  }
  *out = nearest;
}

void GreatCircle(const Arrays& in, float* out) {
  const float* a = in.Row(0, 2);
  const float* b = in.Row(1, 2);
  const float north = std::sin((b[0] - a[0]) / 2);
  const float east = std::sin((b[1] - a[1]) / 2);
  const float chord =
      north * north + std::cos(a[0]) * std::cos(b[0]) * east * east;
  *out = 12742 * std::atan2(std::sqrt(chord), std::sqrt(1 - chord));
}

void BilinearSample(const Arrays& in, float* out) {
  const float* place = in.Row(0, 2);
  const auto y = static_cast<int64_t>(place[0]);
  const auto x = static_cast<int64_t>(place[1]);
  const float* t = in.Shared(1) + 4 * (64 * y + x);
  const float u = place[0] - y;
  const float v = place[1] - x;
  for (int k = 0; k < 4; ++k) {
    out[k] = (1 - u) * ((1 - v) * t[k] + v * t[4 + k]) +
             u * ((1 - v) * t[256 + k] + v * t[260 + k]);
  }
}

void FirFilter(const Arrays& in, float* __restrict out) {
  for (int i = 0; i < 120; ++i)
    out[i] = Dot<9>(in.Shared(1), in.Row(0, 128) + i);
}

void Smoothing(const Arrays& in, float* out) {
  const float* signal = in.Row(0, 128);
  const float weight = in.Scalar(1);
  float level = signal[0];
  for (int i = 0; i < 128; ++i) out[i] = level += weight * (signal[i] - level);
}

void BandPowers(const Arrays& in, float* out) {
  float real[16] = {};
  float imaginary[16] = {};
  for (int i = 0; i < 64; ++i) {
    const float x = in.Row(0, 64)[i] * in.Shared(1)[i];
    for (int k = 0; k < 16; ++k) {
      real[k] += x * in.Shared(2)[16 * i + k];
      imaginary[k] += x * in.Shared(3)[16 * i + k];
    }
  }
  for (int k = 0; k < 16; ++k)
    out[k] = std::log(real[k] * real[k] + imaginary[k] * imaginary[k] + 1);
}

void TrimmedMean(const Arrays& in, float* out) {
  float sample[32];
  std::copy_n(in.Row(0, 32), 32, sample);
  std::ranges::sort(sample);
  *out = std::accumulate(sample + 4, sample + 28, 0.0F) / 24;
}

void LineFit(const Arrays& in, float* out) {
  const float* design = in.Row(0, 60);
  float a[3][3];
  float b[3];
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) a[i][j] = Dot<20>(design + i, design + j, 3, 3);
    b[i] = Dot<20>(design + i, in.Row(1, 20), 3);
  }
  for (int i = 0; i < 3; ++i) {
    const Point normal = Cross(a[(i + 1) % 3], a[(i + 2) % 3]);
    out[i] = Dot<3>(normal.data(), b) / Dot<3>(normal.data(), a[i]);
  }
}

void MixtureDensity(const Arrays& in, float* out) {
  float logs[10] = {};
  for (int i = 0; i < 60; ++i) {
    const float z = (in.Row(0, 6)[i % 6] - in.Shared(1)[i]) / in.Shared(2)[i];
    logs[i / 6] -= z * z / 2;
  }
  const float best = std::ranges::max(logs);
  float total = 0;
  for (const float log : logs) total += std::exp(log - best);
  *out = best + std::log(total);
}

void CartPole(const Arrays& in, float* s) {
  std::copy_n(in.Row(0, 4), 4, s);
  for (int round = 0; round < 15; ++round) {
    const float sine = std::sin(s[2]);
    const float cosine = std::cos(s[2]);
    const float push =
        (10 * std::tanh(Dot<4>(s, in.Shared(1))) + 0.05F * s[3] * s[3] * sine) /
        1.1F;
    const float spin =
        (9.8F * sine - cosine * push) / (0.667F - 0.045F * cosine * cosine);
    const float change[] = {s[1], push - 0.045F * spin * cosine, s[3], spin};
    for (int k = 0; k < 4; ++k) s[k] += 0.02F * change[k];
  }
}

void PolicyLoss(const Arrays& in, float* out) {
  const float* logits = in.Row(0, 6);
  const float best = *std::max_element(logits, logits + 6);
  float chances[6];
  float total = 0;
  for (int i = 0; i < 6; ++i) total += chances[i] = std::exp(logits[i] - best);
  float order = 0;
  for (float& chance : chances) {
    chance /= total;
    order += chance * std::log(chance);
  }
  const float ratio = chances[*in.Row<int32_t>(1, 1)] / in.Scalar(2);
  *out = 0.01F * order - std::min(ratio * in.Scalar(3),
                                  std::clamp(ratio, 0.8F, 1.2F) * in.Scalar(3));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): they have the names of fields.py.
#define HOIST_LOOP(name, Body, size)                                          \
  extern "C" void name(const void* const* arrays, float* out, int64_t rows) { \
    for (int64_t row = 0; row < rows; ++row)                                  \
      Body({arrays, row}, out + row * (size));                                \
  }
HOIST_LOOP(asian_option, AsianOption, 1)
HOIST_LOOP(band_powers, BandPowers, 16)
HOIST_LOOP(bilinear_sample, BilinearSample, 4)
HOIST_LOOP(bond_yield, BondYield, 1)
HOIST_LOOP(cart_pole, CartPole, 4)
HOIST_LOOP(drawdown, Drawdown, 1)
HOIST_LOOP(fir_filter, FirFilter, 120)
HOIST_LOOP(gravity, Gravity, 24)
HOIST_LOOP(great_circle, GreatCircle, 1)
HOIST_LOOP(heat_rod, HeatRod, 64)
HOIST_LOOP(kepler_orbit, KeplerOrbit, 2)
HOIST_LOOP(line_fit, LineFit, 3)
HOIST_LOOP(mixture_density, MixtureDensity, 1)
HOIST_LOOP(policy_loss, PolicyLoss, 1)
HOIST_LOOP(ray_spheres, RaySpheres, 1)
HOIST_LOOP(rotate_points, RotatePoints, 3)
HOIST_LOOP(smoothing, Smoothing, 128)
HOIST_LOOP(spring_forces, SpringForces, 30)
HOIST_LOOP(trimmed_mean, TrimmedMean, 1)
HOIST_LOOP(value_at_risk, ValueAtRisk, 1)
// NOLINTEND(readability-identifier-naming)
