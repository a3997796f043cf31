#include "hoist/python/native/bindings.h"
#include "nanobind/nanobind.h"

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  // The dispatcher lives in a class, which Python does not free at exit.
  nanobind::set_leak_warnings(false);
  hoist::python::BindDispatch(module);
  hoist::python::BindNest(module);
  hoist::python::BindOptimizer(module);
  hoist::python::BindRowPrograms(module);
}
