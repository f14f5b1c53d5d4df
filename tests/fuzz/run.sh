#!/bin/bash
# Fuzzes under the address and undefined-behaviour sanitizers, with clang's libFuzzer:
#     tests/fuzz/run.sh [SECONDS [TARGET]...]
# The inputs that it keeps, and any that fails, go to build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(reader graphml gexf gml pajek matrix manifest codec)

[[ -f build-fuzz/build.ninja ]] ||
    CC=clang meson setup build-fuzz -Db_sanitize=address,undefined -Db_lundef=false \
        -Doptimization=1 -Dmpi=disabled -Dman=disabled \
        -Dc_args='-gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
for target in "${targets[@]}"; do
    ninja -C build-fuzz "tests/fuzz/fuzz-$target"
    corpus=build-fuzz/corpus-$target
    mkdir -p "$corpus"
    python3 tests/fuzz/seeds.py "$target" "$corpus"
    "build-fuzz/tests/fuzz/fuzz-$target" -max_total_time="$seconds" -max_len=2048 -timeout=20 \
        -entropic_scale_per_exec_time=1 -artifact_prefix="build-fuzz/$target-" "$corpus"
done
