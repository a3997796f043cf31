// What TensorFlow's executor and its CPU kernels take, in nanoseconds.
//
// `benchmarks/rates.py` measures each, and prints it beside the figure here.
// These are from two cores of an AMD EPYC (Zen 3). Only their ratios decide
// anything. A rate that stands for many kernels is rounded up from that of the
// one which is measured.

#ifndef HOIST_GRAPH_TARGET_RATES_H_
#define HOIST_GRAPH_TARGET_RATES_H_

namespace hoist {

// A kernel pays for each element, and for each run of them along the last axis.
struct Rate {
  double element = 0;
  double run = 0;
};

struct Rates {
  // To start a kernel.
  double start = 400;
  // For each iteration of a While with its lists, and each row of a MapDefun.
  double iteration = 6000;
  double call = 2500;
  // For each chunk of a batch, beside the starts of its kernels.
  double chunk = 20000;

  Rate arithmetic = {0.2, 0};
  Rate function = {0.6, 0};
  Rate slow_function = {7, 0};
  // On top of those three, for each operand that is broadcast.
  Rate broadcast = {0.1, 2.5};
  Rate reduction = {0.12, 2.5};
  Rate copy = {0.2, 3.5};
  Rate lookup = {0.15, 2.5};
  Rate segments = {0.2, 10};
  Rate scan = {3, 0};
  Rate search = {25, 0};
  Rate other = {0.5, 0};
  // A multiply-add inside a matrix product.
  double product = 0.03;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_RATES_H_
