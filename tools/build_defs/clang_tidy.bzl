"""Runs clang-tidy on each C++ source as an action, so that Bazel caches the result."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _flags(ctx, context):
    # Clang takes GCC's libraries, but has intrinsics of its own.
    folders = find_cpp_toolchain(ctx).built_in_include_directories
    return (
        ["-std=c++20", "-DNDEBUG", "-nostdlibinc"] +
        [flag for flag in getattr(ctx.rule.attr, "copts", []) if flag.startswith("-march")] +
        ["-D" + define for define in context.defines.to_list()] +
        ["-I" + folder for folder in context.includes.to_list()] +
        ["-iquote" + folder for folder in context.quote_includes.to_list()] +
        ["-isystem" + folder for folder in context.system_includes.to_list()] +
        ["-isystem" + folder for folder in folders if "c++" in folder] +
        ["-idirafter" + folder for folder in folders if "sysroot" in folder]
    )

def _clang_tidy(target, ctx):
    if CcInfo not in target:
        return []
    context = cc_common.merge_compilation_contexts(compilation_contexts = [
        library[CcInfo].compilation_context
        for library in [target] + getattr(ctx.rule.attr, "implementation_deps", [])
    ])
    stamps = []
    for source in getattr(ctx.rule.files, "srcs", []):
        if source.extension != "cc" or source.basename.endswith(".pb.cc"):
            continue
        stamps.append(ctx.actions.declare_file("%s.%s.tidy" % (ctx.label.name, source.path)))
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._config, ctx.file._source_lines], transitive = [context.headers]),
            outputs = [stamps[-1]],
            tools = [ctx.file._clang_tidy],
            arguments = [ctx.file._clang_tidy.path, "--quiet", source.path, "--"] + _flags(ctx, context),
            command = '"$@" >{0} 2>&1 || (awk -f {1} {2} {0}; false)'.format(stamps[-1].path, ctx.file._source_lines.path, source.path),
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.path,
        )
    return [OutputGroupInfo(clang_tidy = stamps)]

clang_tidy = aspect(
    _clang_tidy,
    attrs = {
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_clang_tidy": attr.label(default = "@test_environment//:clang-tidy", allow_single_file = True),
        "_source_lines": attr.label(default = "//tools/build_defs:source_lines.awk", allow_single_file = True),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
    },
    toolchains = use_cpp_toolchain(),
)
