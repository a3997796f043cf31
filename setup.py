"""Has Bazel build the native parts of the package."""

import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
from typing import Any

import setuptools
from setuptools.command.build_ext import build_ext

BINARIES = {
    "//python:hoist/_native.so": "python/hoist/_native.so",
    "//kernels:libhoist_tf_kernels.so": "kernels/libhoist_tf_kernels.so",
    "//tools:optimize_graph": "tools/optimize_graph",
}


class BuildWithBazel(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Any) -> None:
        package = pathlib.Path(self.get_ext_fullpath(extension.name)).resolve().parent
        package.mkdir(parents=True, exist_ok=True)
        # pip builds in folders that it then deletes. The disk cache keeps what is slow.
        with tempfile.TemporaryDirectory() as scratch:
            bazel = ["tools/bazel", "--batch", f"--output_base={scratch}/base"]
            # pip installs nanobind under /tmp, which the sandbox would hide.
            flags = [f"--symlink_prefix={scratch}/", "--noincompatible_sandbox_hermetic_tmp"]
            subprocess.run(
                [*bazel, "build", *flags, *BINARIES],
                env=os.environ | {"HOIST_PYTHON": sys.executable},
                check=True,
            )
            copies = [package / pathlib.Path(path).name for path in BINARIES.values()]
            for path, copy in zip(BINARIES.values(), copies, strict=True):
                shutil.copyfile(f"{scratch}/bin/{path}", copy)
        subprocess.run(["tools/packaging/bundle", package / "lib", *copies], check=True)


setuptools.setup(
    ext_modules=[setuptools.Extension("hoist._native", sources=[])],
    cmdclass={"build_ext": BuildWithBazel},
)
