"""Rules that run the installed protoc."""

load(":precompiled.bzl", "PRECOMPILED_COPTS", "PRECOMPILED_DEPS")

_PROTOC = Label("@hoist_libraries//:protoc")

# The files are known as hoist/proto/*.proto, so that they never collide with
# TensorFlow's in a program that links both.
_COMMAND = "$(location %s) --proto_path=hoist/proto=$$(dirname $(location %s))"

def hoist_proto_library(name, srcs, **kwargs):
    """A cc_library of the messages in `srcs`.

    Args:
      name: The library.
      srcs: The .proto files.
      **kwargs: Passed to cc_library.
    """
    stems = ["hoist/proto/" + src.removesuffix(".proto") for src in srcs]
    sources = [stem + ".pb.cc" for stem in stems]
    headers = [stem + ".pb.h" for stem in stems]
    native.genrule(
        name = name + "_sources",
        srcs = srcs,
        outs = sources + headers,
        cmd = _COMMAND % (_PROTOC, srcs[0]) + " --cpp_out=$(RULEDIR) " +
              " ".join([stem + ".proto" for stem in stems]),
        tools = [_PROTOC],
    )
    native.cc_library(
        name = name + "_headers",
        hdrs = headers,
        includes = ["."],
        visibility = [Label("//tools/build_defs:__pkg__")],
        deps = [Label("@hoist_libraries//:protobuf")],
    )
    native.cc_library(
        name = name,
        srcs = sources,
        hdrs = headers,
        copts = PRECOMPILED_COPTS,
        implementation_deps = PRECOMPILED_DEPS,
        deps = [name + "_headers"],
        **kwargs
    )

def proto_descriptors(name, srcs, out, **kwargs):
    """Writes the FileDescriptorSet of `srcs` and what they import."""
    native.genrule(
        name = name,
        srcs = srcs,
        outs = [out],
        cmd = _COMMAND % (_PROTOC, srcs[0]) + " --include_imports --descriptor_set_out=$@ " +
              " ".join(["hoist/proto/" + src for src in srcs]),
        tools = [_PROTOC],
        **kwargs
    )

def embedded_op_list(name, src, out):
    """Encodes a text OpList, and writes the bytes as a C++ string literal."""
    schema = Label("//proto:op_def.proto")
    native.genrule(
        name = name,
        srcs = [src, schema, Label("//proto:schema")],
        outs = [out],
        cmd = "set -o pipefail; " + _COMMAND % (_PROTOC, schema) +
              " --encode=hoist.proto.OpList hoist/proto/op_def.proto <$(location %s)" % src +
              r""" | od -An -v -tx1 | sed 's/ /\\x/g; s/.*/"&"/' >$@""",
        tools = [_PROTOC],
    )
