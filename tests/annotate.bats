#!/usr/bin/env bats
# --annotate, on logs from real programs, and on written ones for producers that cannot run here.
load helpers
load crash

@test "glibc backtraces: callers are return addresses, but not the frame that a signal interrupted" {
    needs "clang and LLVM"
    for name in crash crash-{nopie,rdynamic,lld}; do
        prepare "$name"
        "$file" backtrace 2>log
        same "$(added <log)" "$(at dump backtrace) $faulting $calling"
        addrsweep --annotate <log | grep -v '^        ' | cmp - log
    done
}

@test "behind any prefix, with any line ends, and with blanks in the path" {
    prepare
    mkdir 'café dir' && cp "$file" 'café dir/my app'
    './café dir/my app' backtrace 2>log
    wanted="$(at dump backtrace) $faulting $calling"
    for edit in 's|^|Jan  2 14:13:39 host app[17]: see /tmp: |' 's/$/\r/' 's/\[0x/ [0x/' 's/.*/{"msg": "&"},/' 's/0x\w*/\U&/g' '1s/^/\xef\xbb\xbf/' \
        's/^/[ERROR]/' 's/^/app:/' 's/^/\x1b[31m/' 's/^/[bt] (1) /' 's/^/#1 /'; do
        sed "$edit" log >edited
        same "$(added <edited)" "$wanted"
        addrsweep --annotate <edited | grep -v '^        ' | cmp - edited
    done
    same "$(tr '\n' '\r' <log | addrsweep --annotate | tr '\r' '\n')" "$(addrsweep --annotate <log)"
}

@test "the sanitizers of gcc and clang" {
    needs "clang and LLVM"
    for name in crash-asan-{gcc,clang}; do
        prepare "$name"
        ASAN_OPTIONS=symbolize=0 "$file" overflow 2>log || true
        has "$(added <log)" "$faulting $calling"
    done
}

@test "a module with another build ID is refused; -e and --sysroot give the right one" {
    needs "clang and LLVM"
    prepare crash-asan-clang
    cp "$file" app
    ASAN_OPTIONS=symbolize=0 ./app overflow 2>log || true
    mkdir -p "root$PWD" && mv app "root$PWD/" && cp "$(case_file crash)" app
    run --separate-stderr -0 addrsweep --annotate <log
    lacks "$output" crash.c
    same "$stderr" "addrsweep: $PWD/app: refused, since its build ID is $(build_id_of app), not $id; see -e, --symbols, --sysroot or DEBUGINFOD_URLS"
    has "$(added -e "$file" <log)" "$faulting $calling"
    has "$(added --sysroot=root <log)" "$faulting $calling"
}

@test "a path in a log is opened only if it is a regular file" {
    mkfifo fifo
    run --separate-stderr -0 timeout 10 addrsweep --annotate <<<"#0 0x10 ($PWD/fifo+0x10)"$'\n#1 0x10 (/dev/zero+0x10)'
    same "$stderr" "addrsweep: $PWD/fifo: not a regular file"$'\n'"addrsweep: /dev/zero: not a regular file"
}

@test "eu-stack" {
    needs gdb
    prepare
    gdb -q -batch -ex run -ex "gcore core" "$file" >/dev/null 2>&1
    same "$(eu-stack -a -m -b --core core | added -e "$file")" "$faulting $calling"
    same "$(eu-stack --core core | added --core core)" "$faulting $calling"
    same "$(eu-stack -a -m -b --core core | added --core core)" "$faulting $calling"
}

@test "the kernel's segfault line, old and new" {
    prepare
    head="[ 37.6] crash[20910]: segfault at 0 ip $(printf %016x $((base + fault))) sp 00007ffdf75e9d08 error 6 in crash"
    mapping=$(printf %x $((base + 0x1000)))+1000
    same "$(added -e "$file" <<<"${head}[${fault#0x},$mapping] likely on CPU 0 (core 0, socket 0)")" "$faulting"
    same "$(added -e "$file" <<<"${head}[$mapping]")" "$faulting"
    same "$(added -e "$file" <<<"traps: crash[7] general protection fault ip:$(printf %x $((base + fault))) sp:7ffd error:0 in crash[$mapping]")" "$faulting"
}

@test "systemd-coredump, on many lines or joined into one" {
    prepare crash-nopie
    mkdir -p "store/.build-id/${id:0:2}" && cp "$file" "store/.build-id/${id:0:2}/${id:2}.debug"
    cat >log <<EOF
Module gone from deb gone-1.0.amd64 with build-id $id
Stack trace of thread 7:
#0  $(printf 0x%016x "$fault") writer (gone + $(hex "fault - 0x400000"))
#1  $(printf 0x%016x "$after") n/a (gone + $(hex "after - 0x400000"))
EOF
    same "$(added --debuginfo-path=store <log)" "$faulting $calling"
    has "$(sed -z 's/\n/#012/g' log | addrsweep --annotate --debuginfo-path=store)" "crash.c:$(line_of crash.c @writer)"
}

@test "Android tombstones" {
    prepare
    mkdir -p root/system/bin && cp "$file" root/system/bin/app
    same "$(added --sysroot=root <<EOF
01-02 14:13:39.000  7  7 F DEBUG   :       #00 pc $(printf %016x "$fault")  /system/bin/app (writer+10) (BuildId: $id)
      #01 pc $(printf %016x "$before")  /system/bin/app
EOF
    )" "$faulting $calling"
}

@test "seastar" {
    prepare
    same "$(printf '%s\n' Backtrace: "  $fault" "  $file+$before" | added -e "$file")" "$faulting $calling"
    same "$(added -e "$file" <<<"Reactor stalled for 66 ms. Backtrace: $fault $file+$before (BuildId: $id)")" "$faulting $calling"
    same "$(printf 'db[7]: %s\n' Backtrace: "  $fault" finished "the mask is $before" | added -e "$file")" "$faulting"
    run -0 addrsweep --annotate -e "$file" <<<"Backtrace: $fault (BuildId: 0123456789abcdef)"
    has "$output" "refused, since its build ID"
}

# bats test_tags=threads
@test "a long log, which threads share, reads as its parts do" {
    prepare
    printf '%s\n' "the mask is $fault" Backtrace: "db[7]: $fault" "db[7]: $file+$before" "#0 0x1 ($file+$fault)" \
        finished "the mask is $before" >part
    same "$(added -e "$file" <part)" "$faulting $calling $faulting"
    repeat() { python3 -c 'import sys; print(sys.stdin.read() * 20000, end="")'; }
    addrsweep --annotate -e "$file" <part | repeat >wanted
    repeat <part >log
    for jobs in 1 4; do
        addrsweep --annotate --jobs=$jobs -e "$file" <log | cmp - wanted
    done
}

@test "ceph, which names functions demangled" {
    file=$(case_file busy)
    after=0x$(objdump -dC "$file" | sed -n '/<app::hot.*>:/,$p' | grep -A1 'call.*app::step' | sed -nE '2s/ *(\w+):.*/\1/p')
    frame="(app::hot(unsigned int)+$(hex "after - $(address_of "$file" _ZN3app3hotEj)")) [$(hex "0x55d0a0000000 + after")]"
    for line in " 2: $frame" "        \"$frame\","; do
        has "$(addrsweep --annotate -s -e "$file" <<<"$line")" "app::hot(unsigned int) at busy.cc:$(($(line_of busy.cc @hot) - 1)):"
    done
}

@test "LLVM's symbolizer markup" {
    prepare
    same "$(added -e "$file" <<EOF
{{{reset}}}
{{{module:0:gone:elf:$id}}}
{{{mmap:$(hex "base + 0x1000"):0x1000:load:0:rx:0x1000}}}
{{{bt:0:$(hex "base + fault"):pc}}}
{{{bt:1:$(hex "base + after"):ra}}}
{{{bt:2:$(hex "base + after")}}}
{{{reset}}}
{{{bt:0:$(hex "base + fault"):pc}}}
EOF
    )" "$faulting $calling $calling"
}

@test "kernel oopses, with modules" {
    prepare
    mkdir -p root/usr/lib/debug/{boot,lib/modules/6.1.0-test/kernel}
    cp "$file" root/usr/lib/debug/boot/vmlinux-6.1.0-test
    gcc -O2 -g -c "$tests/cases/crash.c" -o root/usr/lib/debug/lib/modules/6.1.0-test/kernel/my-mod.ko
    exact=writer+$(hex "fault - $(address_of "$file" writer)")/$(size_of "$file" writer)
    caller=main+$(hex "after - $(address_of "$file" main)")/$(size_of "$file" main)
    cat >log <<EOF
[   12.1] CPU: 1 PID: 7 Comm: sh Tainted: G           OE      6.1.0-test #1  Debian 6.1.27-1
[   12.1] RIP: 0010:$exact [my_mod]
[   12.1] Call Trace:
[   12.1]  ? $caller
[   12.1] pc : $exact
[   12.1]  $exact (P)
EOF
    wanted="$faulting $calling $faulting $faulting"
    same "$(added --sysroot=root <log)" "$wanted"
    same "$(added -e root/usr/lib/debug/boot/vmlinux-6.1.0-test <log)" "$wanted"

    run -0 addrsweep --annotate -e "$file" <<<" main+0x10/0x11"
    same "$output" "addrsweep: $file: its main is not the one in the log, so those frames are left alone; the build that ran is needed: see --symbols or --sysroot"$'\n'" main+0x10/0x11"
}

@test "the JVM, with Java frames among its own" {
    needs "other languages"
    prepare
    java=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
    gcc -O2 -g -shared -fPIC -I"$java"/include{,/linux} "$tests/cases/crash.c" -xc - -o libfault.so <<<'void writer(int *);
        int Java_Fault_fault(void) { writer(0); return 1; }'
    echo 'class Fault { static native int fault(); public static void main(String[] words) { System.load(words[0]); fault(); } }' >Fault.java
    java -XX:ErrorFile=log -XX:-CreateCoredumpOnCrash Fault.java "$PWD/libfault.so" >/dev/null || true
    same "$(added -e libfault.so <log)" "$faulting $faulting"
    addrsweep --annotate --format=json -e libfault.so <log 2>/dev/null | jq -c 'select(.producer == "jvm")' >traces
    same "$(jq -r '.addresses[0].frames[0].function, .addresses[-1].module' traces | xargs)" "poke libjli.so"
}

@test "Breakpad, MongoDB, Python and bpftrace" {
    prepare
    upper() { printf %X $(($1)); }
    offset=$((after - $(address_of "$file" main)))
    exact=$((fault - $(address_of "$file" writer)))
    for second in "$after" "$before"; do
        same "$(printf '%s\n' " 0  crash + $fault" "    rax = 0x0000000000000001   rdx = 0x00007ffd00001000" "    Found by: given" " 1  crash + $second" | added -e "$file")" "$faulting $calling"
    done
    same "$(added -e "$file" <<EOF
{"msg":"BACKTRACE","attr":{"processInfo":{"somap":[{"b":"$(upper base)","elfType":3,"buildId":"${id^^}"}]}}}
{"msg":"Frame","attr":{"frame":{"a":"$(upper "base + after")","b":"$(upper base)","o":"$(upper after)"}}}
EOF
    )" "$calling"
    same "$(printf '  Binary file "%s", at %s [%#x]\n' "$file" "+$after" $((base + after)) "$file" "main+$(hex offset)" $((base + after)) | added)" "$calling $calling"
    printf '%s\n' '@stacks[' "    writer+$exact" "    main+$offset" ']: 57' '@[app,' \
        $'\t'"$(printf %x $((base + fault))) writer+$exact ($file)" $'\t'"$(printf %x $((base + after))) main+$offset ($file)" ']: 3' >log
    same "$(added -e "$file" <log)" "$faulting $calling $faulting $calling"
    same "$(addrsweep --annotate --format=folded -e "$file" <log)" "main;relay;writer;poke 60"
}

@test "a sanitizer's summary is answered, unless its trace has shown another build" {
    prepare crash-asan-gcc
    gcc -O2 -g -fsanitize=address -Wl,--build-id=none "$tests/cases/crash.c" -o app
    ASAN_OPTIONS=symbolize=0 ./app overflow 2>log || true
    same "$(grep SUMMARY log | added)" "$faulting"
    gcc -O1 -g -fsanitize=address -Wl,--build-id=none "$tests/cases/crash.c" -o app
    same "$(added <log 2>/dev/null)" ""
}

@test "seastar's other forms" {
    prepare
    for line in "broke, at: $fault $before (BuildId: $id)" "Please report: at $fault $file+$before" \
        "backtraced<std::runtime_error> (oops Backtrace: $fault $before (BuildId: $id))"; do
        same "$(added -e "$file" <<<"$line")" "$faulting $calling"
    done
}

@test "a long name costs no frame, and a line that a pattern gives up on is an error" {
    prepare
    same "$(printf '#0  0x00007f0000001234 _ZN%s (%s + %s)\n' "$(printf 'a%.0s' {1..40000})" "$file" "$fault" | added)" "$faulting"
    printf '#1 0x12345678 %s + 0x1 x)\n' "$(printf '(/a%.0s' {1..9000})$(printf '+ %.0s' {1..9000})" >log
    run --separate-stderr -1 addrsweep --annotate <log
    same "$output" "$(<log)"
    has "$stderr" "<stdin>:1: the line is too intricate"
}

@test "input that is compressed or binary is named as such" {
    for filter in --annotate --perf; do
        for command in gzip xz zstd; do
            $command <<<text >input
            run --separate-stderr -1 sh -c "addrsweep $filter <input >/dev/null"
            has "$stderr" "<stdin>: is compressed"
        done
        run --separate-stderr -1 sh -c "addrsweep $filter --input=$(case_file crash) >/dev/null"
        has "$stderr" "is a binary"
        printf 'a\0b\n' >input
        run --separate-stderr -1 sh -c "addrsweep $filter <input >/dev/null"
        has "$stderr" "is binary"
    done
    printf '\0\0\0a rotated log\n' | addrsweep --annotate >/dev/null
}

@test "letter case changes nothing" {
    prepare
    same "$(added -e "$file" <<<"BACKTRACE: $fault $before")" "$faulting $calling"
}

# bats test_tags=unsanitized
@test "a long line of one word costs about as many instructions as the same text on short lines" {
    needs valgrind
    for word in "0x1234 " "#1 0x12345678 " "module a from " "tainted 6.1 #" '"/' "ip 12 sp in " "(a [0 "; do
        for size in 2000 16000; do
            python3 -c "import sys; print(('Backtrace: ' + sys.argv[1] * ($size // len(sys.argv[1])) + ' x + 0 [0\\n') * (32000 // $size), end='')" "$word" >log
            counts[size]=$(instructions addrsweep --annotate --jobs=1 --input=log)
        done
        ((counts[16000] < 2 * counts[2000]))
    done
}

@test "a log without frames comes out as it went in, whatever is in it" {
    { cat "$tests/cases/build" "$(case_file crash)" && head -c 3000000 /dev/zero | tr '\0' x; } >log
    addrsweep --annotate <log 2>&1 | cmp - log
}

@test "ordinary lines are not taken for frames" {
    prepare crash-nopie
    printf '%s\n' 'GET /api/items[0x1f] 200' 'item #2 pc 10 units' "request #1 $fault accepted" "Backtrace disabled; flags $fault" >log
    addrsweep --annotate -e "$file" <log 2>&1 | cmp - log
}

@test "each line is answered as it comes, as under tail -f" {
    prepare
    mkfifo log
    start sh -c 'exec addrsweep --annotate <log >out'
    exec 8>log
    echo "#0 0x10 ($file+$fault)" >&8
    eventually grep -q 'poke at' out
    exec 8>&-
}

@test "colour on a terminal, unless NO_COLOR is set" {
    prepare
    echo "#0 0x10 ($file+$fault)" >log
    has "$(TERM=xterm NO_COLOR='' script -qec 'addrsweep --annotate <log' /dev/null)" $'\e[1;33mpoke\e[m'
    lacks "$(TERM=xterm NO_COLOR=1 script -qec 'addrsweep --annotate <log' /dev/null)" $'\e'
}
