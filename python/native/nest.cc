// The functions of hoist.nest.

#include <cstddef>
#include <iterator>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "hoist/python/native/bindings.h"
#include "hoist/python/native/composites.h"
#include "hoist/python/native/containers.h"
#include "nanobind/nanobind.h"

namespace hoist::python {
namespace {

template <typename... Arguments>
[[noreturn]] void Raise(PyObject* type, const char* format,
                        const Arguments&... arguments) {
  PyErr_SetObject(type, nb::str(format).format(arguments...).ptr());
  throw nb::python_error();
}

// A list of Python's own would grow in many steps.
using Leaves = absl::InlinedVector<nb::object, 128>;

void AppendLeaves(nb::handle structure, const Composites& composites,
                  Leaves& leaves) {
  const Kind kind = KindOf(structure);
  if (kind != Kind::kLeaf) {
    const Container container(structure, kind);
    for (size_t i = 0; i < container.size(); ++i)
      AppendLeaves(container[i], composites, leaves);
  } else if (composites.Includes(structure)) {
    AppendLeaves(composites.PartsOf(structure), composites, leaves);
  } else {
    leaves.push_back(nb::borrow(structure));
  }
}

nb::list Flatten(nb::handle structure, bool expand_composites) {
  Leaves leaves;
  AppendLeaves(structure, Composites(expand_composites), leaves);
  nb::object list = Checked(PyList_New(std::ssize(leaves)));
  for (size_t i = 0; i < leaves.size(); ++i)
    PyList_SET_ITEM(list.ptr(), i, leaves[i].release().ptr());
  return nb::steal<nb::list>(list.release());
}

// Builds a structure like `model`, in which each leaf is the next that `take`
// gives.
template <typename Take>
nb::object Pack(nb::handle model, const Composites& composites, Take& take) {
  const Kind kind = KindOf(model);
  if (kind == Kind::kLeaf) {
    if (!composites.Includes(model)) return take();
    return composites.Rebuild(
        model, Pack(composites.PartsOf(model), composites, take));
  }
  const Container container(model, kind);
  nb::list children;
  for (size_t i = 0; i < container.size(); ++i)
    children.append(Pack(container[i], composites, take));
  return container.Rebuild(std::move(children));
}

nb::object PackSequenceAs(nb::handle structure, nb::handle flat_sequence,
                          bool expand_composites) {
  if (KindOf(flat_sequence) == Kind::kLeaf)
    Raise(PyExc_TypeError, "The leaves must be given as a sequence, not as {}.",
          flat_sequence.type());
  const nb::tuple leaves(flat_sequence);
  const auto mismatch = [&] {
    Raise(PyExc_ValueError, "The structure has {} leaves, but {} were given.",
          Flatten(structure, expand_composites).size(), leaves.size());
  };
  size_t next = 0;
  auto take = [&] {
    if (next == leaves.size()) mismatch();
    return nb::borrow(PyTuple_GET_ITEM(leaves.ptr(), next++));
  };
  nb::object packed = Pack(structure, Composites(expand_composites), take);
  if (next != leaves.size()) mismatch();
  return packed;
}

bool HaveSameType(nb::handle a, Kind a_kind, nb::handle b, Kind b_kind) {
  if (a.type().is(b.type()) && a_kind <= Kind::kDict) return true;
  // A proxy names the class of what it wraps.
  const nb::object a_type = a.attr("__class__");
  const nb::object b_type = b.attr("__class__");
  if (a_kind == Kind::kNamedTuple && b_kind == Kind::kNamedTuple) {
    return a.attr("_fields").equal(b.attr("_fields")) &&
           a_type.attr("__name__").equal(b_type.attr("__name__"));
  }
  return a_type.is(b_type) ||
         (PyList_Check(a.ptr()) && PyList_Check(b.ptr())) ||
         (IsMapping(a_kind) && IsMapping(b_kind));
}

void Compare(nb::handle a, nb::handle b, bool check_types,
             const Composites& composites) {
  const Kind a_kind = KindOf(a);
  const Kind b_kind = KindOf(b);
  if (a_kind == Kind::kLeaf && b_kind == Kind::kLeaf) {
    if (!composites.Includes(a) && !composites.Includes(b)) return;
    if (!composites.Includes(a) || !composites.Includes(b) ||
        !composites.AreAlike(a, b))
      Raise(PyExc_ValueError,
            "The structures differ: {!r} and {!r} are not of one kind.", a, b);
    return Compare(composites.PartsOf(a), composites.PartsOf(b), check_types,
                   composites);
  }
  if (a_kind == Kind::kLeaf || b_kind == Kind::kLeaf)
    Raise(PyExc_ValueError,
          "The structures differ: only one of {!r} and {!r} is nested.", a, b);
  if (check_types && !HaveSameType(a, a_kind, b, b_kind))
    Raise(PyExc_TypeError,
          "The structures differ: one has {} where the other has {}.", a.type(),
          b.type());

  const Container first(a, a_kind);
  const Container second(b, b_kind);
  if (check_types && IsMapping(a_kind) &&
      !first.context().equal(second.context())) {
    Raise(PyExc_ValueError,
          "The structures differ: one has the keys {} where the other has {}.",
          first.context(), second.context());
  }
  for (size_t i = 0; i < first.size() && i < second.size(); ++i)
    Compare(first[i], second[i], check_types, composites);
  if (first.size() != second.size())
    Raise(PyExc_ValueError,
          "The structures differ: {!r} and {!r} are not equally long.", a, b);
}

void AssertSameStructure(nb::handle a, nb::handle b, bool check_types,
                         bool expand_composites) {
  Compare(a, b, check_types, Composites(expand_composites));
}

nb::object MapStructure(nb::handle function, const nb::args& structures,
                        const nb::kwargs& options) {
  if (PyCallable_Check(function.ptr()) == 0)
    Raise(PyExc_TypeError, "{!r} is not callable.", function);
  if (structures.empty())
    Raise(PyExc_ValueError, "At least one structure is needed.");
  size_t unknown = options.size();
  const auto option = [&](const char* name, bool otherwise) {
    if (unknown == 0 || !options.contains(name)) return otherwise;
    --unknown;
    return static_cast<bool>(nb::bool_(options[name]));
  };
  const bool check_types = option("check_types", true);
  const bool expands = option("expand_composites", false);
  if (unknown > 0)
    Raise(
        PyExc_ValueError,
        "The options are check_types and expand_composites, but {} were given.",
        options.keys());

  nb::list columns;
  for (const nb::handle structure : structures) {
    if (!columns.empty())
      AssertSameStructure(structures[0], structure, check_types, expands);
    columns.append(Flatten(structure, expands));
  }
  return PackSequenceAs(structures[0],
                        nb::list(nb::handle(reinterpret_cast<PyObject*>(
                            &PyMap_Type))(function, *columns)),
                        expands);
}

}  // namespace

void BindNest(nb::module_& module) {
  module.def("flatten", Flatten, nb::arg("structure").none(),
             nb::arg("expand_composites") = false,
             "The leaves of `structure`, as a list. Those of a mapping are in "
             "the order of its keys.");
  module.def("pack_sequence_as", PackSequenceAs, nb::arg("structure").none(),
             nb::arg("flat_sequence").none(),
             nb::arg("expand_composites") = false,
             "A structure like `structure`, with the given leaves.");
  module.def("map_structure", MapStructure, nb::arg("func").none(),
             nb::arg("structure"), nb::arg("options"),
             "Calls `func` with the leaves at each position, and packs its "
             "results like the first structure.");
  module.def("assert_same_structure", AssertSameStructure,
             nb::arg("nest1").none(), nb::arg("nest2").none(),
             nb::arg("check_types") = true,
             nb::arg("expand_composites") = false,
             "Raises ValueError if the structures differ, and TypeError if "
             "their containers do.");
  module.def(
      "is_nested",
      [](nb::handle value) { return KindOf(value) != Kind::kLeaf; },
      nb::arg("seq").none(), "Whether `seq` is a container, and not a leaf.");
  module.def(
      "is_mapping", [](nb::handle value) { return IsMapping(KindOf(value)); },
      nb::arg("value").none(),
      "Whether `value` is a container that is taken apart by its keys.");
  module.def("register_type", RegisterType, nb::arg("cls"), nb::arg("flatten"),
             nb::arg("unflatten"),
             "Makes `cls` a container. `flatten(x)` returns (children, "
             "context), and `unflatten(context, children)` builds one.");
}

}  // namespace hoist::python
