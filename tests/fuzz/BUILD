load("//tools/build_defs:cc.bzl", "hoist_fuzzer", "hoist_test")

hoist_fuzzer(
    name = "optimize_fuzzer",
    srcs = [
        "mutate_field.cc",
        "mutate_node.cc",
        "optimize_fuzzer.cc",
    ],
    hdrs = ["mutator.h"],
    deps = ["//optimizer"],
)

hoist_fuzzer(
    name = "readers_fuzzer",
    srcs = ["readers_fuzzer.cc"],
    deps = [
        "//optimizer",
        "//tools/cli/verify",
    ],
)

hoist_fuzzer(
    name = "programs_fuzzer",
    srcs = ["programs_fuzzer.cc"],
    deps = ["//kernels/rows"],
)

hoist_test(
    name = "findings_test",
    srcs = ["findings_test.cc"],
    deps = [
        "//optimizer",
        "//tests/support/text",
    ],
)
