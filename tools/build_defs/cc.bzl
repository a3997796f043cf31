"""C++ rules with the project's warnings and include paths."""

load(":precompiled.bzl", "PRECOMPILED_COPTS", "PRECOMPILED_DEPS")

_WARNINGS = ["-Wall", "-Wextra", "-Wno-sign-compare", "-Wno-missing-field-initializers", "-Wno-maybe-uninitialized"]

# Optimizing test code costs more time than it saves.
_UNOPTIMIZED = ["-O0", "-Wno-cpp"]

def _unit(name, srcs, hdrs = [], deps = None, testonly = False):
    """Joins `srcs` into one file, so that the headers which they share are compiled once.

    Given `deps`, it also checks that no file includes a header of any other package.
    """
    allowed = ["*"] if deps == None else [native.package_name()] + [
        native.package_relative_label(dep).package
        for dep in deps
    ]
    script = Label("//tools/build_defs:unit.sh")
    native.genrule(
        name = name + "_unit",
        srcs = srcs + hdrs,
        outs = [name + ".unit.cc"],
        cmd = "$(location %s) '%s' $(SRCS) >$@" % (script, " ".join(allowed)),
        tools = [script],
        testonly = testonly,
    )
    return [name + ".unit.cc"]

def hoist_library(name, copts = [], precompiled = False, **kwargs):
    """A library whose headers are included as "hoist/<folder>/<file>.h"."""
    native.cc_library(
        name = name,
        copts = _WARNINGS + copts + (PRECOMPILED_COPTS if precompiled else []),
        implementation_deps = PRECOMPILED_DEPS if precompiled else [],
        include_prefix = "hoist/" + native.package_name(),
        linkstatic = True,
        **kwargs
    )

def hoist_room(name, visibility, deps, generated_hdrs = [], precompiled = True, **kwargs):
    """All C++ files of a package as one library. They share one anonymous namespace.

    Args:
      name: The last part of the package's name.
      visibility: Who may use it, beside the tests.
      deps: Each package whose headers it includes.
      generated_hdrs: Headers that rules of the package write.
      precompiled: Whether it starts from precompiled.h, and so needs Protocol Buffers.
      **kwargs: Passed to cc_library.
    """
    hdrs = native.glob(["*.h"])
    hoist_library(
        name = name,
        srcs = _unit(name, native.glob(["*.cc"]), hdrs, deps),
        hdrs = hdrs + generated_hdrs,
        precompiled = precompiled,
        visibility = visibility + ["//tests:__subpackages__"],
        deps = deps + [Label("@hoist_libraries//:absl")],
        **kwargs
    )

def hoist_binary(name, copts = [], **kwargs):
    native.cc_binary(name = name, copts = _WARNINGS + copts, **kwargs)

def hoist_test_library(name, srcs, **kwargs):
    hoist_library(name = name, srcs = _unit(name, srcs, testonly = True), copts = _UNOPTIMIZED, testonly = True, **kwargs)

def hoist_test(name, srcs, deps, **kwargs):
    native.cc_test(
        name = name,
        srcs = _unit(name, srcs, testonly = True),
        copts = _WARNINGS + _UNOPTIMIZED,
        size = "small",
        deps = deps + ["@test_libraries//:gtest_main"],
        **kwargs
    )

def hoist_fuzzer(name, srcs, **kwargs):
    """A libFuzzer program. Any build compiles it, but only --config=asan can link it."""
    hoist_library(name = name + "_code", srcs = _unit(name, srcs), alwayslink = True, **kwargs)
    hoist_binary(name = name, linkopts = ["-fsanitize=fuzzer"], tags = ["manual"], deps = [name + "_code"])
