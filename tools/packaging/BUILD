cc_shared_library(
    name = "hoist",
    shared_lib_name = "libhoist.so.0",
    user_link_flags = [
        "-Wl,-soname,libhoist.so.0",
        "-Wl,--no-undefined",
        # The program may have an older libstdc++ than the compiler's.
        "-l:libstdc++.a",
        "-Wl,--exclude-libs,libstdc++.a",
    ],
    # Only direct dependencies are linked whole, and the public headers reach into each.
    deps = [
        "//graph/ir",
        "//graph/rewrite",
        "//kernels:internal",
        "//optimizer",
        "//optimizer/formats",
        "//optimizer/reporting",
        "//proto",
        "//vectorization/conversion",
        "//vectorization/reasons",
    ],
)
