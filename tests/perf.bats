#!/usr/bin/env bats
# --perf, on text from real perf.
load helpers
load perf

@test "inline frames for PIE, non-PIE and lld files, with frame pointers and with DWARF unwinding" {
    needs perf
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
    needs perf
    record busy -g
    run -0 addrsweep --perf --format=folded --source-lines -s < <(perf script --no-inline)
    at() { echo "busy.cc:$(line_of busy.cc "@$1")"; }
    has "$output" ";main $(at main);app::relay $(at relay);app::hot $(at hot);app::spin busy.cc:"
    has "$(perf script --no-inline | addrsweep --perf --source-lines)" $'(inlined)\n'"  $cases/src/$(at relay)"$'\n'
}

@test "folded stacks are weighted by period, and flamegraph.pl reads them" {
    needs perf
    record busy -g
    perf script --no-inline -F comm,tid,time,period,event,ip,sym,symoff,dso >text
    addrsweep --perf --format=folded <text >folded
    same "$(awk '{ sum += $NF } END { print sum }' folded)" "$(perf script -F period -G | awk '{ sum += $1 } END { print sum }')"
    has "$(perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl folded)" "app::spin"
}

@test "a recording without call chains" {
    needs perf
    record busy
    perf script >text
    same "$(addrsweep --perf --format=folded <text | hottest)" "app;app::hot;app::spin"
    addrsweep --perf <text >out
    grep -v ' (inlined)$' out | cmp - text
    addrsweep --perf <out | cmp - out
}

@test "other selections of fields" {
    needs "clang and LLVM"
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
    needs perf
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
    needs perf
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
    needs perf
    record busy
    perf script -F ip,dso >text
    run --separate-stderr -0 addrsweep --perf <text
    same "$output|$(grep -c "$app" <<<"$stderr")" "$(<text)|1"
    has "$stderr" "--show-mmap-events"
}

@test "a binary that has been rebuilt comes from perf's cache, or is left alone" {
    needs perf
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
    needs perf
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
}

@test "kernel frames, moved at boot, and modules" {
    cp "$(case_file kernel-percpu)" vmlinux-test && cp "$(case_file rel-sections.o)" my-mod.ko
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

@test "samples that span batches" {
    needs perf
    record busy -g
    perf script --no-inline >text
    for _ in {1..1500}; do cat text; done >long
    (($(stat -c %s long) > 20000000))
    same "$(addrsweep --perf --format=folded <long)" "$(addrsweep --perf --format=folded <text | awk '{ $NF = sprintf("%.0f", $NF * 1500); print }')"
    same "$(addrsweep --perf <long | wc -c)" $((1500 * $(addrsweep --perf <text | wc -c)))
}

@test "every field that perf script offers leaves the stacks as they are" {
    needs perf
    cp "$(case_file tangle)" 'a: b'
    # For srcline, perf 6.1 writes to an addr2line that may have ended already, and dies of that.
    trap '' PIPE
    system_path=$PATH
    versions=$(perf_versions)
    for folder in $versions; do
        PATH=$folder:$system_path
        for chains in -g --no-call-graph; do
            perf record -q -e page-faults:u -c 3 -k mono -d -W -Iax --user-regs=sp --sample-cpu --phys-data --all-cgroups \
                --data-page-size --code-page-size ${chains#--no-*-graph} -o perf.data './a: b' 1
            perf script --no-inline | addrsweep --perf --format=folded >wanted 2>messages
            lacks "$(<messages)" "no longer matches"
            has "$(<wanted)" "a:_b;"
            added=$(perf script --no-inline | addrsweep --perf 2>/dev/null | grep -c ' (inlined)$')
            accepted=()
            for field in $(perf script -F help 2>&1 | sed -n 's/.*Fields: //p' | tr , ' '); do
                # It refuses those that this machine cannot record.
                perf script --no-inline -F "+$field" >text 2>/dev/null || continue
                accepted+=("+$field")
                echo "$folder $chains +$field"
                addrsweep --perf --format=folded <text 2>/dev/null | diff wanted -
                same "$(addrsweep --perf <text 2>/dev/null | grep -c ' (inlined)$')" "$added"
            done
            ((${#accepted[@]} > 30))
            all=$(IFS=, && echo "${accepted[*]}")
            for fields in "$all" "${all/+time,/},-time" "${all/+event,/},-event" -time -time,-event -time,-event,-tid,-cpu,+addr; do
                echo "$folder $chains $fields"
                perf script --no-inline -F "$fields" | addrsweep --perf --format=folded 2>/dev/null | diff wanted -
            done
        done
    done
}

@test "the address of data is no frame, wherever the batch ends" {
    file=$(case_file gcc-dwarf5)
    address=$(address_with "$file" leaf mid top one)
    frame="$(printf '%16x one+%#x' $((0x55d5de150000 + address)) $((address - $(address_of "$file" one)))) ($file)"
    printf '%s\n' "app 7 1.000000: 5 faults: $frame" $'\t              10 f ([vdso])' "" >text
    for format in eu folded; do
        { sed 1q text && sleep 0.2 && sed 1d text; } | addrsweep --perf --format=$format >$format
    done
    cmp eu text
    same "$(<folded)" "app;f 5"
    # Without a chain after it, it is a frame whose blanks have been squeezed.
    same "$(sed 1q text | addrsweep --perf --format=folded)" "app;one;top;mid;leaf 5"
}

@test "a stale word that points at data is not held against the binary" {
    file=$(case_file busy)
    frame() { printf '%16x %s+%#x (%s)' "$(address_of "$file" "$1" "$2")" "$1" "$2" "$file"; }
    same "$(sample "$(frame main 1)" "$(frame sink 1)" | addrsweep --perf --format=folded 2>&1)" "app;sink;main 5"
}

@test "branch stacks, instructions and metrics are no frames" {
    {
        echo "             app 7 1.000000:          5 cycles:                10 f+0x1 (/tmp/perf-7.map) 0x1(/a)/0x2(/a)/P/-/-/0  0x3(/a)/0x4(/a)/P/-/-/0"
        printf '\t%s\n' "f+0:" $'0000000000401000\tinsn: 90'
        echo "             app 7 1.000000:  metric:    0.50  insn per cycle"
    } >text
    run --separate-stderr -0 addrsweep --perf --format=json <text
    same "$(jq -c '[.weight, .addresses[].module]' <<<"$output")|$stderr" '[5,"/tmp/perf-7.map"]|'
}

@test "a command with colons keeps its weight, whatever fields follow it" {
    for command in 'a:' 'a: b' 'kworker/0:1H' '1.5: x' 'a: b: c:'; do
        for rest in '  7        500 cycles: ' '       500 cs: ' '       500 ' '  7 [001] 2.000000:        500 sched:sched_switch: a: b'; do
            same "$(printf '%s\n' "$command $rest" $'\t              10 f ([vdso])' | addrsweep --perf --format=folded 2>&1)" "${command// /_};f 500"
        done
    done
}

@test "names that perf left mangled are demangled, with or without their files" {
    needs perf
    sample "10 _RNvCs1234_7mycrate4work+0x1 (/gone)" "20 _ZN4core3fmt5write17h0123456789abcdefE.llvm.123+0x2 (/gone)" \
        "30 _ZN3app4stepEi.llvm.45+0x3 (/gone)" "40 _RNvCs1234_7mycrate4rest.llvm.6+0x4 (/gone)" "50 _Znwm@plt+0x5 (/gone)" >text
    same "$(addrsweep --perf --format=folded <text 2>/dev/null)" "app;operator new@plt;mycrate::rest;app::step;core::fmt::write;mycrate::work 5"
    has "$(addrsweep --perf <text 2>/dev/null)" $'\t30 app::step+0x3 (/gone)\n'
    record busy -g
    perf script --no-inline --no-demangle | addrsweep --perf >ours
    lacks "$(<ours)" " _ZN3app"
    has "$(<ours)" " app::hot+0x"
}

@test "the names of JIT code stay whole" {
    same "$(sample "10 JS:*f (native)+0x1 (/tmp/perf-7.map)" "20 int A::<init>(List<B>) (/tmp/jitted-7-1.so)" "30 g(int) const+0x1 ([vdso])" |
        addrsweep --perf --format=folded --short-names 2>/dev/null)" "app;g;int A::<init>(List<B>);JS:*f (native) 5"
}
