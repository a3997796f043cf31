load(":precompiled.bzl", "precompiled_header")

exports_files([
    "run_python.sh",
    "source_lines.awk",
    "unit.sh",
])

config_setting(
    name = "gcc",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "gcc"},
    visibility = ["//:__subpackages__"],
)

precompiled_header(
    name = "precompiled",
    src = "precompiled.h",
    visibility = ["//:__subpackages__"],
    deps = [
        "//proto:proto_headers",
        "@hoist_libraries//:absl",
    ],
)
