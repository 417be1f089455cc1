#!/usr/bin/env bats
# Seeded property tests, which are programs of their own in unit/.
# bats file_tags=threads
load helpers

units=$(dirname "$ADDRSWEEP")/tests/unit

@test "sorting, range maps, tables, caches, numbers, the cursor and CPU quotas" {
    "$units/base"
}

@test "mappings through mmap, fork and exec agree with an array for each process" {
    "$units/processes"
}

# relayed KIND: prints the share of such a stream that scouts inflated, in percent.
relayed() {
    python3 "$tests/tools/streams.py" "$1" stream plain &&
        "$units/relay" "$([[ $1 == zstd-* ]] && echo zstd || echo zlib)" stream plain
}

@test "a stream that threads share agrees with plain inflation, sound or damaged" {
    needs time
    for kind in ordinary short-blocks shards flushes streams zstd-frames; do
        share=$(relayed $kind)
        echo "$kind: $share%"
        ((share >= 20))
    done
}

@test "a stream that cannot be entered in the middle is left to one thread" {
    for kind in persistent fixed-codes decoys zstd-frame; do
        share=$(relayed $kind)
        same "$kind $share" "$kind 0"
    done
}

@test "each pattern for logs is the one for its example, in any order" {
    ASAN_OPTIONS=detect_leaks=0 "$units/rows"
}

@test "skimming a line program agrees with stepping through it" {
    "$units/skim"
}

@test "the sweep and the line lookup agree with a plain reference built on libdw" {
    needs "clang and LLVM"
    seed=0
    for build in "gcc -O2" "gcc -O1 -gdwarf-4" "gcc -O2 -gz" "gcc -O2 -flto -shared -fPIC" "clang-14 -O2" "clang-14 -O1 -gdwarf-4 -ffunction-sections"; do
        read -ra command <<<"$build"
        for _ in 1 2; do
            "$units/engine" "$(generated 2 "${command[@]}")" $((++seed))
        done
    done
}
