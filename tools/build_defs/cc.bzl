"""C++ rules with the project's warnings and include paths."""

_WARNINGS = ["-Wall", "-Wextra", "-Wno-sign-compare", "-Wno-missing-field-initializers", "-Wno-maybe-uninitialized"]

def hoist_library(name, copts = [], **kwargs):
    """A library whose headers are included as "hoist/<folder>/<file>.h"."""
    native.cc_library(
        name = name,
        copts = _WARNINGS + copts,
        include_prefix = "hoist/" + native.package_name(),
        linkstatic = True,
        **kwargs
    )

def hoist_binary(name, **kwargs):
    native.cc_binary(name = name, copts = _WARNINGS, **kwargs)

def hoist_test(name, deps, **kwargs):
    native.cc_test(
        name = name,
        # Optimizing test code costs more time than it saves.
        copts = _WARNINGS + ["-O0", "-Wno-cpp"],
        size = "small",
        deps = deps + ["@test_libraries//:gtest_main"],
        **kwargs
    )

def hoist_fuzzer(name, **kwargs):
    """A libFuzzer program. Any build compiles it, but only --config=asan can link it."""
    hoist_library(name = name + "_code", alwayslink = True, **kwargs)
    hoist_binary(name = name, linkopts = ["-fsanitize=fuzzer"], tags = ["manual"], deps = [name + "_code"])
