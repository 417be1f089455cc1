#!/usr/bin/env bats
# Seeded property tests, which are programs of their own in unit/.
# bats file_tags=threads
load helpers

units=$(dirname "$ADDRSWEEP")/tests/unit

@test "sorting, range maps, tables, caches, numbers and the cursor" {
    "$units/base"
}

@test "mappings through mmap, fork and exec agree with an array for each process" {
    "$units/processes"
}

@test "skimming a line program agrees with stepping through it" {
    "$units/skim"
}

@test "the sweep and the line lookup agree with a plain reference built on libdw" {
    seed=0
    for build in "gcc -O2" "gcc -O1 -gdwarf-4" "gcc -O2 -gz" "gcc -O2 -flto -shared -fPIC" "clang-14 -O2" "clang-14 -O1 -gdwarf-4 -ffunction-sections"; do
        read -ra command <<<"$build"
        for _ in 1 2; do
            "$units/engine" "$(generated 2 "${command[@]}")" $((++seed))
        done
    done
}
