load("//tools/build_defs:cc.bzl", "hoist_room")
load("//tools/build_defs:proto.bzl", "embedded_op_list")

exports_files(["tensorflow_ops.txtpb"])

embedded_op_list(
    name = "tensorflow_ops",
    src = "tensorflow_ops.txtpb",
    out = "tensorflow_ops.inc",
)

# What is known of each of TensorFlow's ops.
hoist_room(
    name = "ops",
    generated_hdrs = ["tensorflow_ops.inc"],
    visibility = [
        "//compiler:__subpackages__",
        "//converters:__subpackages__",
        "//graph:__subpackages__",
        "//optimizer:__subpackages__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/ir",
        "//proto",
    ],
)
