#!/usr/bin/env bats
# Traces as data: JSON, signatures, --format=top, and --strict as a gate.
load helpers
load crash

# build FILE OPTION...
build() {
    gcc -g -pthread "${@:2}" "$tests/cases/traces.c" -o "$1"
}

signatures() {
    addrsweep --format=json "$@" | jq -r .signature | xargs
}

@test "JSON has an object for each trace, and a list's object for each of its addresses" {
    prepare
    { echo one && echo two && "$file" backtrace && echo three && "$file" backtrace; } >log 2>&1
    addrsweep --annotate --format=json --input=log >traces
    second=$(($(grep -n three log | cut -d: -f1) + 1))
    same "$(jq -c '[.producer, .line, .weight, .labels]' traces)" '["glibc",3,1,{"input":"log"}]'$'\n''["glibc",'$second',1,{"input":"log"}]'
    same "$(jq -c 'keys_unsorted' traces | uniq)" '["producer","line","signature","weight","labels","addresses"]'
    same "$(jq -c '.addresses[2] | del(.input)' traces | uniq)" "$(addrsweep --format=json -e "$file" "$fault" | jq -c 'del(.input)')"
}

@test "a signature holds across runs, builds and producers, and tells crashes apart" {
    needs gdb
    build app -O0
    wanted=$(./app fault | signatures --annotate)
    [[ $wanted =~ ^[0-9a-f]{16}$ ]]
    for options in -O0 -O1 "-O2 -no-pie" "-O2 -static" "-O3 -flto -rdynamic -DPAD=\"nop\""; do
        read -ra words <<<"$options"
        build app -fno-optimize-sibling-calls "${words[@]}"
        same "$options $(./app fault | signatures --annotate -e app)" "$options $wanted"
    done
    gdb -q -batch -ex 'run fault' -ex 'gcore core' app >/dev/null 2>&1
    same "$(signatures --backtrace --core=core)" "$wanted"
    same "$(for mode in fault tail pointer thread noreturn; do ./app $mode && echo; done | signatures --annotate | tr ' ' '\n' | sort -u | wc -l)" 5
}

@test "nor does it depend on inlining, on the depth of a recursion, or on how the program gave up" {
    cat >app.cc <<'C'
#include <cassert>
#include <csignal>
#include <cstdlib>
#include <execinfo.h>
#include <unistd.h>
volatile int sink;
void print(int) { void *frames[99]; backtrace_symbols_fd(frames, backtrace(frames, 99), 1); _exit(0); }
template <class T> static T dive(T depth, char how) {
    if (depth > 0) { T result = dive(depth - 1, how); sink = 1; return result; }
    [&] { if (how == 'a') abort(); if (how == 't') throw 1; assert(!how); }();
    return 0;
}
int main(int, char **argv) { signal(SIGABRT, print); sink = dive(atoi(argv[1]), *argv[2]); }
C
    for level in -O0 -O2; do
        g++ -g $level app.cc -o app
        for arguments in "0 a" "9 a" "3 t" "3 s"; do
            # shellcheck disable=SC2086
            ./app $arguments 2>/dev/null | signatures --annotate 2>/dev/null
        done
    done >all
    same "$(sort all | uniq -c | awk '{ print $1 }')" 8
}

# bats test_tags=threads
@test "top lists each crash once, the commonest first, on any number of threads" {
    needs "the C library's debug file"
    build app -O2
    for mode in tail fault thread fault thread fault; do
        echo "mode $mode" && ./app $mode
    done >once
    for _ in {1..600}; do cat once; done >log
    run -0 addrsweep --annotate --format=top -s --input=log
    read -ra starts < <(grep -n mode once | cut -d: -f1 | xargs)
    same "$(grep -oE '^[0-9]+ traces, first at [^,]+' <<<"$output")" "$(printf '%d traces, first at log:%d\n' 1800 $((starts[1] + 1)) 1200 $((starts[2] + 1)) 600 2)"
    has "${lines[5]}" "#4  fault at traces.c:$(line_of traces.c '*cell = 6')"
    for jobs in 1 8; do
        same "$(addrsweep --annotate --format=top -s --input=log --jobs=$jobs)" "$output"
    done
    run -0 addrsweep --annotate --format=top <<<nothing
    same "$output" "addrsweep: the input has no stack trace"
}

@test "what a trace itself calls its functions serves where they cannot be looked up" {
    for top in one two one; do
        printf '%s\n' "#0  $top (cell=0x0) at app.c:3" '#1  0x0000555555555189 in relay (n=1) at app.c:9' '#2  0x00005555555551a1 in main () at app.c:12' ''
    done >log
    same "$(addrsweep --annotate --format=folded <log 2>/dev/null | xargs)" "main;relay;one 2 main;relay;two 1"
    same "$(addrsweep --annotate --format=top <log 2>/dev/null | cut -d, -f1 | grep trace | xargs)" "2 traces 1 trace"
}

@test "a cycle of calls is one crash wherever it ends, and no function of the program is the library's" {
    traced() { printf '    @ 0x55da402b1289 %s\n' "$@" | awk '{ sub(/1289/, 1289 + NR) } 1' | signatures --annotate 2>/dev/null; }
    same "$(traced a b c a b c a main)" "$(traced c a b c a b c a b c a main)"
    same "$(for name in assert_sorted assert_heap thread_start start_thread kill; do traced $name run main; done | sort -u | wc -l)" 5
    same "$(traced 'int construct<int>(int)' run main)" "$(traced 'long construct<long>(long) [clone .cold]' run main)"
}

@test "the stacks that led up to a sanitizer's report are no crashes" {
    ASAN_OPTIONS=symbolize=0 "$(case_file crash-asan-gcc)" overflow 2>log || true
    same "$(addrsweep --annotate --format=json <log 2>/dev/null | jq .weight | xargs)" "1 0"
}

@test "a frame that the kernel doubts is shown as such, and counts for nothing" {
    prepare
    caller=main+$(hex "after - $(address_of "$file" main)")/$(size_of "$file" main)
    printf '%s\n' " ? dump+0x4/$(size_of "$file" dump)" " $caller" "" " $caller" >log
    run -0 addrsweep --annotate --format=top -s -e "$file" <log
    has "${lines[0]}" "2 traces"
    has "${lines[1]}" "#0  ? dump at"
    same "$(addrsweep --annotate --format=folded -e "$file" <log)" "main;relay 2"
}

@test "what follows a cut in a long trace has no weight" {
    prepare
    { echo "#0 0x1 ($file+$fault)" && seq -f "#%g 0x1 ($file+$before)" 1500; } >log
    same "$(addrsweep --annotate --format=json <log | jq -c '[.line, .weight, (.addresses | length)]' | xargs)" "[1,1,1024] [1,0,477]"
    same "$(addrsweep --annotate --format=top <log | grep -c signature)" 1
}

@test "--strict passes start-up code, and fails a trace that is not resolved, naming the frame" {
    prepare
    cp "$file" app && ./app backtrace 2>log
    # With no debug file of the C library's.
    addrsweep --annotate --strict --debuginfo-path=/nowhere <log >/dev/null
    addrsweep --annotate --strict <<<"no trace here" >/dev/null
    strip app
    run --separate-stderr -2 addrsweep --annotate --strict <log
    has "$stderr" "no source line for $(sed -n 3p log) in the trace at <stdin>:1: no-debug-info"
    has "$stderr" "1 of 1 stacks are not resolved"

    printf '    @ %#x (unknown)\n' 0x7f0000001cfe $((base + fault)) $((base + after)) 0x7f000002724a "$((base + $(address_of "$file" _start) + 0x21))" >log
    addrsweep --annotate --strict -e "$file" <log >/dev/null
    run --separate-stderr -2 addrsweep --annotate --strict <log
    has "$stderr" "no source line for 0x7f0000001cfe"
    run -2 addrsweep --annotate --strict -e "$(generated 2 gcc -O2)" <log
}
