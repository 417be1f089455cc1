#!/usr/bin/env bats
# Traces of bare run-time addresses: real ones of stripped programs, and numbers that are none.
load helpers
load crash

# Builds crash.c, with more, as `app`, and runs a stripped copy, with no DWARF to be found, into `log`.
crash_with() {
    prepare
    gcc -O2 -g -c "$tests/cases/crash.c"
    g++ -O2 crash.o "$@" -o app
    strip app -o stripped
    ./stripped 2>log || true
}

@test "glog, abseil and boost, at a fixed address or not" {
    needs "glog, abseil and boost"
    for library in "-DGLOG -lglog" "-DABSEIL $(pkg-config --libs absl_failure_signal_handler)" "-ldl"; do
        read -ra words <<<"$library"
        g++ -O2 -fPIC -c "$tests/cases/dying.cc" "${words[0]}"
        for place in -pie -no-pie; do
            crash_with $place dying.o "${words[@]}"
            cat log
            got=$(added -e app <log)
            # Debian's abseil finds only the pc, which cannot show a load address.
            if [[ $library == -DABSEIL* && $place == -pie ]]; then
                same "$got" ""
            elif [[ $library == -DABSEIL* ]]; then
                has "$got" "$faulting"
            else
                has "$got" "$faulting $calling"
            fi
            addrsweep --annotate -e app <log 2>/dev/null | grep -v '^        ' | cmp - log
        done
    done
}

@test "valgrind, gdb, and glibc in a static program" {
    needs valgrind
    crash_with
    valgrind -q ./stripped 2>log || true
    has "$(added -e app <log)" "$faulting $calling"
    gdb -q -batch -ex 'set disable-randomization off' -ex 'set backtrace past-main' -ex run -ex bt ./stripped >log 2>&1
    has "$(added -e app <log)" "$faulting $calling"
    for static in -static -static-pie; do
        gcc -O2 -g $static "$tests/cases/crash.c" -o app && strip app -o stripped
        ./stripped backtrace 2>log
        same "$(sed -E 's/.*\[/[/' log | added -e app)" "$(at dump backtrace) $faulting $calling"
    done
}

@test "Rust" {
    needs "other languages"
    printf '%s\n' '#[inline(never)] fn give_up(n: usize) -> usize { if n < 9 { panic!("no") } n }' \
        'fn main() {' 'println!("{}", give_up(std::env::args().count())); }' >app.rs
    rustc -g -O app.rs && strip app -o stripped
    RUST_BACKTRACE=full ./stripped 2>log || true
    run -0 addrsweep --annotate -s -e app <log
    has "$output" "app::give_up at app.rs:1:"
    has "$output" " at app.rs:3:"
    # It is one trace, and the same crash, with Rust's own names and lines too.
    RUST_BACKTRACE=full ./app 2>named || true
    same "$(addrsweep --annotate --format=json -e app <named | jq .signature)" "$(addrsweep --annotate --format=json -e app <log | jq .signature)"
}

@test "Go's fault in C code" {
    needs "other languages"
    printf '%s\n' 'package main' '/* volatile int *cell; void poke(void) {' '*cell = 1; } */' 'import "C"' 'func main() { C.poke() }' >app.go
    GOCACHE=$cases/go-cache go build -o app app.go && strip app -o stripped
    ./stripped 2>log || true
    run -0 addrsweep --annotate -s -e app <log
    same "$(grep -c '^        poke at app.go:3' <<<"$output") $(grep -c '^        ' <<<"$output")" "1 1"
}

@test "LLVM names each frame's library, and no more" {
    echo '#pragma clang __debug crash' >crash.c
    LLVM_DISABLE_SYMBOLIZATION=1 clang-22 -fno-crash-diagnostics -c crash.c 2>log || true
    library=$(ldd "$(command -v clang-22)" | awk '/libclang-cpp/ { print $3 }')
    addrsweep --annotate --format=json -e "$library" <log >trace 2>/dev/null
    # Where LLVM has a name too, that is the one.
    name=$(sed -nE 's/.*libclang-cpp.* (clang::ParseAST)\(.*/\1/p' log)
    has "$(jq -r '.addresses[].symbol' trace)" "${name:?}("
}

# Return addresses, and the lines of their calls, from a seeded program that is loaded at $base.
sampled_trace() {
    file=$(generated 2 gcc -O2)
    base=0x55da402b0000
    mapfile -t returns < <(objdump -d "$file" | grep -A1 'call.*<complain>' | sed -nE '/call/!s/^ *(\w+):.*/0x\1/p' | shuf -n "$1" --random-source="$file")
    wanted=$(addrsweep -s --return-addresses -e "$file" "${returns[@]}" | xargs)
    mapfile -t pcs < <(for address in "${returns[@]}"; do printf '%x\n' $((base + address)); done)
}

innermost() {
    addrsweep --annotate -s "$@" | sed -nE '/inlined by/!s/^        .* at (\S+)/\1/p' | tr -d '\r' | xargs
}

@test "any layout, prefix, colour or quoting" {
    sampled_trace 5
    while IFS= read -r layout; do
        for ((i = 0; i < 5; i++)); do
            line=${layout//@N/$((i + 1))}
            printf '%b\n' "${line//PC/${pcs[i]}}"
        done >log
        echo "$layout"
        same "$(innermost -e "$file" <log)" "$wanted"
        same "$(jq -Rsc '{stack: .}' <log | innermost -e "$file")" "$wanted"
        same "$(jq -Rc '{log: (. + "\n"), stream: "stderr"}' <log | innermost -e "$file")" "$wanted"
        same "$(sed -z 's/\n/#012/g; s/\r/#015/g' log | innermost -e "$file")" "$wanted"
    done <<'LAYOUTS'
[2027-01-04 07:43:33.290][1][critical][backtrace] [./source/backtrace.h:98] #@N: [0xPC]
2027.01.04 14:05:36.035967 [ 433 ] {} <Fatal> BaseDaemon: @N. ? @ 0x0000PC in /gone/server
    @ 0000PC (unknown)
#@N 0xPC <unknown>
 @N: 0xPC  [gone]
@N  gone 0x0000PC
  @N:     0xPC - <unknown>\r
\033[1m#@N\033[0m  \033[34m0x0000PC\033[m in \033[33m??\033[m ()
{"c":"CONTROL","msg":"Frame","attr":{"frame":{"a":"PC","b":"55DA402B0000","o":"1"}}}
12:     @ 0xPC (unknown)
#8 12.34 ==7==    by 0xPC: ???
[0x00007f3a5c1fe700] tid=0x7f3a5c1fe700 @N# 0x0000PC
0xPC
LAYOUTS
    same "$(innermost -e "$file" <<<"Stack trace: $(printf '0x%s ' "${pcs[@]}")")" "$wanted"
    same "$(innermost -e "$file" <<<"Backtrace: $(printf '0x%s:0x3ffd3970 ' "${pcs[@]}")")" "$wanted"
}

@test "too few frames prove nothing, unless the log or an option says where the module was" {
    sampled_trace 2
    printf '    @ 0x%s (unknown)\n' "${pcs[@]}" >log
    run --separate-stderr -0 addrsweep --annotate -e "$file" <log
    same "$output" "$(<log)"
    has "$stderr" "see -e or --load-address"
    same "$(innermost -e "$file" --load-address=$base <log)" "$wanted"
    same "$(printf '%x-%x r-xp 00001000 08:01 7  %s\n' $((base + 0x1000)) $((base + 0x90000)) "$file" | cat - log | innermost)" "$wanted"
}

@test "a load address lasts over a pause, but no trace goes on in the next file" {
    sampled_trace 7
    printf '    @ 0x%s (unknown)\n' "${pcs[@]}" >log
    same "$({ sed 6q log && sleep 0.8 && sed 1,6d log; } | innermost -e "$file")" "$wanted"
    sed 's/0x55da/0x5611/' log >other
    same "$(addrsweep --annotate --format=json -e "$file" --input=log --input=other | jq -r .labels.input | xargs)" "log other"
}

@test "Chromium's offsets in a fixed program, and a lone pc at a given load address" {
    prepare crash-nopie
    same "$(printf '#%d %#x (%s+%#x)\n' 0 "$fault" "$file" $((fault - 0x400000)) 1 "$after" "$file" $((before - 0x400000)) | added)" "$faulting $calling"
    prepare
    same "$(added -e "$file" --load-address="$base" <<<"PC: @     $(hex "base + fault")  (unknown)")" "$faulting"
}

@test "--return-addresses settles what the first frame is" {
    prepare crash-nopie
    same "$(added -e "$file" <<<"Backtrace: $fault")" "$faulting"
    lacks "$(added -e "$file" --return-addresses <<<"Backtrace: $fault" 2>&1)" "$faulting"
}

@test "a debug file alone goes by the frame at the entry point" {
    needs "glog, abseil and boost"
    crash_with -DGLOG "$tests/cases/dying.cc" -lglog
    objcopy --only-keep-debug app only.debug
    has "$(added -e only.debug <log)" "$faulting $calling"
    has "$(added -e only.debug -e stripped <log)" "$faulting $calling"
}

@test "firmware whose calls cannot be read goes by its fixed addresses" {
    needs "cross compilers"
    powerpc64-linux-gnu-gcc -O2 -g -nostdlib -static -Wl,-e,one,--unresolved-symbols=ignore-all "$tests/cases/one.c" -o firmware
    pc=$(hex "$(readelf -SW firmware | sed -nE 's/.* \.text +\w+ +(\w+).*/0x\1/p') + 4")
    for line in "Backtrace:$pc:0x3ffd3970 $pc:0x3ffd39b0" "PC      : $pc  PS      : 0x00060f33" "<err> os: Faulting instruction address (r15/pc): $pc"; do
        has "$(addrsweep --annotate -s -e firmware <<<"$line")" " at one.c:"
    done
    same "$(addrsweep -e firmware "$pc:0x3ffd3970 $pc:0x3ffd39b0")" "$(addrsweep -e firmware "$pc" "$pc")"
}

@test "the traces of one program hardly ever fit another, and always their own" {
    needs time
    own=$(generated 2 gcc -O2)
    python3 "$tests/tools/traces.py" "$own" 1000 >log
    same "$(addrsweep --annotate --format=json -e "$own" <log | jq '[.addresses[] | select(.frames[0].line)] | length >= 6' | sort | uniq -c | xargs)" "1000 true"
    for other in "$(generated 2 gcc -O1)" "$(generated 2 clang-14 -O2)" "$(case_file crash)" "$(command -v gdb)"; do
        (($(addrsweep --annotate --format=json -e "$other" <log 2>/dev/null | jq 'select(any(.addresses[]; .module))' | jq -s length) <= 1))
    done
}

@test "numbers in other text get no frames" {
    gcc -O2 -g -static "$tests/cases/crash.c" -o app
    {
        objdump -d app | sed -n 1,30000p
        readelf -aW --debug-dump=line,aranges app
        od -An -tx4 -w4 -v -N400000 app | sed 's/ /0x/'
        od -An -tx4 -v -N400000 app | sed 's/ / 0x/g'
        nm app | sed 's/^/0x/'
        od -Ax -tx8 -w8 app | sed 's/ / 0x/'
        echo "step pc=$(address_of app main) op=nop"
        cat /proc/self/maps
    } >log
    addrsweep --annotate -e app <log 2>/dev/null | cmp - log
}
