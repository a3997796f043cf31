#!/usr/bin/env bash
# Builds the archive, unpacks it elsewhere, and uses it through CMake, through
# pkg-config and together with TensorFlow's C++ library.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$("$root/tools/environment" build)
test=$("$root/tools/environment" test)
PATH=$("$root/tools/environment" packaging)/bin:$build/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# By its released path.
"$root/tools/archive/build" hoist.tar.gz
tar -xzf hoist.tar.gz
mv hoist moved

env -i moved/bin/optimize_graph --input="$root/examples/branches.pbtxt" --output=out.pb --strict
if ldd moved/bin/* moved/lib/libhoist{.so.0,_tf_kernels.so} | grep -F -e "$build" -e "not found"; then
  echo "The archive needs the build environment." >&2
  exit 1
fi

read -ra flags < <(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs hoist)
g++ -std=c++20 "$root/tests/released/interface.cc" "${flags[@]}" -o interface
./interface

cmake -S "$root/tests/linking/cmake" -B project -G Ninja -DCMAKE_CXX_COMPILER=g++ \
  -DCMAKE_PREFIX_PATH="$PWD/moved" -DTENSORFLOW="$test"
cmake --build project
project/custom_converter
project/with_tensorflow "$root/examples/normalize.pbtxt" moved/lib/libhoist_tf_kernels.so
