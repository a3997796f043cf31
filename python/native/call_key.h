// What of the arguments of a call decides which trace it runs.

#ifndef HOIST_PYTHON_NATIVE_CALL_KEY_H_
#define HOIST_PYTHON_NATIVE_CALL_KEY_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "hoist/python/native/containers.h"
#include "nanobind/nanobind.h"

namespace hoist::python {

// How to look into TensorFlow's objects. python/hoist/_tensorflow.py has the
// source of each field.
struct TensorAccess {
  nb::object tensor_type;
  nb::object variable_type;
  // Unbound methods of a tensor.
  nb::object dtype_of;
  nb::object shape_of;
  // Gives (a hashable description, the tensors) of another object, or None.
  nb::object split;
};

class CallKey {
 public:
  explicit CallKey(const TensorAccess& access) : access_(access) {}

  // Returns false for a value that it cannot describe.
  bool Add(nb::handle value);

  // A hashable object that is equal for calls which can share a plan.
  nb::object Finish();

  // Each distinct tensor, in order of appearance.
  const nb::list& tensors() const { return tensors_; }
  const nb::list& variables() const { return variables_; }

 private:
  template <typename T>
  void Put(char tag, T number) {
    bytes_.push_back(tag);
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }

  void NoteTensor(nb::handle tensor);
  bool AddTensor(nb::handle tensor);
  bool AddContainer(nb::handle value, Kind kind);
  bool AddOther(nb::handle value);

  const TensorAccess& access_;
  std::string bytes_;
  // What is compared by Python's equality: values, keys, classes and specs.
  nb::list objects_;
  nb::list tensors_;
  nb::list variables_;
  absl::flat_hash_map<PyObject*, int> positions_;
};

}  // namespace hoist::python

#endif  // HOIST_PYTHON_NATIVE_CALL_KEY_H_
