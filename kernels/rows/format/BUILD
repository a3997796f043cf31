load("//tools/build_defs:cc.bzl", "hoist_room")

# What a row program is. The compiler writes it, and the kernel runs it.
hoist_room(
    name = "format",
    precompiled = False,
    visibility = [
        "//compiler:__subpackages__",
        "//kernels:__subpackages__",
        "//optimizer:__subpackages__",
        "//python/native:__pkg__",
    ],
    deps = [],
)
