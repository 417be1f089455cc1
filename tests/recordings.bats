#!/usr/bin/env bats
# --perf on perf.data itself.
load helpers
load perf
# shellcheck disable=SC2034
file_needs=perf

fold() {
    addrsweep --perf --format=folded "$@"
}

@test "a recording gives what its text does, however it was made and named" {
    system_path=$PATH
    versions=$(perf_versions)
    for folder in $versions; do
        PATH=$folder:$system_path
        for options in -g --call-graph=dwarf --per-thread "-g -z" "-g -B" "-g --buildid-mmap" "-g --threads"; do
            rm -rf perf.data
            read -ra words <<<"$options"
            record busy-lld "${words[@]}"
            run --separate-stderr -0 fold --input=perf.data
            same "$(without_system_hints <<<"$stderr")" ""
            [[ $(hottest <<<"$output") == app\;*"app::hot;app::spin" ]]
            same "$(grep app::hot <<<"$output")" "$(perf script --no-inline | fold | grep app::hot)"
            same "$(total <<<"$output")" "$(perf script -F period -G | total)"
        done
    done
    rm -r perf.data
    record busy -g
    # shellcheck disable=SC2016
    name='-a b; $(touch x)'
    cp perf.data "./$name"
    same "$(fold --input="$name")" "$(fold <perf.data)"
    same "$(fold --input=perf.data --input=perf.data | total)" $((2 * $(fold <perf.data | total)))
    addrsweep --perf --input=perf.data >text
    lacks "$(<text)" PERF_RECORD
    same "$(fold <text)" "$(fold <perf.data)"
}

@test "its build IDs refuse a rebuilt binary, and find the right one under any name" {
    record busy -g
    rm -r app "$PERF_BUILDID_DIR" && cp "$(case_file busy-lld)" app
    run --separate-stderr -0 fold --input=perf.data
    lacks "$output" "app::"
    has "$stderr" "not $(build_id_of "$cases/busy")"
    mkdir builds && cp "$cases/busy" builds/one && cp "$cases/busy-lld" builds/app
    [[ $(fold --input=perf.data --symbols=builds | hottest) == *";$stack" ]]
}

@test "perf unwinds a stripped program from another machine with the files that we are given" {
    mkdir builds temporary
    objcopy --only-keep-debug "$(case_file busy)" builds/debug
    objcopy -S "$cases/busy" app
    perf record -q -N -e cpu-clock:u -F 2000 --call-graph dwarf -o perf.data ./app
    mv app builds/stripped
    system_path=$PATH
    versions=$(perf_versions)
    for folder in $versions; do
        PATH=$folder:$system_path
        lacks "$(fold --input=perf.data)" ";main"
        [[ $(TMPDIR=$PWD/temporary fold --input=perf.data --symbols=builds | hottest) == *"libc_start"*";$stack" ]]
    done
    eventually rmdir temporary
    has "$(fold --input=perf.data --symbols=builds/debug 2>&1)" "/app: stacks end there"
    lacks "$(fold --input=perf.data --symbols=builds 2>&1)" "stacks end there"
    addrsweep --make-index --output=index/ "$cases/busy"
    has "$(fold --input=perf.data --symbols=index 2>&1)" "/app: stacks end there"

    objcopy -R .note.gnu.build-id "$cases/busy" app
    perf record -q -N -e cpu-clock:u -F 2000 --call-graph dwarf -o perf.data ./app
    lacks "$(fold --input=perf.data 2>&1)" "stacks end there"
    mv app builds/
    has "$(fold --input=perf.data --symbols=builds 2>&1)" "/app: stacks end there, since it has no build ID"
}

@test "two builds at one path are told apart by --buildid-mmap, and else that is advised" {
    script="cp $(case_file busy) app && ./app && cp $(case_file tangle) new && mv new app && ./app"
    perf record -q -e cpu-clock:u -g -o perf.data sh -c "$script"
    has "$(fold --input=perf.data 2>&1)" "use perf record --buildid-mmap"
    perf record -q -e cpu-clock:u -g --buildid-mmap -o perf.data sh -c "rm app && $script"
    run --separate-stderr -0 fold --input=perf.data -e "$cases/busy"
    has "$output" ";app::hot;app::spin "
    has "$output" ";descend;stir<unsigned int> "
    lacks "$stderr" "--buildid-mmap"
}

@test "a vmlinux that perf names by its path is held to the build ID too" {
    cp "$(case_file kernel)" vmlinux
    address=$(address_with vmlinux leaf mid top one)
    sample "$(printf '%x one+%#x' "$address" $((address - $(address_of vmlinux one)))) ($PWD/vmlinux)" >text
    echo PERFILE2 >perf.data
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ncase "$*" in *buildid-list*) echo "$ID $PWD/vmlinux" ;; *script*) cat text ;; esac\n' >bin/perf
    chmod +x bin/perf
    same "$(ID=$(build_id_of vmlinux) fold --input=perf.data)" "app;one;top;mid;leaf 5"
    same "$(ID=$(build_id_of "$(case_file busy)") fold --input=perf.data)" "app;one 5"
}

@test "perf's failure is ours, with its message, and costs no other input" {
    record busy -g
    head -c 60 perf.data >cut.data
    run --separate-stderr -1 addrsweep --perf --format=flamegraph --input=cut.data
    same "$output" ""
    has "$stderr" "addrsweep: perf: $(perf script -i cut.data 2>&1 | grep -m1 .)"
    has "$stderr" "cut.data: perf failed with status"
    run --separate-stderr -1 fold --input=cut.data --input=perf.data
    same "$output" "$(fold --input=perf.data)"

    run -1 env PATH="$PWD/bin" addrsweep --perf --input=perf.data
    has "$output" "it takes perf to read one: No such file"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$3" = script ] || exit 0\nprintf "\\033[2Jdying\\n" >&2\nkill -SEGV $$\n' >bin/perf
    chmod +x bin/perf
    run -1 env --ignore-signal=CHLD addrsweep --perf --input=perf.data
    same "$output" $'addrsweep: perf: \\x1b[2Jdying\naddrsweep: perf.data: perf was killed by SIGSEGV'
    run -1 addrsweep --perf < <(cat perf.data)
    has "$output" "is a recording"
}

@test "the sums of each report are perf report's, and so are the hot lines" {
    record tangle --call-graph fp
    report() { perf report --stdio -q --no-inline -g none -t $'\t' --dsos app "$@" 2>/dev/null </dev/null | grep . | sed 's/ *\t */\t/g; s/^ *//; s/ *$//'; }
    whole=$(perf report --stdio 2>/dev/null </dev/null | sed -n 's/^# Event count (approx.): //p')
    own=$(report --no-children -F period,sym | awk -F'\t' '$2 == "[.] descend" { print $1 }')
    ((own > 0))

    fold --input=perf.data >folded
    same "$(total <folded)" "$whole"
    same "$(grep -E ';descend(;stir<[^;]*)? [0-9]+$' folded | total)" "$own"
    addrsweep --perf --format=top --input=perf.data >table
    same "$(awk 'NR > 3 { sum += $2 } END { printf "%.0f", sum }' table)" "$whole"
    same "$(awk '$6 ~ /^(descend|stir<.*)$/ { sum += $2 } END { printf "%.0f", sum }' table)" "$own"
    same "$(awk '$6 == "descend" { print $3 }' table)" "$(report --children -s sym | awk -F'\t' '$3 == "[.] descend" { print $1 }')"
    same "$(addrsweep --perf --format=json --input=perf.data | jq -s 'map(.weight) | add')" "$whole"
    addrsweep --perf --format=pprof --input=perf.data >profile
    has "$(go tool pprof -top -unit=ns profile)" "of ${whole}ns total"
    addrsweep --perf --format=flamegraph --input=perf.data >graph.svg
    has "$(<graph.svg)" "\"nodes\":[0,0,$whole,"

    # GNU addr2line can name the wrong file in DWARF 5, so the lines are those of another.
    mkdir llvm && ln -s "$(type -P llvm-addr2line-22)" llvm/addr2line
    PATH=$PWD/llvm:$PATH report --no-children -F period,srcline | awk -F'\t' '$2 ~ /^tangle.cc:[1-9]/ { print $2, $1 }' | sort >theirs
    addrsweep --perf --format=top --source-lines -s --input=perf.data | awk '$2 && $5 ~ /^tangle.cc:[1-9]/ { print $5, $2 }' | sort | diff theirs -
    has "$(<theirs)" "tangle.cc:$(line_of tangle.cc @stir) "
}
