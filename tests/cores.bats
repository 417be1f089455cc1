#!/usr/bin/env bats
# What many processors are used for, and that it never shows in the output.
load helpers

# alike INPUT ARGUMENT...: output, messages and status do not depend on the threads. Leaves `wanted`.
alike() {
    local jobs
    addrsweep --jobs=1 "${@:2}" <"$1" >wanted 2>wanted-messages || echo "status $?" >>wanted-messages
    for jobs in 2 8 64; do
        addrsweep --jobs=$jobs "${@:2}" <"$1" >got 2>messages || echo "status $?" >>messages
        cmp got wanted && cmp messages wanted-messages || return
    done
}

# Makes `plain` and `packed`, with so many units of a megabyte that a scout can start in. Each has a
# function of its number, which are listed in `names`.
large_pair() {
    local home=$cases/bulky units=()
    mkdir -p "$home"
    [[ -e $home/bulk ]] || python3 "$tests/tools/streams.py" ordinary "$home/stream" "$home/bulk"
    for ((unit = 1; unit <= $1; unit++)); do
        units+=("$home/$unit.o")
        [[ -e $home/$unit.o ]] ||
            python3 "$tests/tools/generate.py" bulky $unit "$home/bulk" | gcc -c -xassembler - -o "$home/$unit.o"
    done
    seq -f function%g "$1" | shuf --random-source="$home/stream" >names
    gcc -shared -nostdlib "${units[@]}" -o plain
    gcc -shared -nostdlib "${units[@]}" -o packed "${@:2}" -Wl,--compress-debug-sections=zlib
}

# bats test_tags=threads
@test "a long list with every kind of line reads alike on any number of threads" {
    file=$(generated 2 gcc -O2)
    code_addresses "$file" | python3 -c '
import random, sys
random.seed(1)
addresses = sys.stdin.read().split()
odd = ["%s\r\n", "%s\r", "%s\r\r\n", "\ufeff%s\n", " %s \n", "%s, main\n", "# %s\n\n", "%szz\n", "ffffff%.0s\n", "main+4%.0s\n"]
for line in range(90000):
    shape = random.choice(odd) if random.random() < [0, 0.001, 0.3][line // 5000 % 3] else "%s\n"
    sys.stdout.buffer.write((shape % random.choice(addresses)).encode())' >list
    alike list -afi -e "$file"
    grep -q 'not an address' messages
    (($(grep -c '^0x' wanted) > 85000))
    alike list --format=json -e "$file"
    alike list --load-address=0x10 --return-addresses -a -e "$file"
    for name in addr2line llvm-symbolizer; do
        ln -s "$ADDRSWEEP" $name
        ./$name -aip -e "$file" <list >got
        taskset -c 0 ./$name -aip -e "$file" <list | cmp - got
    done
}

# bats test_tags=threads
@test "perf's text reads alike on any number of threads" {
    needs perf
    cp "$(case_file busy)" app
    perf --buildid-dir "$PERF_BUILDID_DIR" record -q -e cpu-clock:u -F 4000 -g -o perf.data -- ./app
    perf --buildid-dir "$PERF_BUILDID_DIR" script --no-inline --show-mmap-events >once
    for ((size = 0; size < 3000000; size += 2 * $(wc -c <once))); do
        cat once && sed 's/$/\r/' once
    done >text
    alike text --perf --source-lines
    grep -q 'app::spin.*(inlined)' wanted
    alike text --perf --format=folded
}

# bats test_tags=threads
@test "a unit that is the whole job answers alike on any number of threads" {
    needs time
    file=$(generated 2 gcc -O2 -flto -flto-partition=one -shared -fPIC)
    code_addresses "$file" >addresses
    (($(wc -l <addresses) > 20000))
    alike addresses -afi -e "$file"
    grep -q inlined wanted
}

# bats test_tags=threads
@test "a section that threads inflate together answers as its plain twin, from either linker" {
    needs "clang and LLVM"
    ln -s "$(command -v ld.lld-22)" bin/ld.lld
    for linker in bfd lld; do
        large_pair 20 -fuse-ld=$linker
        alike names -f -e packed
        addrsweep -f -e plain <names | cmp - wanted
        grep -qx described20 wanted
    done
}

# bats test_tags=threads
@test "damage where a scout inflates is found by the checksum, and nothing is answered" {
    large_pair 20
    read -r start size < <(readelf -SW packed | sed -nE 's/.*debug_info +\w+ +\w+ (\w+) (\w+).*/\1 \2/p')
    for tenth in 3 6 9; do
        cp packed damaged
        printf 'damage' | dd of=damaged bs=1 seek=$((0x$start + 0x$size * tenth / 10)) conv=notrunc status=none
        alike names -e damaged
        same "$(sort -u wanted)" "??:0"
        has "$(<messages)" "corrupt compressed data"
    done
}

# bats test_tags=threads
@test "units that a conversation has put away come back, however often" {
    needs time
    large_pair 70
    for _ in {1..10}; do cat names; done >many
    addrsweep -af -e plain <many >wanted
    for jobs in 1 8; do
        python3 "$tests/tools/lockstep.py" addrsweep --jobs=$jobs -af -e packed <many | cmp - wanted
    done
}

# bats test_tags=unsanitized
@test "a conversation does not keep all of a large section, nor does a run on many threads" {
    needs time
    large_pair 100
    converse --jobs=2 -f -e packed
    for name in $(<names); do
        ask "$name" && hear
    done
    (($(awk '/RssAnon/ { print $2 }' "/proc/$pid/status") < 90 * 1024))
    ends_with 0
    (($(peak addrsweep --jobs=32 -f -e packed --input=names) < 75))
}

threads_started() {
    strace -fqo calls -e trace=clone,clone3 addrsweep --jobs=90 -afi "$@" >/dev/null
    grep -c CLONE_THREAD calls || true
}

# bats test_tags=unsanitized
@test "threads are started for the work that there is" {
    needs strace
    file=$(generated 2 gcc -O2)
    (($(threads_started -e "$file" unit3_0+{0..89}) <= 2))
    code_addresses "$file" >addresses
    (($(threads_started -e "$file" --input=addresses) > 2))
}

# A distant server with the debug files of 30 libraries, of which libN.so are the stripped copies.
distant_libraries() {
    needs_debuginfod
    mkdir served
    for number in {10..39}; do
        printf 'int f(int x) { return x + 1; }\nint g(void) { return 2; }\n' >"source$number.c"
        gcc -g -shared -nostdlib "-Wl,--build-id=0x${number}aabbcc" "source$number.c" -o "served/${number}aabbcc.debuginfo"
        objcopy -S "served/${number}aabbcc.debuginfo" "lib$number.so"
    done
    at=$(address_of served/10aabbcc.debuginfo f)
    mock distant served
}

# fetches_together ARGUMENT...: all 30 are answered, each is asked for once, and many at a time.
fetches_together() {
    rm -rf served/log "$DEBUGINFOD_CACHE_PATH"
    run --separate-stderr -0 addrsweep "$@" <input
    same "$(grep -o 'source[0-9]*\.c:1' <<<"$output" | xargs)|$stderr" "$(echo source{10..39}.c:1)|"
    same "$(cut -d' ' -f2 served/log | sort | uniq -d)" ""
    (($(sort -n served/log | awk 'END { print $1 }') >= 8))
}

@test "debug files are downloaded side by side, for a list, a log and a profile" {
    distant_libraries
    printf "./lib%d.so $at\n" {10..39} >input
    fetches_together -s
    printf "BUILDID:%daabbcc $at\n" {10..39} >input
    fetches_together -s
    for number in {10..39}; do
        echo "    #0 0x7f0000001000  (/gone/lib$number.so+$at) (BuildId: ${number}aabbcc)"
    done >input
    fetches_together -s --annotate
    printf "app 7 1.000000: 1 cycles:\n\t${at#0x} f+0x0 ($PWD/lib%d.so)\n\n" {10..39} >input
    fetches_together -s --perf --source-lines
}

@test "a file that the server lacks costs the other downloads nothing" {
    distant_libraries
    rm served/{11,25}aabbcc.debuginfo
    printf "./lib%d.so $at\n" {10..39} >input
    run --separate-stderr -0 addrsweep -s <input
    same "$(cut -d: -f1,2 <<<"$output" | xargs)" "$(echo source{10..39}.c:1 | sed -E 's/source(11|25).c:1/??:0/g')"
    same "$(cut -d' ' -f2 served/log | sort | uniq -d)" ""
}
