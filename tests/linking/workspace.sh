#!/usr/bin/env bash
# Builds and runs programs in a Bazel workspace that gets Hoist from a git repository.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch"/{repository,workspace}

# The files as they are now, committed or not.
(cd "$root" && git ls-files -z | xargs -0 cp --parents -t "$scratch/repository")
cd "$scratch/repository"
git init --quiet
git add .
git -c user.name=test -c user.email= commit --quiet --message=Snapshot

cd "$scratch/workspace"
cp "$root/examples/custom_converter.cc" "$root/tests/linking/unary_chain.cc" "$root/tests/released/interface.cc" .
# The lines that the manual gives.
sed -n '/^```starlark$/,/^```$/{/^```/!p}' "$root/docs/library.md" |
  sed "s|HOIST_REMOTE|file://$scratch/repository|; s|HOIST_COMMIT|$(git -C ../repository rev-parse HEAD)|" >WORKSPACE
# With a network, Bazel downloads these itself.
for name in bazel_skylib rules_cc rules_python; do
  echo "local_repository(name = '$name', path = '$root/third_party/stubs/$name')" >>WORKSPACE
done
cat >BUILD <<'END'
cc_test(name = "custom_converter", srcs = ["custom_converter.cc"], deps = ["@hoist//optimizer"])
cc_test(name = "unary_chain", srcs = ["unary_chain.cc"], deps = ["@hoist//kernels"])
cc_test(
    name = "interface",
    srcs = ["interface.cc"],
    # With `deps`, these are the released labels.
    data = ["@hoist//kernels:libhoist_tf_kernels.so", "@hoist//tools:optimize_graph"],
    local_defines = ["WITH_BAZEL"],
    deps = ["@hoist//kernels", "@hoist//optimizer", "@hoist//proto"],
)
END

"$root/tools/bazel" --batch --output_base="$scratch/base" test //:all \
  --noenable_bzlmod --cxxopt=-std=c++20 --test_output=errors --noshow_progress \
  --incompatible_strict_action_env --disk_cache="$HOME/.cache/hoist/disk"
