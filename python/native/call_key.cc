#include "hoist/python/native/call_key.h"

#include <cstddef>
#include <cstdint>

#include "hoist/python/native/containers.h"
#include "nanobind/nanobind.h"

namespace hoist::python {

bool CallKey::Add(nb::handle value) {
  PyObject* const object = value.ptr();
  if (value.type().is(access_.tensor_type)) return AddTensor(value);
  if (PyFloat_CheckExact(object)) {
    // By its bits, since NaN does not equal itself.
    Put('f', PyFloat_AS_DOUBLE(object));
    return true;
  }
  if (value.is_none() || PyBool_Check(object) || PyLong_CheckExact(object) ||
      PyUnicode_CheckExact(object) || PyBytes_CheckExact(object)) {
    Put('v', PyBool_Check(object) ? 1 : 0);
    objects_.append(value);
    return true;
  }
  const Kind kind = KindOf(value);
  return kind == Kind::kLeaf || kind > Kind::kMapping
             ? AddOther(value)
             : AddContainer(value, kind);
}

nb::object CallKey::Finish() {
  objects_.append(nb::bytes(bytes_.data(), bytes_.size()));
  return Checked(PyList_AsTuple(objects_.ptr()));
}

void CallKey::NoteTensor(nb::handle tensor) {
  const auto [position, is_new] =
      positions_.emplace(tensor.ptr(), positions_.size());
  if (is_new) tensors_.append(tensor);
  Put('t', position->second);
}

bool CallKey::AddTensor(nb::handle tensor) {
  // TensorFlow also compares what such a handle stands for.
  constexpr int kResource = 20;
  constexpr int kVariant = 21;
  const int dtype = nb::cast<int>(access_.dtype_of(tensor));
  const nb::object shape = access_.shape_of(tensor);
  if (dtype == kResource || dtype == kVariant || shape.is_none()) return false;
  NoteTensor(tensor);
  Put('d', dtype);
  for (const nb::handle size : nb::borrow<nb::tuple>(shape))
    Put('s', nb::cast<int64_t>(size));
  return true;
}

bool CallKey::AddContainer(nb::handle value, Kind kind) {
  const Container container(value, kind);
  Put('c', container.size());
  objects_.append(value.type());
  if (IsMapping(kind)) objects_.append(nb::tuple(container.context()));
  for (size_t i = 0; i < container.size(); ++i) {
    if (!Add(container[i])) return false;
  }
  return true;
}

bool CallKey::AddOther(nb::handle value) {
  const nb::object parts = access_.split(value);
  if (parts.is_none()) return false;
  const nb::object tensors = parts[1];
  Put('o', nb::len(tensors));
  objects_.append(parts[0]);
  for (const nb::handle tensor : tensors) NoteTensor(tensor);
  if (value.type().is(access_.variable_type)) variables_.append(value);
  return true;
}

}  // namespace hoist::python
