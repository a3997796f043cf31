// The optimizer on serialized messages.

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/optimizer/formats/saved_model.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/optimizer/pipeline/pipeline.h"
#include "hoist/python/native/bindings.h"
#include "nanobind/nanobind.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/vector.h"

namespace hoist::python {
namespace {

namespace nb = nanobind;

std::string ToString(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

// Names in a graph need not be UTF-8.
nb::object ToText(const std::string& text) {
  return nb::steal(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

PyObject* ExceptionFor(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
      return PyExc_ValueError;
    case absl::StatusCode::kNotFound:
      return PyExc_FileNotFoundError;
    case absl::StatusCode::kAlreadyExists:
      return PyExc_FileExistsError;
    case absl::StatusCode::kPermissionDenied:
      return PyExc_PermissionError;
    case absl::StatusCode::kInternal:
      return PyExc_RuntimeError;
    default:
      return PyExc_OSError;
  }
}

// Runs `rewrite` without the GIL, and returns the report's JSON, summary and
// drawing.
template <typename Rewrite>
nb::tuple Run(Rewrite rewrite) {
  const absl::StatusOr<Report> report = [&] {
    const nb::gil_scoped_release unlocked;
    return rewrite();
  }();
  if (!report.ok()) {
    PyErr_SetObject(ExceptionFor(report.status().code()),
                    ToText(std::string(report.status().message())).ptr());
    throw nb::python_error();
  }
  return nb::make_tuple(ToText(ToJson(*report)), ToText(report->Summary()),
                        ToText(report->dot));
}

absl::Status CheckStrict(const Report& report, bool strict) {
  return strict && report.has_loops()
             ? absl::InvalidArgumentError("a loop remains:\n" +
                                          report.Summary())
             : absl::OkStatus();
}

nb::tuple OptimizeBytes(const nb::bytes& message, int kind,
                        const OptimizeOptions& options, bool strict) {
  std::string bytes = ToString(message);
  const nb::tuple report = Run([&]() -> absl::StatusOr<Report> {
    HOIST_ASSIGN_OR_RETURN(
        Report done,
        OptimizeSerialized(bytes, static_cast<MessageKind>(kind), options));
    HOIST_RETURN_IF_ERROR(CheckStrict(done, strict));
    return done;
  });
  return nb::make_tuple(nb::bytes(bytes.data(), bytes.size()), report);
}

nb::tuple OptimizeFolder(const nb::bytes& input, const nb::bytes& output,
                         const OptimizeOptions& options, bool strict,
                         bool overwrite) {
  return Run([&, from = ToString(input), to = ToString(output)] {
    return RewriteSavedModel(from, to, options, overwrite,
                             [&](const Report& report, const std::string&) {
                               return CheckStrict(report, strict);
                             });
  });
}

}  // namespace

void BindOptimizer(nb::module_& module) {
  nb::class_<OptimizeOptions>(module, "Options")
      .def(nb::init<>())
      .def_rw("passes", &OptimizeOptions::passes)
      .def_rw("fetch", &OptimizeOptions::fetch)
      .def_rw("batch_seeded_random", &OptimizeOptions::batch_seeded_random)
      .def_rw("leftover_map_defun", &OptimizeOptions::leftover_map_defun)
      .def_rw("max_batch", &OptimizeOptions::max_batch)
      .def_rw("memory_budget", &OptimizeOptions::memory_budget)
      .def_rw("target", &OptimizeOptions::target)
      .def_rw("draw", &OptimizeOptions::draw)
      .def("add_batch_function",
           [](OptimizeOptions& options, std::string name,
              std::vector<std::string> uniform_args) {
             options.batch_functions.push_back(
                 {std::move(name), std::move(uniform_args)});
           })
      .def("set_op_defs",
           [](OptimizeOptions& options, const nb::bytes& op_list) {
             if (!options.custom_ops.ParseFromString(ToString(op_list)))
               throw nb::value_error("op_defs is not a binary OpList");
           });
  module.def("default_passes", [] {
    std::vector<std::string> names;
    for (const Pass& pass : BuiltinPasses()) {
      if (pass.is_default) names.emplace_back(pass.name);
    }
    return names;
  });
  module.def("optimize", OptimizeBytes);
  module.def("optimize_saved_model", OptimizeFolder);
}

}  // namespace hoist::python
