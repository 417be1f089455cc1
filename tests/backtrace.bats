#!/usr/bin/env bats
# --backtrace, on core dumps and on live processes.
load helpers

at() {
    echo "$1:$(line_of workers.c "@${2:-$1}")"
}

# dump HOW OPTION...: builds `app`, and leaves its `core`.
dump() {
    gcc -O2 -g -pthread "${@:2}" "$tests/cases/workers.c" -o app
    gdb -q -batch -ex "run $1" -ex "gcore core" app >/dev/null 2>&1
}

# The headings without their numbers, and the frames in workers.c.
outline() {
    sed -nE 's/^(Thread|[0-9]+ threads):? [0-9]+(, [0-9]+)*/\1/p; s/.* (\w+) at workers\.c:([0-9]+).*/\1:\2/p' | xargs
}

resting() {
    echo "3 threads $(at rest pause) $(at worker)"
}

@test "the crashing thread comes first with its signal, and threads with one stack come together" {
    needs gdb
    dump abort
    run --separate-stderr -0 addrsweep -s --backtrace --core=core
    same "$(outline <<<"$output")" "Thread, signal SIGABRT $(at finish abort) $(at main finish) Thread $(at rest pause) $(at watcher) $(resting)"
    lacks "$output" $'\n    ('
    same "$(addrsweep --backtrace --core=core --format=json | jq -r '.addresses[].input' | sort -u)" "$(eu-stack --core=core | awk '/^#/ { print $2 }' | sort -u)"
    same "$(addrsweep --backtrace --core=core --format=json | jq -c '[.producer, .line, .weight, .labels.signal]' | uniq -c | xargs)" "1 [thread,null,1,SIGABRT] 4 [thread,null,1,null]"
    has "$(addrsweep --backtrace --core=core --format=top | sed -n 1p)" "3 threads, first "
    has "$(addrsweep --backtrace --core=core --format=folded)" ";worker;rest;"
    addrsweep --backtrace --core=core --strict >/dev/null
    zstd -q core
    same "$(addrsweep -s --backtrace --core=core.zst 2>/dev/null)" "$output"
}

@test "from a stripped binary that is gone, with --symbols, a sysroot or a server" {
    needs gdb
    for tables in -fasynchronous-unwind-tables -fno-asynchronous-unwind-tables; do
        dump abort $tables
        wanted=$(addrsweep -s --backtrace --core=core | outline)
        has "$wanted" "$(at main finish)"
        rm -rf kept root && mkdir -p kept "root$PWD"
        objcopy --only-keep-debug app kept/debug && strip app -o kept/binary
        mv app "root$PWD/"
        same "$(addrsweep -s --backtrace --core=core --symbols=kept | outline)" "$wanted"
        same "$(addrsweep -s --backtrace --core=core --sysroot=root | outline)" "$wanted"
    done
    run --separate-stderr -0 addrsweep --backtrace --core=core
    has "$output" "may be missing, since unwinding takes the binary of $PWD/app: see --symbols"
    has "$stderr" "app: no file has the build ID $(build_id_of kept/binary)"
    run -2 addrsweep --backtrace --core=core --strict
    needs_debuginfod
    serve kept "$(build_id_of kept/binary)"
    same "$(addrsweep -s --backtrace --core=core | outline)" "$wanted"
}

@test "a debug file or an index in place of a binary may leave a gap, which is said" {
    needs gdb
    dump abort
    mkdir debug && objcopy --only-keep-debug app debug/app && addrsweep --make-index --output=index/ app && rm app
    for folder in debug index; do
        has "$(addrsweep --backtrace --core=core --symbols=$folder)" "may be missing, since unwinding takes the binary of $folder/app"
    done
}

@test "a library without a build ID is known by its name and its first page" {
    needs gdb
    mkdir right wrong
    echo 'void f(int *p) { *p = 1; }' >f.c
    gcc -g -shared -Wl,--build-id=none f.c -o right/libf.so
    echo 'int g(void) { return 1; }' | cat - f.c | gcc -g -shared -Wl,--build-id=none -x c - -o wrong/libf.so
    cp right/libf.so .
    gcc -g -x c - -x none "$PWD/libf.so" -o app <<<'void f(int *); int main() { f(0); }'
    gdb -q -batch -ex run -ex "gcore core" app >/dev/null 2>&1
    mkdir -p "root$PWD" && mv libf.so "root$PWD/"
    for options in "--symbols=wrong --symbols=right" --sysroot=root "-e right/libf.so -e app"; do
        read -ra words <<<"$options"
        has "$(addrsweep -s --backtrace --core=core "${words[@]}")" " f at f.c:1"
    done
    has "$(addrsweep -s --backtrace --core=core --symbols=wrong)" " in libf.so"
}

@test "a call through a null pointer has its caller, and a smashed stack says where it ends" {
    needs gdb
    dump null
    has "$(addrsweep -s --backtrace --core=core | outline)" "Thread, signal SIGSEGV $(at finish null) $(at main finish) Thread"
    lacks "$(addrsweep --backtrace --core=core)" $'\n    ('
    dump smash
    run -0 addrsweep -s --backtrace --core=core
    has "$(outline <<<"$output")" "Thread, signal SIGSEGV $(at smash) Thread"
    has "${lines[2]}" "the stack ends early"
}

@test "the frame that a signal interrupted keeps its line" {
    needs gdb
    file=$(case_file crash)
    gdb -q -batch -ex 'handle SIGSEGV nostop pass' -ex 'break _exit' -ex 'run backtrace' -ex 'gcore core' "$file" >/dev/null 2>&1
    has "$(addrsweep -s --backtrace --core=core)" "poke at crash.c:$(line_of crash.c @fault):"
}

@test "a live process goes on afterwards, even if we are killed, and a stopped one stays stopped" {
    gcc -O2 -g -pthread "$tests/cases/workers.c" -o app
    mkfifo in
    start sh -c 'exec ./app wait <in >out'
    pid=${background[0]}
    exec 8>in
    eventually grep -q ready out
    has "$(addrsweep -s --backtrace -p "$pid" | outline)" "$(at main finish) Thread $(at rest pause) $(at watcher) $(resting)"
    states() { [[ $(cut -d' ' -f3 "/proc/$pid"/task/*/stat | sort -u) == "$1" ]]; }
    eventually states S
    # At the first wait, a thread has just been stopped.
    strace -fqo /dev/null -e inject=wait4:signal=KILL addrsweep --backtrace -p "$pid" >/dev/null || true
    eventually states S
    kill -STOP "$pid" && eventually states T
    has "$(addrsweep -s --backtrace -p "$pid" | outline)" "$(resting)"
    eventually states T
    kill -CONT "$pid"
    echo >&8
    eventually grep -q 'done' out
}

@test "no thread waits for a download, nor is any lost to one, nor to the end of the first" {
    needs_debuginfod
    gcc -O2 -g -fno-asynchronous-unwind-tables -pthread "$tests/cases/workers.c" -o app
    mkdir served && objcopy --only-keep-debug app "served/$(build_id_of app).debuginfo" && strip app
    start sh -c 'exec ./app leave 1200 >out'
    pid=${background[0]}
    eventually grep -q ready out
    mock distant served
    ASAN_OPTIONS=detect_leaks=0 strace -fqo calls -e trace=ptrace,connect addrsweep -s --backtrace -p "$pid" >stacks
    has "$(outline <stacks)" "1199 threads $(at rest pause) $(at worker)"
    same "$(awk '/PTRACE_SEIZE.* = 0/ { held = 1 } /PTRACE_DETACH/ { held = 0 } /connect\(.*AF_INET/ { print held + 0 }' calls | sort -u)" 0
}

@test "a core dump with nothing to read mentions --backtrace, which needs one" {
    needs gdb
    dump abort
    run -0 addrsweep --core=core </dev/null
    has "$output" "use --backtrace"
    run -64 addrsweep --backtrace -e app
    run -64 addrsweep --backtrace --core=core 0x10
}
