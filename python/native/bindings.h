// The parts of the extension module. python/hoist/_native.pyi describes them.

#ifndef HOIST_PYTHON_NATIVE_BINDINGS_H_
#define HOIST_PYTHON_NATIVE_BINDINGS_H_

#include "nanobind/nanobind.h"

namespace hoist::python {

void BindDispatch(nanobind::module_& module);
void BindNest(nanobind::module_& module);
void BindOptimizer(nanobind::module_& module);
void BindRowPrograms(nanobind::module_& module);

}  // namespace hoist::python

#endif  // HOIST_PYTHON_NATIVE_BINDINGS_H_
