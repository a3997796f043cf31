load("//tools/build_defs:cc.bzl", "hoist_binary")

hoist_binary(
    name = "hoist/_native.so",
    linkopts = [
        # Python may have loaded an older libstdc++ than the compiler's.
        "-l:libstdc++.a",
        "-Wl,--exclude-libs,ALL",
    ],
    linkshared = True,
    deps = ["//python/native"],
)

genrule(
    name = "kernels",
    srcs = ["//kernels:libhoist_tf_kernels.so"],
    outs = ["hoist/libhoist_tf_kernels.so"],
    cmd = "cp $< $@",
)

filegroup(
    name = "python",
    srcs = glob(["hoist/*.py"]) + [
        "hoist/_native.so",
        "hoist/libhoist_tf_kernels.so",
    ],
    visibility = [
        "//benchmarks:__pkg__",
        "//examples:__pkg__",
        "//tests:__subpackages__",
    ],
)
