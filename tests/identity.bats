#!/usr/bin/env bats
# Which build a log or a profile is of, and which byte of it each frame means.
load helpers

modes=(tail pointer thread callback coroutine raise fault noreturn)

# build FILE [COMPILER OPTION...]
build() {
    (($# > 1)) || set -- "$1" gcc -O2
    mkdir -p "$(dirname "$1")"
    "${@:2}" -g -pthread "$tests/cases/traces.c" -o "$1"
}

# The same source, with its calls at other addresses.
build_moved() {
    build "$1" gcc -O2 '-DPAD=".fill 3, 1, 0x90"'
}

# The functions of traces.c that are added to a log.
named() {
    addrsweep --annotate -s "$@" | sed -nE 's/^        (\w+) at traces\.c:.*/\1/p' | xargs
}

# A profile of ./app, with the options of perf script.
profile() {
    perf --buildid-dir "$PERF_BUILDID_DIR" record -q -N -e cpu-clock:u -F 2000 -g -o perf.data -- "${program[@]:-./app}"
    perf --buildid-dir "$PERF_BUILDID_DIR" script --no-inline "$@"
}

@test "no trace is refused by its own build: signals, threads, coroutines, tail calls" {
    needs "clang and LLVM"
    declare -A callers=([tail]="main" [pointer]="main" [thread]="thread" [callback]="compare main" [coroutine]=""
        [raise]="handler main" [fault]="handler fault main" [noreturn]="leave last_call main")
    for compiler in "gcc -O2" "gcc -O2 -no-pie" "gcc -O2 -rdynamic" "gcc -Os -fno-plt" "clang -O2" "clang -O2 -fcf-protection"; do
        read -ra words <<<"$compiler"
        build app "${words[@]}"
        for mode in "${modes[@]}"; do
            ./app "$mode" >log
            same "$(named <log 2>messages)" "$(xargs <<<"print inner ${callers[$mode]}")"
            lacks "$(<messages)" "left alone"
        done
    done
}

@test "a call that ends its function is not taken for the start of the next" {
    build app gcc -O2 -rdynamic -falign-functions=1 -fno-toplevel-reorder
    ./app noreturn >log
    grep -q '(fault+0x0)' log
    same "$(named <log)" "print inner leave last_call main"
    same "$(grep fault+0x0 log | named)" fault
}

@test "no trace of a Rust program is refused" {
    needs "other languages"
    cat >main.rs <<'RUST'
extern "C" { fn backtrace(to: *mut usize, n: i32) -> i32; fn backtrace_symbols_fd(from: *const usize, n: i32, fd: i32); }
#[inline(never)] fn print() { let mut a = [0; 64]; unsafe { let n = backtrace(a.as_mut_ptr(), 64); backtrace_symbols_fd(a.as_ptr(), n, 1) } }
fn main() { let f: Box<dyn Fn() + Send> = Box::new(print); f(); std::thread::spawn(f).join().unwrap(); }
RUST
    rustc -g -O main.rs -o app && ./app >log
    run --separate-stderr -0 addrsweep --annotate <log
    same "$(grep -c '::print at .*main.rs:2' <<<"$output")" 2
    lacks "$stderr" "left alone"
}

@test "a trace from another build gets no line and one message, and costs the next nothing" {
    build_moved app && for mode in "${modes[@]}"; do ./app "$mode"; done >old
    build app && ./app thread >new
    run --separate-stderr -0 named <old
    same "$output" ""
    same "$(grep -c 'app: .*left alone; the build that ran is needed: see -e, --symbols or --sysroot' <<<"$stderr")" 1
    same "$(cat old new old new | named)" "print inner thread print inner thread"
}

@test "each trace gets its own build, from -e, --symbols or ADDRSWEEP_SYMBOLS" {
    build_moved app && ./app tail >old && mkdir -p store/{1,2} && mv app store/1/
    build app && ./app thread >new && cp app store/2/
    cat old new old >log
    wanted="print inner main print inner thread print inner main"
    same "$(named -e store/1/app <log)" "$wanted"
    rm app
    same "$(named -e store/1/app -e store/2/app <log)" "$wanted"
    same "$(named --symbols=store <log)" "$wanted"
    same "$(named --symbols=store/2/app --symbols=store/1 <log)" "$wanted"
    same "$(ADDRSWEEP_SYMBOLS=store/2::store/1 named <log)" "$wanted"
}

@test "two stored builds that both fit give no answer" {
    build app && ./app tail >log && mkdir -p store/{1,2} && mv app store/1/
    build store/2/app gcc -O2 -Wl,--build-id=0x1234567890
    run --separate-stderr -0 named --symbols=store <log
    same "$output" ""
    has "$stderr" "both fit"
}

@test "without build IDs, a binary and its debug file are one build, and stand or fall together" {
    build right/app gcc -O2 -Wl,--build-id=none
    build wrong/app gcc -O2 -Wl,--build-id=none '-DPAD=".fill 3, 1, 0x90"'
    cp right/app . && { ./app tail >log 2>&1 || true; }
    wanted=$(named <log)
    has "$wanted" main
    rm app
    for folder in right wrong; do
        objcopy --only-keep-debug $folder/app $folder/app.debug
        cp -r $folder unlinked-$folder && strip unlinked-$folder/app
        objcopy -S --add-gnu-debuglink=$folder/app.debug $folder/app
    done
    for kind in "" unlinked-; do
        same "$(named --symbols=${kind}right <log)" "$wanted"
        same "$(named --symbols=${kind}wrong <log)" ""
    done
    same "$(named --symbols=wrong --symbols=right <log)" "$wanted"

    # A rebuild with the same code and other lines.
    mkdir both && cp right/app.debug both/ && { echo && cat "$tests/cases/traces.c"; } >traces.c
    gcc -O2 -g -pthread -Wl,--build-id=none traces.c -o both/app
    same "$(named --symbols=both <log)" ""

    run --separate-stderr -0 addrsweep --symbols=wrong --symbols=right <<<"/srv/app main"
    has "$stderr" "/srv/app: --symbols has several builds of that name"
}

@test "a debug file alone is held to the entry point, and else is said to be taken on trust" {
    build app && { ./app tail >log 2>&1 || true; }
    wanted=$(named <log)
    build other gcc -O0
    mkdir right wrong && objcopy --only-keep-debug app right/app && objcopy --only-keep-debug other wrong/app && rm app
    same "$(named --symbols=right <log 2>messages)" "$wanted"
    has "$(<messages)" "right/app: is taken on trust"
    same "$(named --symbols=wrong <log)" ""
}

@test "-e serves a process title and a member of an APK" {
    build app && ./app callback >log && mv app server
    same "$(sed 's|^./app|server *:6379|' log | named -e server)" "print inner compare main"
    same "$(sed 's|^./app|postgres: user db [local] SELECT|' log | named -e server)" "print inner compare main"
    build server gcc -O2 -no-pie
    same "$( (exec -a 'nginx: worker process' ./server callback) | named -e server)" "print inner compare main"
    frame="#00 pc $(printf %016x "$(address_of server inner)")  /data/app/base.apk!server"
    same "$(named -e server <<<"$frame")" inner
}

@test "one crash's build ID is not applied to the next one's file" {
    build old && build_moved app && ./app tail >log
    echo "Module app with build-id $(build_id_of old)" | cat - log >both
    same "$(named <both)" "print inner main"
}

@test "--symbols finds any name at any depth by build ID, in every dialect, past junk" {
    build app && id=$(build_id_of app) && at=$(address_of app inner)
    mkdir -p store/a/b && objcopy --only-keep-debug app store/a/b/7 && strip app
    mkfifo store/pipe && ln -s . store/loop && ln -s self store/self && echo junk >store/junk && head -c 70 app >store/cut
    has "$(addrsweep --symbols=store -e app "$at")" traces.c
    has "$(addrsweep --symbols=store --build-id="$id" "$at")" traces.c
    has "$(addrsweep --symbols=store <<<"BUILDID:$id $at")" traces.c
    for dialect in gnu llvm; do
        has "$(ADDRSWEEP_SYMBOLS=store addrsweep --dialect=$dialect -e app "$at")" traces.c
    done
    run -1 addrsweep --symbols=nowhere -e app "$at"
    has "$output" "nowhere: No such file"
    same "$(addrsweep --symbols -e app "$at")" "$(addrsweep -S -e app "$at")"
}

# bats test_tags=unsanitized
@test "a folder of symbols is read only when something is missing" {
    needs strace
    build app && mkdir store && cp app store/copy
    strace -fo calls -e trace=%file addrsweep --symbols=store -e app main
    lacks "$(<calls)" copy
    strip app
    strace -fo calls -e trace=%file addrsweep --symbols=store -e app main
    has "$(<calls)" copy
}

@test "the frame that a signal interrupted keeps its byte, whatever stands for the trampoline" {
    build app && ./app fault >log
    wanted="print inner handler fault main"
    same "$(sed 's|^/[^(]*libc|/absent/libc|' log | named)" "$wanted"
    same "$(sed '4s|.*|linux-vdso.so.1(__kernel_rt_sigreturn+0x0)[0x7fff12340000]|' log | named)" "$wanted"
    same "$({ echo EIP: && sed -n 5p log; } | named)" fault
    build fixed gcc -O2 -no-pie
    printf '#1  <signal handler called>\n#2  %#018x in ?? ()\n' "$(address_of fixed fault)" >log
    same "$(named -e fixed <log)" fault
}

@test "a pc that eu-stack repeats, a bare one in markup, and one that seastar has moved back" {
    build app gcc -O2 -no-pie && at=$(address_of app fault)
    same "$(printf '#%d  %#018x f\n' 0 "$at" 1 "$at" | named -e app)" "fault fault"
    same "$(printf '%s\n' "{{{module:0:app:elf:$(build_id_of app)}}}" "{{{mmap:0x400000:0x9000:load:0:rx:0x400000}}}" "{{{pc:$at}}}" | named)" fault

    ./app fault | sed -E 's|^./app.*\[(0x\w+)\]|\1|; s|\(\+(0x\w+)\).*| \1|; /\(/d' | while read -r first second; do
        printf '  %s%#x\n' "${second:+$first+}" $((${second:-$first} - 1))
    done >log
    same "$(named -e app <log)" "print inner handler fault main"
}

@test "a kernel symbol reaches to the next one that kallsyms has" {
    printf '%s\n' .text first: nop .Lhalf: nop nop second: nop >k.s && gcc -g -c -Wa,-L k.s && ld -e 0 --discard-none k.o -o vmlinux
    has "$(nm vmlinux)" .Lhalf
    has "$(addrsweep --annotate -s -e vmlinux <<<"RIP: 0010:first+0x2/0x3")" "k.s:6"
}

@test "the kernel's pc lines, on every machine" {
    build vmlinux
    pc=fault+0x0/$(size_of vmlinux fault)
    for line in "RIP: 0010:$pc" "pc : $pc" "epc : $pc" "epc   : ffffffff80123456 $pc" "ERA: 9000000000223456 $pc" \
        "NIP [c000000000123456] $pc" "PC is at $pc" "EIP is at $pc" "WARNING: CPU: 0 PID: 1 at kernel/x.c:4 $pc"; do
        same "$(named -e vmlinux <<<"[  1.5] $line")" fault
    done
    same "$(printf '%s\n' "pc : $pc" "Call trace:" " $pc" | named -e vmlinux)" "fault fault"
}

@test "a plain list of return addresses is told from seastar's by the code" {
    build app gcc -O2 -no-pie && ./app noreturn | sed -nE 's|^./app.*\[(0x\w+)\]|\1|p' >plain
    while read -r address; do printf '%#x\n' $((address - 1)); done <plain >seastar
    same "$(named -e app <plain)" "print inner leave last_call main"
    same "$(addrsweep --annotate -e app <plain | grep '^ ')" "$(addrsweep --annotate -e app <seastar | grep '^ ')"
}

@test "every call is known for one, on x86-64, i386, AArch64, Arm, Thumb and RISC-V, and little else is" {
    needs "cross compilers"
    mkdir src && python3 "$tests/tools/generate.py" program 5 src
    echo 'int through(int (*f)(int), int (**g)(int)) { return f(1) + g[900](2) + g[1](3); }' >src/through.c
    for machine in x86_64-linux-gnu: "x86_64-linux-gnu:-m32 -fno-pic" aarch64-linux-gnu: arm-linux-gnueabihf:-marm \
        arm-linux-gnueabihf:-mthumb riscv64-linux-gnu:; do
        read -ra words <<<"${machine#*:}"
        "${machine%:*}-gcc" "${words[@]}" -O1 -g -w -nostdlib -static -Wl,-e,main,--unresolved-symbols=ignore-all src/*.c -o app
        "${machine%:*}-objdump" -d --no-show-raw-insn app | awk -F'\t' '/^ *[0-9a-f]+:\t/ && last {
            gsub(/[ :]/, "", $1); print "./app(+0x" $1 ")[0x10000]\n" > (last ~ /^(call|bl|blx|blr|jal|jalr)( |$)/ ? "calls" : "others") }
            { last = /^ *[0-9a-f]+:\t/ ? $2 : "" }'
        answered() { addrsweep --annotate <"$1" | grep -c '^        [^(]' || true; }
        (($(grep -c app calls) > 20))
        same "$machine $(answered calls)" "$machine $(grep -c app calls)"
        (($(answered others) * 20 < $(grep -c app others)))
    done
}

@test "AArch64's signatures and tags are no part of an address" {
    needs "cross compilers"
    file=$(case_file aarch64)
    after=0x$(aarch64-linux-gnu-objdump -d "$file" | grep -A1 -P '\tbl\t' | sed -nE '2s/ *(\w+):.*/\1/p')
    wanted=$(printf '#1  %#018x f\n' "$after" | addrsweep --annotate -e "$file" | tail -n +2)
    has "$wanted" " at "
    same "$(printf '#1  %#018x f\n' $((after | 0x2a3f << 48)) | addrsweep --annotate -e "$file" | tail -n +2)" "$wanted"
}

@test "a profile resolves from a debug file alone, and from a symbol table alone" {
    needs perf
    file=$(case_file busy)
    strip "$file" -o app
    profile --show-mmap-events >text
    grep -q "\[unknown\] ($PWD/app)" text
    mkdir debug symbols && objcopy --only-keep-debug "$file" debug/app.debug && strip -g "$file" -o symbols/app
    has "$(addrsweep --perf --symbols=debug <text)" " app::hot+0x"
    rm app
    has "$(addrsweep --perf --format=folded --symbols=debug <text)" ";main;app::relay;app::hot;app::spin "
    has "$(addrsweep --perf --format=folded --symbols=symbols <text)" ";main;app::hot "
}

@test "callers that perf left unknown are held against the code, and their sample is judged whole" {
    needs perf
    mkdir -p store/{1,2}
    echo '__asm__(".section .text.unlikely, \"ax\"; .fill 37, 1, 0x90");' >pad.cc
    g++ -O2 -g -fno-omit-frame-pointer pad.cc "$tests/cases/busy.cc" -o store/1/app
    cp "$(case_file busy)" store/2/app && strip store/2/app -o app
    # A sample in a prologue skips its caller, and may have none in the program to be judged by.
    profile | awk -v RS= -v ORS='\n\n' '/\/app\).*\/app\)/' >text
    cp store/1/app app
    run --separate-stderr -0 addrsweep --perf <text
    same "$(grep -F "$PWD/app" <<<"$output")" "$(grep -F "$PWD/app" text)"
    has "$stderr" "app: has no call where some callers return"
    run --separate-stderr -0 addrsweep --perf --format=folded --symbols=store <text
    same "$output|$(without_system_hints <<<"$stderr")" "$(addrsweep --perf --format=folded -e store/2/app <text)|"
    has "$output" ";main;app::relay;app::hot;app::spin "
    python3 "$tests/tools/in_pieces.py" 1 <(head -n 200 text) addrsweep --perf --symbols=store >got
    head -n 200 text | addrsweep --perf --symbols=store | cmp - got
}

@test "a large program at a fixed address, whose offsets are addresses too" {
    needs perf
    echo '__asm__(".section .text.unlikely, \"ax\"; .fill 5000000, 1, 0xcc");' >pad.cc
    g++ -O2 -g -no-pie -fno-omit-frame-pointer pad.cc "$tests/cases/busy.cc" -o whole && strip whole -o app
    profile >text
    run --separate-stderr -0 addrsweep --perf --format=folded -e whole <text
    has "$output" ";main;app::relay;app::hot;app::spin "
    lacks "$stderr" "left alone"
}

@test "a stale debug file does not win over a binary that the trace bears out" {
    build other gcc -O2 '-DPAD=".fill 40, 1, 0x90"' && objcopy --only-keep-debug other app.debug
    build app && ./app callback >log
    same "$(addrsweep --annotate -e app.debug <log)" "$(addrsweep --annotate <log)"
    strip app
    same "$(named -e app.debug <log)" ""
}

@test "nor over one that a profile bears out, but the right one wins over another build" {
    needs perf
    cat >deep.c <<'C'
volatile long sink;
#ifdef PAD
void pad(void) { __asm__(".fill 70, 1, 0x90"); }
#endif
void spin(void) { for (long i = 0; i < 60000000; i++) sink = i; }
void two(void) { spin(); }
void one(void) { two(); }
int main(void) { one(); }
C
    gcc -g deep.c -o right && gcc -g -DPAD deep.c -o stale
    for name in right stale; do
        mkdir "$name.d" && objcopy --only-keep-debug $name "$name.d/app.debug"
    done
    strip right -o app
    profile --show-mmap-events >text
    same "$(addrsweep --perf --format=folded --symbols=stale.d <text)" "$(addrsweep --perf --format=folded <text)"
    cp stale app
    has "$(addrsweep --perf --format=folded --symbols=right.d <text)" ";main;one;two;spin "
}

@test "eu-stack's frames around a signal" {
    build app gcc -O2 -no-pie
    at=$(printf %#018x "$(address_of app fault)")
    same "$(printf '%s\n' "#0  0x00007ffff7e0f050 __restore_rt" "#1  $at fault" | named -e app)" fault
    after=$(./app noreturn | sed -nE '4s|.*\[(0x\w+)\]|\1|p')
    same "$(printf '#0  0x00007ffff7ea73e0 _exit - libc.so.6\n#1  %#018x f - app\n' "$after" | named -e app)" last_call
}

@test "two builds at one path each answer for their own processes" {
    needs perf
    mkdir -p store/{1,2}
    cp "$(case_file busy)" store/1/app
    sed 's/spin/whirl/g' "$tests/cases/busy.cc" >other.cc && g++ -O2 -g -fno-omit-frame-pointer other.cc -o store/2/app
    perf --buildid-dir "$PERF_BUILDID_DIR" record -q -N --buildid-mmap -e cpu-clock:u -F 2000 -g -o perf.data -- \
        sh -c 'install store/1/app app; ./app & sleep 0.02; install store/2/app app; ./app; wait'
    perf --buildid-dir "$PERF_BUILDID_DIR" script --no-inline --show-mmap-events --show-task-events >text
    addrsweep --perf --symbols=store <text | awk '/^app/ { task = $2 } /app::(spin|whirl)/ { sub(/\+.*/, "", $2); print task, $2 }' | sort -u >seen
    same "$(cut -d' ' -f2 seen | sort | xargs)" "app::spin app::whirl"
    same "$(cut -d' ' -f1 seen | uniq | wc -l)" 2
}

@test "no message advises an option that was given" {
    build_moved app && ./app tail >log && build app && mkdir empty
    echo "#0 0x1 (/absent/x+0x10) (BuildId: 0123456789abcdef)" >>log
    while read -ra options; do
        addrsweep --annotate "${options[@]}" <log 2>messages >/dev/null
        has "$(<messages)" "/absent/x"
        for option in "${options[@]}"; do
            lacks "$(<messages)" " ${option:0:2}$([[ $option == --* ]] && sed 's/^--//; s/=.*//' <<<"$option")"
        done
    done < <(subsets -eapp --symbols=empty --sysroot=/)
}

@test "a run-time address of a PIE earns a hint" {
    build app
    run --separate-stderr -0 addrsweep -e app 0x55da402b1200 0x55da402b1300
    same "$(grep -c -- --load-address <<<"$stderr")" 1
    run --separate-stderr -0 addrsweep -e app --load-address=0x1000 0x55da402b1200
    same "$stderr" ""
}

@test "the same text in random pieces gives the same output" {
    needs perf
    build_moved app && ./app tail >old && build app
    for mode in "${modes[@]}"; do ./app "$mode" && cat old && echo "said the server"; done >log
    cp "$(case_file busy)" busy && program=(./busy)
    profile --show-mmap-events --show-task-events >whole && head -n 400 whole >text
    for job in "log --annotate" "text --perf" "text --perf --format=folded"; do
        read -ra words <<<"$job"
        addrsweep "${words[@]:1}" <"${words[0]}" >wanted
        grep -qE 'inner|app::spin' wanted
        for seed in 1 2 3; do
            python3 "$tests/tools/in_pieces.py" $seed "${words[0]}" addrsweep "${words[@]:1}" >got
            cmp got wanted
        done
    done
}
