#include "hoist/python/native/containers.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "nanobind/nanobind.h"

namespace hoist::python {
namespace {

constexpr size_t kMaxCachedTypes = 1024;

struct CachedKind {
  // Weak, as the cache must not keep a class alive. Another may get its
  // address.
  nb::weakref type;
  Kind kind;
};

struct State {
  nb::object abc = nb::module_::import_("collections.abc");
  nb::object mapping = abc.attr("Mapping");
  nb::object mutable_mapping = abc.attr("MutableMapping");
  nb::object view = abc.attr("MappingView");
  nb::object sequence = abc.attr("Sequence");
  nb::object default_dict =
      nb::module_::import_("collections").attr("defaultdict");
  // From a type to its two functions.
  nb::dict registered;
  absl::flat_hash_map<PyObject*, CachedKind> kinds;
};

// It outlives the interpreter, so it is never destroyed.
State& GetState() {
  static auto* const kState = new State;
  return *kState;
}

bool IsPlainLeaf(const PyTypeObject* type) {
  return type == &PyLong_Type || type == &PyFloat_Type ||
         type == &PyUnicode_Type || type == Py_TYPE(Py_None);
}

bool IsNamedTuple(nb::handle object) {
  if (!nb::isinstance(object,
                      nb::handle(reinterpret_cast<PyObject*>(&PyTuple_Type))))
    return false;
  const nb::object fields = nb::getattr(object, "_fields", nb::none());
  if (!nb::isinstance(fields, GetState().sequence)) return false;
  for (const nb::handle field : fields) {
    if (!PyUnicode_Check(field.ptr())) return false;
  }
  return true;
}

Kind Classify(nb::handle object) {
  const State& state = GetState();
  if (state.registered.contains(object.type())) return Kind::kCustom;
  if (nb::isinstance(object, state.mapping)) return Kind::kMapping;
  if (nb::hasattr(object.attr("__class__"), "__attrs_attrs__"))
    return Kind::kAttrs;
  if (IsNamedTuple(object)) return Kind::kNamedTuple;
  if (nb::hasattr(object.type(), "__tf_flatten__") &&
      nb::hasattr(object.type(), "__tf_unflatten__"))
    return Kind::kCustom;
  if (PyUnicode_Check(object.ptr()) || PyBytes_Check(object.ptr()))
    return Kind::kLeaf;
  return nb::isinstance(object, state.sequence) ||
                 nb::isinstance(object, state.view)
             ? Kind::kSequence
             : Kind::kLeaf;
}

bool RefersTo(nb::handle reference, nb::handle object) {
#if PY_VERSION_HEX < 0x030D0000
  return PyWeakref_GET_OBJECT(reference.ptr()) == object.ptr();
#else
  return reference().is(object);
#endif
}

// Python's own sort takes longer to set up than these take to sort.
bool SortFewStrings(nb::handle list) {
  constexpr size_t kFew = 16;
  const std::span items(PySequence_Fast_ITEMS(list.ptr()),
                        PyList_GET_SIZE(list.ptr()));
  const auto is_ascii = [](PyObject* x) {
    return PyUnicode_CheckExact(x) && PyUnicode_IS_COMPACT_ASCII(x);
  };
  if (items.size() > kFew || !std::ranges::all_of(items, is_ascii))
    return false;
  std::ranges::sort(items, {}, [](PyObject* x) {
    return std::string_view(static_cast<const char*>(PyUnicode_DATA(x)),
                            PyUnicode_GET_LENGTH(x));
  });
  return true;
}

nb::object SortedKeys(nb::handle mapping) {
  nb::object keys = Checked(PyMapping_Keys(mapping.ptr()));
  // A mapping may hand out a list that it goes on using.
  if (!PyDict_CheckExact(mapping.ptr()))
    keys = Checked(PySequence_List(keys.ptr()));
  if (!SortFewStrings(keys) && PyList_Sort(keys.ptr()) != 0)
    throw nb::python_error();
  return keys;
}

nb::object ValuesAt(nb::handle mapping, nb::handle keys) {
  const Py_ssize_t size = PyList_GET_SIZE(keys.ptr());
  nb::object values = Checked(PyTuple_New(size));
  for (Py_ssize_t i = 0; i < size; ++i) {
    PyTuple_SET_ITEM(
        values.ptr(), i,
        Checked(PyObject_GetItem(mapping.ptr(), PyList_GET_ITEM(keys.ptr(), i)))
            .release()
            .ptr());
  }
  return values;
}

}  // namespace

Kind KindOf(nb::handle object) {
  PyTypeObject* const exact = Py_TYPE(object.ptr());
  if (exact == &PyList_Type) return Kind::kList;
  if (exact == &PyTuple_Type) return Kind::kTuple;
  if (exact == &PyDict_Type) return Kind::kDict;
  if (IsPlainLeaf(exact)) return Kind::kLeaf;

  auto& kinds = GetState().kinds;
  const nb::handle type = object.type();
  if (const auto cached = kinds.find(type.ptr());
      cached != kinds.end() && RefersTo(cached->second.type, type))
    return cached->second.kind;
  const Kind kind = Classify(object);
  // A proxy is of the kind of whatever it wraps.
  if (object.attr("__class__").is(type)) {
    CachedKind entry{nb::weakref(type), kind};
    if (kinds.size() >= kMaxCachedTypes) kinds.clear();
    kinds.insert_or_assign(type.ptr(), std::move(entry));
  }
  return kind;
}

void RegisterType(nb::handle type, nb::callable flatten,
                  nb::callable unflatten) {
  if (!PyType_Check(type.ptr()))
    throw nb::type_error("Only a class can be registered.");
  const auto* exact = reinterpret_cast<PyTypeObject*>(type.ptr());
  if (exact == &PyList_Type || exact == &PyTuple_Type ||
      exact == &PyDict_Type || IsPlainLeaf(exact) ||
      GetState().registered.contains(type)) {
    throw nb::value_error(
        nb::str("{} is registered already.").format(type).c_str());
  }
  GetState().registered[type] =
      nb::make_tuple(std::move(flatten), std::move(unflatten));
  GetState().kinds.erase(type.ptr());
}

Container::Container(nb::handle object, Kind kind)
    : object_(object), kind_(kind) {
  if (IsMapping(kind)) {
    context_ = SortedKeys(object);
    children_ = ValuesAt(object, context_);
  } else if (kind == Kind::kAttrs) {
    nb::list values;
    for (const nb::handle field :
         object.attr("__class__").attr("__attrs_attrs__"))
      values.append(object.attr(field.attr("name")));
    children_ = nb::tuple(values);
  } else if (kind == Kind::kCustom) {
    const nb::dict& registered = GetState().registered;
    const bool is_registered = registered.contains(object.type());
    const nb::object parts = is_registered
                                 ? registered[object.type()][0](object)
                                 : object.attr("__tf_flatten__")();
    children_ = Checked(
        PySequence_Tuple(nb::object(parts[is_registered ? 0 : 1]).ptr()));
    context_ = parts[is_registered ? 1 : 0];
  } else if (kind == Kind::kTuple) {
    children_ = nb::borrow(object);
  } else {
    children_ = Checked(kind == Kind::kList ? PyList_AsTuple(object.ptr())
                                            : PySequence_Tuple(object.ptr()));
  }
  if (Py_EnterRecursiveCall(" in a structure, which may contain itself") != 0)
    throw nb::python_error();
}

// The keys keep the order that they have in the model.
nb::object Container::RebuildMapping(const nb::list& children) const {
  nb::object values =
      kind_ == Kind::kDict ? Checked(PyDict_Copy(object_.ptr())) : nb::dict();
  for (size_t i = 0; i < size(); ++i) {
    if (PyDict_SetItem(values.ptr(), PyList_GET_ITEM(context_.ptr(), i),
                       PyList_GET_ITEM(children.ptr(), i)) != 0)
      throw nb::python_error();
  }
  if (kind_ == Kind::kDict) return values;

  const nb::handle type = object_.type();
  if (!nb::isinstance(object_, GetState().mutable_mapping)) {
    nb::dict ordered;
    for (const nb::handle key : object_) ordered[key] = values[key];
    // Unlike other mappings, a proxy cannot be made of pairs.
    return Py_TYPE(object_.ptr()) == &PyDictProxy_Type ? type(ordered)
                                                       : type(ordered.items());
  }
  nb::object mapping = type.is(GetState().default_dict)
                           ? type(object_.attr("default_factory"))
                           : type();
  for (const nb::handle key : object_) mapping[key] = values[key];
  return mapping;
}

nb::object Container::Rebuild(nb::list children) const {
  switch (kind_) {
    case Kind::kTuple:
      return Checked(PyList_AsTuple(children.ptr()));
    case Kind::kDict:
    case Kind::kMapping:
      return RebuildMapping(children);
    case Kind::kNamedTuple:
    case Kind::kAttrs:
      return object_.attr("__class__")(*children);
    case Kind::kSequence:
      if (PyRange_Check(object_.ptr()) ||
          nb::isinstance(object_, GetState().view))
        return children;
      return object_.type()(children);
    case Kind::kCustom:
      if (!GetState().registered.contains(object_.type()))
        return object_.attr("__tf_unflatten__")(context_, nb::tuple(children));
      return GetState().registered[object_.type()][1](context_, children);
    default:
      return children;
  }
}

}  // namespace hoist::python
