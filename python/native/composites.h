// Ragged and sparse tensors and the like, and their specs, as containers.

#ifndef HOIST_PYTHON_NATIVE_COMPOSITES_H_
#define HOIST_PYTHON_NATIVE_COMPOSITES_H_

#include "nanobind/nanobind.h"

namespace hoist::python {

namespace nb = nanobind;

class Composites {
 public:
  // It includes nothing unless it `expands`, and TensorFlow is imported.
  explicit Composites(bool expands) {
    if (expands) FindClasses();
  }

  bool Includes(nb::handle object) const {
    return values_.is_valid() && IsComposite(object);
  }

  // A structure of the tensors or specs that it consists of.
  nb::object PartsOf(nb::handle composite) const;
  nb::object Rebuild(nb::handle model, nb::handle parts) const;
  // Whether one spec can describe both.
  bool AreAlike(nb::handle a, nb::handle b) const;

 private:
  void FindClasses();
  bool IsComposite(nb::handle object) const;
  nb::object SpecOf(nb::handle composite) const;

  nb::object values_;
  nb::object specs_;
  // Subclasses of those that count as leaves.
  nb::object leaves_;
};

}  // namespace hoist::python

#endif  // HOIST_PYTHON_NATIVE_COMPOSITES_H_
