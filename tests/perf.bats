#!/usr/bin/env bats
# --perf, on text from real perf. Set PERF to try another version of it.
load helpers

perf() {
    command "${PERF:-perf}" --buildid-dir "$PERF_BUILDID_DIR" "$@"
}

# record CASE OPTION...: profiles a copy of the case, called $app.
record() {
    cp "$(case_file "$1")" "${app:=$PWD/app}"
    perf record -q -e cpu-clock:u -F 2000 -o perf.data "${@:2}" -- "$app"
}

hottest() {
    awk '$NF + 0 > most { most = $NF + 0; line = $0 } END { sub(/ [0-9]+$/, "", line); print line }'
}

stack="main;app::relay;app::hot;app::spin"

@test "inline frames for PIE, non-PIE and lld files, with frame pointers and with DWARF unwinding" {
    for name in busy busy-nopie busy-lld; do
        for mode in fp dwarf; do
            record $name --call-graph $mode
            perf script --no-inline >text
            run --separate-stderr -0 addrsweep --perf --format=folded <text
            same "$(without_system_hints <<<"$stderr")" ""
            [[ $(hottest <<<"$output") == app\;*";$stack" ]]

            # The text is the same but for the lines added.
            addrsweep --perf <text >out
            grep -v ' (inlined)$' out | cmp - text
            grep -qP '^\t +[0-9a-f]+ app::spin\+0x[0-9a-f]+ \(inlined\)$' out
        done
    done
}

@test "callers get the line of the call, and the leaf its own" {
    record busy -g
    run -0 addrsweep --perf --format=folded --source-lines -s < <(perf script --no-inline)
    at() { echo "busy.cc:$(line_of busy.cc "@$1")"; }
    has "$output" ";main $(at main);app::relay $(at relay);app::hot $(at hot);app::spin busy.cc:"
    has "$(perf script --no-inline | addrsweep --perf --source-lines)" $'(inlined)\n'"  $cases/src/$(at relay)"$'\n'
}

@test "folded stacks are weighted by period, and flamegraph.pl reads them" {
    record busy -g
    perf script --no-inline -F comm,tid,time,period,event,ip,sym,symoff,dso >text
    addrsweep --perf --format=folded <text >folded
    same "$(awk '{ sum += $NF } END { print sum }' folded)" "$(perf script -F period -G | awk '{ sum += $1 } END { print sum }')"
    has "$(perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl folded)" "app::spin"
}

@test "a recording without call chains" {
    record busy
    perf script >text
    same "$(addrsweep --perf --format=folded <text | hottest)" "app;app::hot;app::spin"
    addrsweep --perf <text >out
    grep -v ' (inlined)$' out | cmp - text
    addrsweep --perf <out | cmp - out
}

@test "other selections of fields" {
    record busy-lld -g
    for fields in "-F ip,sym,symoff,dso" "-F comm,pid,tid,ip,sym,dso" "-F comm,period,ip,sym,symoff,dso --header" \
        "-F comm,pid,ip,dso --show-mmap-events --show-task-events" "-F +srcline"; do
        read -ra words <<<"$fields"
        perf script --no-inline "${words[@]}" >text
        run --separate-stderr -0 addrsweep --perf --format=folded <text
        same "$(without_system_hints <<<"$stderr")" ""
        [[ $(hottest <<<"$output") == *";$stack" ]]
    done
}

@test "text that has its inline frames gets none twice" {
    record busy --call-graph dwarf
    for fields in +ip +srcline; do
        perf script --inline -F $fields >text
        grep -q 'app::spin' text
        same "$(addrsweep --perf <text | grep -c app::)" "$(grep -c app:: text)"
    done
    perf script --no-inline | addrsweep --perf >once
    addrsweep --perf <once | cmp - once
    [[ $(addrsweep --perf --format=folded <once | hottest) == *";$stack" ]]
}

@test "names and paths with blanks and brackets, and other line ends" {
    mkdir 'my dir (x)'
    app="$PWD/my dir (x)/a 1 b"
    record busy -g
    perf script --no-inline >text
    addrsweep --perf --format=folded <text >wanted
    [[ $(hottest <wanted) == a_1_b\;*";$stack" ]]
    sed 's/$/\r/' text | addrsweep --perf --format=folded | cmp - wanted
    expand text | addrsweep --perf --format=folded | cmp - wanted
    sed 's/$/\r/' text | addrsweep --perf | cmp - <(addrsweep --perf <text | sed 's/$/\r/')
}

@test "where the text leaves an address open, the frame is left alone with one message" {
    record busy
    perf script -F ip,dso >text
    run --separate-stderr -0 addrsweep --perf <text
    same "$output|$(grep -c "$app" <<<"$stderr")" "$(<text)|1"
    has "$stderr" "--show-mmap-events"
}

@test "a binary that has been rebuilt comes from perf's cache, or is left alone" {
    record busy -g
    perf script --no-inline >text
    rm app && cp "$(case_file busy-lld)" app
    [[ $(addrsweep --perf --format=folded <text | hottest) == *";$stack" ]]

    rm -r "$PERF_BUILDID_DIR"
    run --separate-stderr -0 addrsweep --perf <text
    lacks "$output" "app::spin"
    same "$(without_system_hints <<<"$stderr" | wc -l)" 1
    has "$stderr" "no longer matches the profile"
    mkdir good && cp "$cases/busy" good/app
    has "$(addrsweep --perf -e good/app <text)" "app::spin"
    objcopy --only-keep-debug good/app good/app.debug
    has "$(addrsweep --perf -e good/app.debug <text)" "app::spin"
}

@test "a build ID in the mmap events finds a binary that is gone, and refuses another" {
    record busy -g --buildid-mmap
    perf script --no-inline --show-mmap-events >text
    rm app && cp "$(case_file busy-lld)" app
    rm -rf "$PERF_BUILDID_DIR"
    run --separate-stderr -0 addrsweep --perf <text
    lacks "$output" "app::spin"
    has "$stderr" "refused, since its build ID is"
    has "$(addrsweep --perf -e "$cases/busy" <text)" "app::spin"
}

# The rest is written out, for what this machine's perf and kernel cannot produce.

# sample FRAME...
sample() {
    echo "app 7 1.000000:          5 cycles: "
    printf '\t%s\n' "$@"
    echo
}

@test "run-time addresses and dsoff, as perf 6.4 and later print them" {
    file=$(case_file gcc-dwarf5)
    address=$(address_with "$file" leaf mid top one)
    offset=$(printf %#x $((address - $(address_of "$file" one))))
    ip=$(printf %16x $((0x55d5de150000 + address)))
    for frame in "$ip one+$offset ($file)" "$ip one+$offset ($file+$address)" "$ip one ($file)"; do
        same "$(sample "$frame" | addrsweep --perf --format=folded 2>&1)" "app;one;top;mid;leaf 5"
    done
    same "$(sample "$ip [unknown] ($file+$address)" | addrsweep --perf --format=folded 2>&1)" "app;one;top;mid;leaf 5"
}

@test "inline frames that come after their own, even in the next batch" {
    file=$(case_file gcc-dwarf5)
    address=$(address_with "$file" leaf mid top one)
    frame="$(printf '%16x one+%#x' "$address" $((address - $(address_of "$file" one))))"
    sample "$frame ($file)" "${frame/one/mid} (inlined)" >text
    addrsweep --perf <text | cmp - text
    { sed 2q text && sleep 0.3 && sed 1,2d text; } | addrsweep --perf | cmp - text
    same "$({ sed 2q text && sleep 0.3; } | addrsweep --perf | grep -c inlined)" 3
}

@test "a name that perf spells its own way, once another frame has borne the binary out" {
    file=$(case_file gcc-dwarf5)
    at() { printf %16x $((0x55d5de150000 + $(address_of "$file" "$1" "$2"))); }
    same "$(sample "$(at main 0) main+0x0 ($file)" "$(at one 1) \$u7b\$one+0x1 ($file)" | addrsweep --perf --format=folded 2>&1)" \
        "app;\$u7b\$one;top;main 5"
}

@test "text without frames, or without their files, says what is wanted" {
    run --separate-stderr -0 addrsweep --perf --format=folded < <(sample "10 (anonymous namespace)::hot" | sed s/app/#app/)
    same "$output" "#app;(anonymous namespace)::hot 5"
    has "$stderr" "give perf script the fields"
    record busy
    run -1 addrsweep --perf <perf.data
    has "$output" "is a recording"
}

@test "kernel frames, moved at boot, and modules" {
    cp "$(case_file kernel)" vmlinux-test && cp "$(case_file rel-sections.o)" my-mod.ko
    address=$(address_with vmlinux-test leaf mid top one)
    offset=$(printf %#x $((address - $(address_of vmlinux-test one))))
    ip=$(printf %x $((address + 0x1e00000)))
    same "$(sample "ffffffffc0001230 in_exit+0x0 ([my_mod])" "$(printf %x $((0x$ip + 1))) one+$(printf %#x $((offset + 1))) ([kernel.kallsyms])" |
        addrsweep --perf --format=folded -e vmlinux-test 2>&1)" "app;one;top;mid;leaf;in_exit;leaf 5"

    anchor=$(printf %#x $(($(address_of vmlinux-test main) + 0x1e00000)))
    { echo "swapper 0 0.000000: PERF_RECORD_MMAP -1/0: [$anchor(0x10000) @ $anchor]: x [kernel.kallsyms]main" && sample "$ip ([kernel.kallsyms])"; } >text
    same "$(addrsweep --perf --format=folded -e vmlinux-test <text 2>&1)" "app;one;top;mid;leaf 5"
}

@test "frames with no file pass through, and only a file that could be supplied gets a message" {
    sample "    7f8ce8628007 [unknown] (/tmp/perf-13152.map)" "             c13 [unknown] ([vdso])" "               7 [unknown] (/memfd:jit code (deleted))" \
        "            1271 a;b+0x1 (/app/gone (deleted))" "               0 [unknown] ([unknown])" >text
    addrsweep --perf <text 2>messages | cmp - text
    same "$(<messages)" "addrsweep: /app/gone: deleted while it ran; see -e, --symbols or --sysroot"
    same "$(addrsweep --perf --format=folded <text)" "app;[unknown];a:b;[memfd:jit code (deleted)];[vdso];[perf-13152.map] 5"
}

@test "only the first event is folded" {
    run --separate-stderr -0 addrsweep --perf --format=folded < <(sample "10 f ([vdso])" && sample "10 f ([vdso])" | sed s/cycles/faults/)
    same "$output" "app;f 5"
    has "$stderr" "first event, cycles,"
}

@test "samples that span batches" {
    record busy -g
    perf script --no-inline >text
    for _ in {1..1500}; do cat text; done >long
    (($(stat -c %s long) > 20000000))
    same "$(addrsweep --perf --format=folded <long)" "$(addrsweep --perf --format=folded <text | awk '{ $NF = sprintf("%.0f", $NF * 1500); print }')"
    same "$(addrsweep --perf <long | wc -c)" $((1500 * $(addrsweep --perf <text | wc -c)))
}
