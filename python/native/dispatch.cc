// The call path of hoist.function, from the arguments to TensorFlow's executor.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "hoist/python/native/bindings.h"
#include "hoist/python/native/call_key.h"
#include "hoist/python/native/containers.h"
#include "nanobind/nanobind.h"

namespace hoist::python {
namespace {

// The fields of _plans.Plan.
enum PlanField : uint8_t {
  kName,
  kOutputCount,
  kPack,
  kSources,
  kVariables,
  kRecord,
  kFunction,
  kIsSmall,
  kUntaped
};

nb::handle Field(nb::handle plan, PlanField field) {
  return PyTuple_GET_ITEM(plan.ptr(), field);
}

// A path is an object and the names of attributes. None ends it early.
nb::object Follow(nb::handle path) {
  nb::object object = nb::borrow(PyTuple_GET_ITEM(path.ptr(), 0));
  for (Py_ssize_t i = 1; i < PyTuple_GET_SIZE(path.ptr()) && !object.is_none();
       ++i)
    object = nb::getattr(object, PyTuple_GET_ITEM(path.ptr(), i));
  return object;
}

bool IsTrue(nb::handle object) { return static_cast<bool>(nb::bool_(object)); }

class Dispatcher {
 public:
  // `runtime` is a _tensorflow.Runtime.
  explicit Dispatcher(nb::handle runtime)
      : access_{runtime.attr("tensor_type"), runtime.attr("variable_type"),
                runtime.attr("dtype_of"), runtime.attr("shape_of"),
                runtime.attr("split")},
        required_(runtime.attr("required")),
        forbidden_(runtime.attr("forbidden")),
        cancellation_manager_(runtime.attr("cancellation_manager")),
        execute_(runtime.attr("execute")),
        execute_paths_(runtime.attr("execute_paths")),
        translate_error_(runtime.attr("translate_error")),
        has_no_tape_(runtime.attr("has_no_tape")),
        gradient_order_(runtime.attr("gradient_order")),
        watchers_(runtime.attr("watchers")) {}

  nb::object Call(nb::handle function, const nb::args& args,
                  const nb::kwargs& kwargs) const {
    CallKey key(access_);
    const auto slowly = [&] {
      return function.attr("_call_slowly")(args, kwargs);
    };
    if (!IsPlainEager() || !key.Add(args) ||
        (kwargs.size() > 0 && !key.Add(kwargs)))
      return slowly();
    // TensorFlow keeps one string for each device scope, so its hash is at
    // hand.
    key.Add(Current(kDevice));

    const nb::object finished = key.Finish();
    const nb::object plans = nb::getattr(function, plans_name_);
    const nb::object plan =
        nb::borrow(PyDict_GetItemWithError(plans.ptr(), finished.ptr()));
    if (!plan.is_valid()) {
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
      return function.attr("_call_and_plan")(finished, key.tensors(), args,
                                             kwargs);
    }
    if (plan.is_none()) return slowly();

    nb::list inputs;
    for (const nb::handle source :
         nb::borrow<nb::tuple>(Field(plan, kSources))) {
      inputs.append(
          PyLong_CheckExact(source.ptr())
              ? nb::handle(PyList_GET_ITEM(key.tensors().ptr(),
                                           PyLong_AsSsize_t(source.ptr())))
              : source);
    }
    // tf.custom_gradient watches for variables even where no tape records.
    Watch(key.variables());
    if (!IsTrue(has_no_tape_())) {
      Watch(Field(plan, kVariables));
      if (const nb::object order = gradient_order_(inputs); IsTrue(order))
        return Field(plan, kRecord)(inputs, order);
    }
    if (const nb::handle untaped = Field(plan, kUntaped); !untaped.is_none()) {
      if (const nb::object outputs = untaped(inputs); !outputs.is_none())
        return Field(plan, kPack)(outputs);
    }
    return Run(plan, inputs);
  }

  // Executes the function of `plan` on all of its inputs, and packs its
  // outputs.
  nb::object Run(nb::handle plan, nb::handle inputs) const {
    const nb::object executor = Current(kExecutor);
    nb::object outputs;
    try {
      if (!IsTrue(executor) && IsTrue(Field(plan, kIsSmall)))
        outputs = TryOnThisThread(plan, inputs);
      if (!outputs.is_valid()) outputs = Execute(plan, inputs, executor);
    } catch (nb::python_error& error) {
      translate_error_(error.value(), Field(plan, kFunction));
      throw;
    }
    return Field(plan, kPack)(outputs);
  }

  bool IsPlainEager() const {
    for (const nb::handle path : required_) {
      if (!IsTrue(Follow(path))) return false;
    }
    for (const nb::handle path : forbidden_) {
      if (IsTrue(Follow(path))) return false;
    }
    return cancellation_manager_().is_none();
  }

 private:
  enum ExecutePath : uint8_t { kContext, kDevice, kExecutor, kConfig };

  nb::object Current(ExecutePath path) const {
    return Follow(PyTuple_GET_ITEM(execute_paths_.ptr(), path));
  }

  nb::object Execute(nb::handle plan, nb::handle inputs,
                     nb::handle executor) const {
    // Each attr takes TensorFlow some microseconds, so a default one is left
    // out.
    const nb::tuple attrs =
        IsTrue(executor) ? nb::make_tuple(config_name_, Current(kConfig),
                                          executor_name_, executor)
                         : nb::make_tuple(config_name_, Current(kConfig));
    return execute_(Current(kContext), Current(kDevice), Field(plan, kName),
                    inputs, attrs, Field(plan, kOutputCount));
  }

  // Null on an error, since this executor does not say which node has failed. A
  // small function has no side effects, so it can run again.
  nb::object TryOnThisThread(nb::handle plan, nb::handle inputs) const {
    try {
      return Execute(plan, inputs, single_threaded_);
    } catch (nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      return {};
    }
  }

  void Watch(nb::handle variables) const {
    for (const nb::handle variable : variables) {
      if (!IsTrue(variable.attr("trainable"))) continue;
      for (const nb::handle watcher : watchers_) watcher(variable);
    }
  }

  TensorAccess access_;
  nb::tuple required_;
  nb::tuple forbidden_;
  nb::object cancellation_manager_;
  nb::object execute_;
  nb::tuple execute_paths_;
  nb::object translate_error_;
  nb::object has_no_tape_;
  nb::object gradient_order_;
  nb::tuple watchers_;
  nb::object plans_name_ = Checked(PyUnicode_InternFromString("_plans"));
  nb::str executor_name_{"executor_type"};
  nb::str single_threaded_{"SINGLE_THREADED_EXECUTOR"};
  nb::str config_name_{"config_proto"};
};

}  // namespace

void BindDispatch(nb::module_& module) {
  nb::class_<Dispatcher>(module, "Dispatcher")
      .def(nb::init<nb::handle>())
      .def("run", &Dispatcher::Run)
      .def("is_plain_eager", &Dispatcher::IsPlainEager)
      .def("as_method", [](const Dispatcher& dispatcher) {
        const nb::object call = nb::cpp_function(
            [dispatcher](nb::handle function, const nb::args& args,
                         const nb::kwargs& kwargs) {
              return dispatcher.Call(function, args, kwargs);
            });
        return Checked(PyInstanceMethod_New(call.ptr()));
      });
}

}  // namespace hoist::python
