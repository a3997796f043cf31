// What kind of container a Python object is, and how to take it apart and build
// another like it. All of this needs the GIL.

#ifndef HOIST_PYTHON_NATIVE_CONTAINERS_H_
#define HOIST_PYTHON_NATIVE_CONTAINERS_H_

#include <cstdint>

#include "nanobind/nanobind.h"

namespace hoist::python {

namespace nb = nanobind;

enum class Kind : uint8_t {
  kLeaf,
  // Exactly these three types.
  kList,
  kTuple,
  kDict,
  kNamedTuple,
  kAttrs,
  kMapping,
  // Any other sequence, or a view of a mapping.
  kSequence,
  // Registered, or with TensorFlow's `__tf_flatten__`.
  kCustom,
};

Kind KindOf(nb::handle object);

inline bool IsMapping(Kind kind) {
  return kind == Kind::kDict || kind == Kind::kMapping;
}

void RegisterType(nb::handle type, nb::callable flatten,
                  nb::callable unflatten);

// An object that is no leaf, taken apart. It counts towards Python's recursion
// limit while it lives, so a structure that contains itself raises.
class Container {
 public:
  Container(nb::handle object, Kind kind);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container() { Py_LeaveRecursiveCall(); }

  // Those of a mapping are in the order of its keys.
  size_t size() const { return PyTuple_GET_SIZE(children_.ptr()); }
  nb::handle operator[](size_t i) const {
    return PyTuple_GET_ITEM(children_.ptr(), i);
  }

  // The sorted list of a mapping's keys, or what a custom type keeps beside its
  // children.
  nb::handle context() const { return context_; }

  // Such a container with `children`, a list of the same size.
  nb::object Rebuild(nb::list children) const;

 private:
  nb::object RebuildMapping(const nb::list& children) const;

  nb::handle object_;
  Kind kind_;
  // A tuple, which cannot change while user code runs.
  nb::object children_;
  nb::object context_;
};

// Takes over the result of a function of the C API, or throws its error.
inline nb::object Checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace hoist::python

#endif  // HOIST_PYTHON_NATIVE_CONTAINERS_H_
