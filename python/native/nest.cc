// The functions of hoist.nest.

#include <cstddef>
#include <utility>

#include "hoist/python/native/bindings.h"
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

void AppendLeaves(nb::handle structure, nb::list& leaves) {
  const Kind kind = KindOf(structure);
  if (kind == Kind::kLeaf) {
    if (PyList_Append(leaves.ptr(), structure.ptr()) != 0)
      throw nb::python_error();
    return;
  }
  const Container container(structure, kind);
  for (size_t i = 0; i < container.size(); ++i)
    AppendLeaves(container[i], leaves);
}

nb::list Flatten(nb::handle structure) {
  nb::list leaves;
  AppendLeaves(structure, leaves);
  return leaves;
}

// Builds a structure like `model`, in which each leaf is the next that `take`
// gives.
template <typename Take>
nb::object Pack(nb::handle model, Take& take) {
  const Kind kind = KindOf(model);
  if (kind == Kind::kLeaf) return take();
  const Container container(model, kind);
  nb::list children;
  for (size_t i = 0; i < container.size(); ++i)
    children.append(Pack(container[i], take));
  return container.Rebuild(std::move(children));
}

nb::object PackSequenceAs(nb::handle structure, nb::handle flat_sequence) {
  if (KindOf(flat_sequence) == Kind::kLeaf)
    Raise(PyExc_TypeError, "The leaves must be given as a sequence, not as {}.",
          flat_sequence.type());
  const nb::tuple leaves(flat_sequence);
  const auto mismatch = [&] {
    Raise(PyExc_ValueError, "The structure has {} leaves, but {} were given.",
          Flatten(structure).size(), leaves.size());
  };
  size_t next = 0;
  auto take = [&] {
    if (next == leaves.size()) mismatch();
    return nb::borrow(PyTuple_GET_ITEM(leaves.ptr(), next++));
  };
  nb::object packed = Pack(structure, take);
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

void AssertSameStructure(nb::handle a, nb::handle b, bool check_types) {
  const Kind a_kind = KindOf(a);
  const Kind b_kind = KindOf(b);
  if (a_kind == Kind::kLeaf && b_kind == Kind::kLeaf) return;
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
    AssertSameStructure(first[i], second[i], check_types);
  if (first.size() != second.size())
    Raise(PyExc_ValueError,
          "The structures differ: {!r} and {!r} are not equally long.", a, b);
}

nb::object MapStructure(nb::handle function, const nb::args& structures,
                        const nb::kwargs& options) {
  if (PyCallable_Check(function.ptr()) == 0)
    Raise(PyExc_TypeError, "{!r} is not callable.", function);
  if (structures.empty())
    Raise(PyExc_ValueError, "At least one structure is needed.");
  const bool has_option = options.contains("check_types");
  if (options.size() > (has_option ? 1 : 0))
    Raise(PyExc_ValueError,
          "The only option is check_types, but {} were given.", options.keys());
  const bool check_types = !has_option || nb::bool_(options["check_types"]);

  nb::list columns;
  for (const nb::handle structure : structures) {
    if (!columns.empty())
      AssertSameStructure(structures[0], structure, check_types);
    columns.append(Flatten(structure));
  }
  return PackSequenceAs(structures[0],
                        nb::list(nb::handle(reinterpret_cast<PyObject*>(
                            &PyMap_Type))(function, *columns)));
}

}  // namespace

void BindNest(nb::module_& module) {
  module.def("flatten", Flatten, nb::arg("structure").none(),
             "The leaves of `structure`, as a list. Those of a mapping are in "
             "the order of its keys.");
  module.def("pack_sequence_as", PackSequenceAs, nb::arg("structure").none(),
             nb::arg("flat_sequence").none(),
             "A structure like `structure`, with the given leaves.");
  module.def("map_structure", MapStructure, nb::arg("func").none(),
             nb::arg("structure"), nb::arg("options"),
             "Calls `func` with the leaves at each position, and packs its "
             "results like the first structure.");
  module.def("assert_same_structure", AssertSameStructure,
             nb::arg("nest1").none(), nb::arg("nest2").none(),
             nb::arg("check_types") = true,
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
