#!/usr/bin/env bats
# A process that runs for months: files that change or turn up under it, and limits on what it keeps.
load helpers

# library NAME FILE [OPTION...]: its one function is NAME, in NAME.c. All have the same size.
library() {
    echo "int $1(int x) { return x + 1; }" >"$1.c"
    gcc -g -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro,--build-id "${@:3}" "$1.c" -o "$2"
    at=$(address_of "$2" "$1")
}

# Long enough for anything that was missing to be looked for again.
a_second_later() {
    sleep 1.1
}

@test "a path in the input means the file that is there now" {
    for id in -Wl,--build-id -Wl,--build-id=none; do
        library alpha alpha.so $id && library omega omega.so $id
        converse -s
        for put in "cp alpha.so lib" "cp omega.so lib" "install alpha.so lib" "cp -p omega.so lib" "ln -sf alpha.so lib"; do
            $put
            ask "./lib $at"
            [[ $put == *"${answer%%.c:*}.so lib" ]]
        done
        rm lib
        ask "./lib $at"
        same "$answer" "??:0"
        cp omega.so lib
        ask "./lib $at"
        has "$answer" omega.c
        ends_with 0
        rm lib
    done
}

@test "the same in a log and in a profile" {
    library alpha alpha.so && library omega omega.so
    for reader in "--annotate:#0 0x1 ($PWD/lib+$at)" "--perf --source-lines:app 7 1.000000: 1 cycles:  $(printf %16x "$at") ($PWD/lib+$at)"; do
        read -ra options <<<"${reader%%:*}"
        converse -s "${options[@]}"
        for name in alpha omega alpha; do
            cp $name.so lib
            ask "${reader#*:}" && hear
            has "$answer" $name.c
        done
        ends_with 0
    done
}

@test "an inode that is used again is not taken for the old file, however soon" {
    library alpha alpha.so && library omega omega.so
    gzip -n alpha.so omega.so
    python3 - "$at" <<'PY'
import subprocess, sys
from pathlib import Path
files = {name: Path(f"{name}.so.gz").read_bytes() for name in ("alpha", "omega")}
size = max(map(len, files.values()))
files = {name: data.ljust(size, b"\0") for name, data in files.items()} | {"??": bytes(size)}
child = subprocess.Popen(["addrsweep", "-s"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
for number, name in enumerate([*files] * 100):
    path = Path(f"file{number}")
    path.write_bytes(files[name])
    print(f"./{path} {sys.argv[1]}", file=child.stdin)
    answer = child.stdout.readline()
    assert answer.startswith(name), (number, answer)
    path.unlink()
PY
}

@test "a file that an option names is pinned, in every dialect, and a touch is no change" {
    library alpha alpha.so && library omega omega.so
    for dialect in "" --dialect=gnu "--dialect=llvm --output-style=JSON"; do
        read -ra words <<<"$dialect"
        cp alpha.so lib
        converse "${words[@]}" -s -e lib
        eventually grep -q '/lib$' "/proc/$pid/maps"
        for edit in "touch lib" "install omega.so lib" "rm lib"; do
            $edit
            ask "$at"
            has "$answer" alpha.c
        done
        ends_with 0
    done
}

@test "a pinned file that is overwritten or cut short gives no answers, whichever way it is asked" {
    needs time
    file=$(generated 2 gcc -O2)
    library omega omega.so
    last=$(nm -n "$file" | awk '$2 ~ /[Tt]/ && $3 ~ /^[a-z]/ { name = $3 } END { print name }')
    for edit in "cp omega.so app" "truncate -s 0 app" "truncate -s 9000 app" "dd if=/dev/urandom of=app bs=1k count=$(($(stat -c %s "$file") / 1024)) conv=notrunc status=none"; do
        for first in "./omega.so omega" main; do
            cp "$file" app
            converse --format=json -e app
            ask "$first"
            $edit
            for question in "$last" "$(address_of "$file" "$last")" "(.text)+9"; do
                ask "$question"
                same "$(jq -c '[.missing, .frames]' <<<"$answer")" '["damaged",[]]'
            done
            ask "./omega.so omega"
            has "$answer" omega.c
            same "$(<messages)" "addrsweep: app: changed while it was in use"
            ends_with 1
        done
    done
}

# bats test_tags=threads
@test "a file that changes while its answers are being printed costs only the rest of them" {
    needs "clang and LLVM"
    file=$(generated 2 gcc -O2)
    library omega omega.so
    code_addresses "$file" | sed "s|.*|./app &\n./omega.so $at|" | sed -n 1,60000p >list
    for edit in "truncate -s 0 app" "cp $(generated 2 clang-14 -O2) app"; do
        cp "$file" app
        addrsweep -f --pretty-print <list >wanted
        status=0
        # The pipe is full long before the batch is printed.
        addrsweep -f --pretty-print --input=list 2>messages | { head -c 1 && $edit && cat; } >got || status=$?
        same "$status|$(<messages)" "1|addrsweep: ./app: changed while it was in use"
        same "$(wc -l <got)" "$(wc -l <wanted)"
        same "$(sed -n '2~2p' got)" "$(sed -n '2~2p' wanted)"
        same "$(paste -d'\n' wanted got | sed -n '1~4p;2~4p' | paste - - | awk -F'\t' '$1 != $2 { print $2 }' | sort -u)" "?? at ??:0"
    done
}

# bats test_tags=threads
@test "files that are rewritten all the time give right answers or none, and never end the run" {
    needs time
    for build in "gcc -O2" "gcc -O2 -gz"; do
        read -ra command <<<"$build"
        file=$(generated 2 "${command[@]}")
        code_addresses "$file" | shuf -n 200 --random-source="$file" | sed 's|^|./app |' >list
        cp "$file" app
        addrsweep --format=json <list | jq -c .frames >wanted
        start sh -c "while :; do cat '$file' >app; sleep 0.003; done"
        for _ in {1..100}; do cat list && sleep 0.002; done | { addrsweep --format=json 2>messages || same $? 1; } >got
        kill "${background[-1]}"
        jq -c 'if .missing == "no-module" or .missing == "damaged" or .missing == "no-debug-info" then null else .frames end' got >frames
        same "$(wc -l <frames)" 20000
        same "$(for _ in {1..100}; do cat wanted; done | paste - frames | awk -F'\t' '$1 != $2 && $2 != "null"')" ""
    done
}

@test "a debug file that is overwritten is sought again, and so is a .dwo file" {
    library alpha alpha.so && library omega omega.so
    objcopy --only-keep-debug alpha.so kept && objcopy -g alpha.so lib && cp kept lib.debug
    converse -s -e lib
    ask "$at"
    cp omega.so lib.debug
    ask "$at"
    same "$answer" "??:0"
    cp kept lib.debug && a_second_later
    ask "$at"
    has "$answer" alpha.c
    ends_with 0

    gcc -O2 -g -gsplit-dwarf "$tests"/cases/{one,two,three}.c -o app
    converse --format=json -e app
    ask two
    cp app-one.dwo kept
    ask one+0x18
    wanted=$answer
    truncate -s 100 app-one.dwo
    ask one+0x19
    same "$answer" "$(addrsweep --format=json -e app one+0x19)"
    has "$(<messages)" "app-one.dwo: truncated file"
    ask two
    same "$(jq -r '.frames[-1].function' <<<"$answer")" two
    cp kept app-one.dwo && a_second_later
    ask one+0x18
    same "$answer" "$wanted"
    ends_with 1
}

@test "whatever was missing is looked for again once a second has passed" {
    mkdir away store
    gcc -O2 -g "$tests"/cases/{one,two,three}.c -o plain
    address=$(address_with plain leaf mid top one)
    objcopy -S plain stripped && objcopy --only-keep-debug plain away/stripped.debug
    cp plain shrunk && cp plain twin && dwz -m away/common -M common shrunk twin
    gcc -O2 -g -gsplit-dwarf "$tests"/cases/{one,two,three}.c -o split && mv split-*.dwo away/
    gcc -O2 -g -c "$tests/cases/one.c" -o away/object.debug && objcopy -g away/object.debug object
    gcc -O2 -g -Wl,--build-id=0xabcdef01 "$tests"/cases/{one,two,three}.c -o away/by-id
    cp plain away/a.out
    offset=$((address - $(address_of plain one)))
    questions=("./stripped $address" "./shrunk $address" "./split one+$offset" "./object one+$offset" "BUILDID:abcdef01 one+$offset" "$address")

    converse --format=json --debuginfo-path=:store
    for question in "${questions[@]}"; do
        ask "$question"
        lacks "$answer" '"leaf"'
    done
    mkdir -p store/.build-id/ab && mv away/by-id store/.build-id/ab/cdef01 && mv away/* .
    a_second_later
    for question in "${questions[@]}" "./stripped one+$offset"; do
        ask "$question"
        same "$question $(jq -c '[.frames[].function]' <<<"$answer")" "$question "'["leaf","mid","top","one"]'
    done
    ends_with 1
}

@test "the same for a kernel module, and for a library of a process" {
    needs time
    mkdir -p root/lib/modules/6.1.0-test/kernel
    gcc -O2 -g -c "$tests/cases/one.c" -o late.ko && cp late.ko root/lib/modules/6.1.0-test/kernel/other.ko
    converse --annotate -s --sysroot=root
    ask "CPU: 1 PID: 7 Comm: sh Not tainted 6.1.0-test #1"
    ask "RIP: 0010:one+0x0/$(size_of late.ko one) [late]"
    cp late.ko root/lib/modules/6.1.0-test/kernel/ && a_second_later
    ask "RIP: 0010:one+0x0/$(size_of late.ko one) [late]" && hear
    has "$answer" " at chain.h:"
    ends_with 0

    library alpha alpha.so
    printf '%x-%x r-xp 00000000 08:01 %d %s\n' 0x10000 0x12000 5 "$PWD/late.so" >maps
    converse -s -M maps
    ask "$(printf %x $((0x10000 + at)))"
    same "$answer" "??:0"
    cp alpha.so late.so && a_second_later
    ask "$(printf %x $((0x10000 + at)))"
    has "$answer" alpha.c
    ends_with 0
}

@test "a library of a process that is replaced before it is needed does not answer for the old one" {
    library alpha first.so && cp first.so second.so && library omega omega.so
    printf '%x-%x r-xp 00000000 08:01 %d %s\n' 0x10000 0x12000 5 "$PWD/first.so" 0x20000 0x22000 6 "$PWD/second.so" >maps
    converse -s -M maps
    ask "$(printf %x $((0x10000 + at)))"
    mv omega.so second.so
    ask "$(printf %x $((0x20000 + at)))"
    same "$answer|$(<messages)" "??:0|addrsweep: $PWD/second.so: replaced since the run began"
    ends_with 0
}

# A server that is silent for the build IDs that start with the given digits, and has the others.
flaky_server() {
    for number in 1 2 3 4 5; do
        library "name$number" "$number.debug" "-Wl,--build-id=0x0${number}aabbcc" && objcopy -S "$number.debug" "stripped$number"
    done
    mock silent-for "$@"
    export DEBUGINFOD_TIMEOUT=1
}

@test "debuginfod is given up only after time-outs in a row" {
    needs_debuginfod
    flaky_server 01 03
    same "$(printf "./stripped%d $at\n" 1 2 3 4 | addrsweep -s 2>/dev/null | cut -d: -f1 | xargs)" "?? name2.c ?? name4.c"
}

@test "debuginfod is tried again after a pause" {
    needs_debuginfod
    flaky_server 01 02
    converse -s
    for number in 1 2 3; do
        ask "./stripped$number $at"
        same "$answer" "??:0"
    done
    same "$(grep -c 'does not answer' messages)" 3
    for _ in {1..60}; do
        ask "./stripped3 $at"
        [[ $answer == '??:0' ]] || break
        sleep 0.5
    done
    has "$answer" name3.c
    ends_with 0
}

@test "messages survive a full stderr that does not block" {
    printf '/no/such/%d 10\n' {1..5000} >list
    python3 - <<'PY'
import os, subprocess, time
heard, said = os.pipe()
os.set_blocking(said, False)
subprocess.Popen(["addrsweep", "--stats", "--input=list"], stdout=subprocess.DEVNULL, stderr=said)
os.close(said)
time.sleep(0.3)
text = os.fdopen(heard).read()
assert text.count("No such file") == 5000 and "time:" in text
PY
}

# fleet COUNT: so many stripped libraries with their debug files, and a list that asks each once.
fleet() {
    library copy00000 model
    objcopy --only-keep-debug model debug && objcopy -S model lib
    python3 "$tests/tools/fleet.py" "$1" "$(build_id_of model)" lib debug
    python3 -c "
import os
for number in range($1):
    os.rename(f'debug.{number}', f'lib.{number}.debug')
    print(f'./lib.{number} $at')" >list
}

# bats test_tags=threads
@test "more modules than may be open, each asked twice, under a limit on descriptors" {
    needs time
    fleet 9000
    cat list list >twice
    (ulimit -n 32 && addrsweep --stats -f <twice 2>stats) | sed -n '1~2p' >got
    printf 'copy%05d\n' {0..8999} {0..8999} | cmp - got
    (($(statistic 'files opened' stats) > 2 * 9000))

    mapfile -t arguments < <(sed 's/^/CODE /' list)
    same "$(addrsweep --dialect=llvm --output-style=JSON "${arguments[@]}" | jq -r '.[].Symbol[0].FunctionName')" "$(head -9000 got)"
}

# bats test_tags=unsanitized
@test "peak memory does not follow the number of modules" {
    needs time
    # The heap takes a few rounds of closing and opening to reach its lasting size.
    fleet 54000
    head -18000 list >third
    (($(peak addrsweep -f --input=list) < $(peak addrsweep -f --input=third) * 11 / 10))
}

# bats test_tags=unsanitized
@test "nor their size" {
    needs time
    library copy00000 small
    head -c 300M /dev/zero >zeros && objcopy --add-section .debug_addr=zeros small large && objcopy --compress-debug-sections=zlib large model
    rm zeros large
    python3 "$tests/tools/fleet.py" 16 "$(build_id_of model)" model
    printf "./model.%d $at\n" {0..15} >list
    # Kept, they would take 4,800 MB.
    (($(peak addrsweep -f --input=list) < 3000))
}

# bats test_tags=unsanitized
@test "nor the number of absent paths, kernel releases, processes or lines" {
    needs time
    mkdir -p tree root/lib/modules && touch tree/{1..200}"$(printf 'x%.0s' {1..200})".ko
    for release in {1..400}; do cp -al tree "root/lib/modules/6.$release"; done
    while IFS='|' read -r options count line; do
        read -ra words <<<"$options"
        for part in 1 4; do
            seq $((count * part)) | sed "s|.*|$line|" >"input$part"
        done
        small=$(peak addrsweep "${words[@]}" --input=input1 2>/dev/null) large=$(peak addrsweep "${words[@]}" --input=input4 2>/dev/null)
        echo "$line: $small and $large MB"
        ((large < small * 12 / 10 + 4))
    done <<'KINDS'
-f|220000|/no/such/& 10
--annotate|130000|Module m& with build-id aabbccdd\n/no/such/&(+0x10)[0x10010]
--annotate --sysroot=root|100|CPU: 1 PID: 7 Comm: sh Not tainted 6.& #1\nRIP: 0010:f+0x1/0x2 [absent]
--perf|150000|a & 1.000000: PERF_RECORD_MMAP2 &/&: [0x1000(0x1000) @ 0 0:0 1 0]: r-xp /no/such/&
--annotate|4000000|
--perf|4000000|
KINDS
}

# bats test_tags=unsanitized
@test "a large compressed file is never in memory whole, if one batch is all that is asked of it" {
    python3 "$tests/tools/generate.py" bulky 1 | grep -v globl | gcc -c -xassembler - -o unit.o
    mapfile -t units < <(printf 'unit.o\n%.0s' {1..160})
    gcc -shared -nostdlib -Wl,--compress-debug-sections=zlib "${units[@]}" -o large
    nm large | sed -n 's/ t function1$//p' >addresses
    same "$(addrsweep -s -e large <addresses | uniq -c | xargs)" "160 unit1.c:1"
    # Each unit has a megabyte.
    (($(peak addrsweep -f -e large --input=addresses) < 80))
}

# bats test_tags=unsanitized
@test "a module that goes unused is closed, even while no input comes, unless it is pinned" {
    gcc -shared -fPIC -D_GNU_SOURCE "$tests/cases/hurry.c" -o hurry.so
    library alpha pinned.so && library omega named.so
    LD_PRELOAD=$PWD/hurry.so converse -s -e pinned.so
    ask "./named.so $at"
    grep -q named.so "/proc/$pid/maps"
    eventually sh -c "! grep -q named.so /proc/$pid/maps"
    grep -q pinned.so "/proc/$pid/maps"
    ask "./named.so $at"
    has "$answer" omega.c
    ends_with 0
}

@test "a debug file that changed in an earlier batch costs no answer" {
    echo 'static inline int leaf(int x) { return x * x; } int one(int x) { return leaf(x) + 1; }' >a.c
    echo 'int main(void) { return 0; }' >b.c
    gcc -O2 -g -gsplit-dwarf -c a.c b.c && gcc a.o b.o -o split
    gcc -O2 -g -Wl,--build-id=none a.c b.c -o linked && objcopy --only-keep-debug linked linked.debug
    objcopy -g --add-gnu-debuglink=linked.debug linked
    for pair in split:a.dwo linked:linked.debug; do
        converse --pretty-print -fis -e "${pair%:*}"
        ask one && hear && ask main
        touch "${pair#*:}"
        ask one
        has "$answer" "leaf at a.c"
        hear
        ends_with 0
        same "$(<messages)" ""
    done
}

@test "the .dwo files of other builds are not kept mapped" {
    needs time
    echo 'int main(void) { return 0; }' >a.c && echo 'int other(void) { return 1; }' >b.c
    gcc -g -gsplit-dwarf -c a.c b.c && gcc a.o -o app
    cp b.dwo a.dwo
    converse -i -e app
    for _ in 1 2 3 4; do
        ask main
        cp b.dwo new && mv new a.dwo && a_second_later
    done
    ask main && ask main
    same "$(grep -c a.dwo "/proc/$pid/maps")" 1
    ends_with 0
}

@test "an archive is followed when it is renamed" {
    library alpha alpha.so && library omega omega.so
    gcc -g -c alpha.c omega.c && ar rc old.a alpha.o omega.o && ar rc new.a omega.o alpha.o
    converse -s -e old.a
    ask 0
    has "$answer" alpha.c
    mv old.a moved.a && cp new.a moved.a
    ask 0
    same "$answer" "??:0"
    ends_with 1
}

@test "a build ID still finds a file that was named by its path and closed since" {
    library omega omega.so && library alpha alpha.so
    python3 -c 'import shutil
for n in range(8400): shutil.copy("omega.so", f"{n}.so")'
    { echo "./alpha.so $at" && seq -f "./%g.so $at" 0 8399 && echo "BUILDID:$(build_id_of alpha.so) $at"; } >requests
    has "$(addrsweep -s <requests | tail -n1)" alpha.c
}
