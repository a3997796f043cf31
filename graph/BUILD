load("//tools/build_defs:cc.bzl", "hoist_library")

# The public include paths of the rooms below.
hoist_library(
    name = "graph",
    hdrs = glob(["*.h"]),
    visibility = ["//optimizer:__pkg__"],
    deps = [
        "//graph/ir",
        "//graph/rewrite",
    ],
)
