#include "hoist/python/native/composites.h"

#include "nanobind/nanobind.h"

namespace hoist::python {

void Composites::FindClasses() {
  const nb::object tf =
      nb::module_::import_("sys").attr("modules").attr("get")("tensorflow");
  if (tf.is_none()) return;
  const nb::object variables =
      nb::module_::import_("tensorflow.python.ops.resource_variable_ops");
  values_ = tf.attr("__internal__").attr("CompositeTensor");
  specs_ = tf.attr("TypeSpec");
  leaves_ = nb::make_tuple(tf.attr("Variable"), tf.attr("TensorSpec"),
                           variables.attr("VariableSpec"));
}

bool Composites::IsComposite(nb::handle object) const {
  return (nb::isinstance(object, values_) || nb::isinstance(object, specs_)) &&
         !nb::isinstance(object, leaves_);
}

nb::object Composites::SpecOf(nb::handle composite) const {
  if (nb::isinstance(composite, specs_)) return nb::borrow(composite);
  return composite.attr("_type_spec");
}

nb::object Composites::PartsOf(nb::handle composite) const {
  if (nb::isinstance(composite, specs_))
    return composite.attr("_component_specs");
  return SpecOf(composite).attr("_to_components")(composite);
}

nb::object Composites::Rebuild(nb::handle model, nb::handle parts) const {
  return SpecOf(model).attr("_from_components")(parts);
}

bool Composites::AreAlike(nb::handle a, nb::handle b) const {
  // As in tf.nest, two specs are compared by their parts alone.
  if (nb::isinstance(a, specs_) && nb::isinstance(b, specs_)) return true;
  const auto unnamed = [&](nb::handle x) {
    return SpecOf(x).attr("_without_tensor_names")();
  };
  return !unnamed(a)
              .attr("most_specific_common_supertype")(
                  nb::make_tuple(unnamed(b)))
              .is_none();
}

}  // namespace hoist::python
