#!/usr/bin/env bats
# Finding code in cores and processes, and debug files on disk and on servers.
load helpers

stripped_copy() {
    cp "$(case_file debuglink)" app
    id=$(build_id_of app)
    address=$(address_of "$cases/debuglink.debug" one 0x18)
    wanted=$(addrsweep -fi -e "$(case_file gcc-dwarf5)" "$address")
}

@test "a debug file is found by its link, in each place" {
    stripped_copy
    for place in . .debug; do
        mkdir -p $place && cp "$cases/debuglink.debug" $place/
        same "$(addrsweep -fi -e app "$address")" "$wanted"
        rm $place/debuglink.debug
    done
    for place in tree "tree$PWD" "tree/${PWD##*/}"; do
        mkdir -p "$place" && cp "$cases/debuglink.debug" "$place/"
        same "$(addrsweep -fi -e "$PWD/app" --debuginfo-path="/nowhere:$PWD/tree" "$address")" "$wanted"
        same "$(cd bin && addrsweep -fi -e ../app --debuginfo-path=../tree "$address")" "$wanted"
        rm "$place/debuglink.debug"
    done
}

@test "a debug file is found by build ID, under an absolute or a relative path" {
    stripped_copy
    mkdir -p "store/.build-id/${id:0:2}" && cp "$cases/debuglink.debug" "store/.build-id/${id:0:2}/${id:2}.debug"
    same "$(addrsweep -fi -e app --debuginfo-path=store "$address")" "$wanted"
    same "$(addrsweep -fi -e app --debuginfo-path="$PWD/store" "$address")" "$wanted"
}

@test "a debug file from another build is refused, by build ID or by checksum" {
    stripped_copy
    cp "$(case_file gcc-dwarf4)" debuglink.debug
    run --separate-stderr -0 addrsweep -e app "$address" "$address"
    same "$output|$stderr" $'??:0\n??:0|addrsweep: app: ignoring ./debuglink.debug: its build ID differs'

    objcopy -R .note.gnu.build-id app
    has "$(addrsweep -e app "$address" 2>&1)" "its checksum differs"
    has "$(addrsweep -e app --debuginfo-path=-: "$address")" chain.h
    cp "$cases/debuglink.debug" .
    same "$(addrsweep -fi -e app "$address")" "$wanted"
}

@test "a dwz file is found in a .dwz directory of the path" {
    gcc -O2 -g "$tests"/cases/{one,two,three}.c -o app && cp app twin && cp app plain
    mkdir -p store/.dwz && dwz -m store/.dwz/shared -M /nowhere/.dwz/shared app twin
    has "$(addrsweep -fi -e app one+0x18)" "?? inlined"
    same "$(addrsweep -fi -e app --debuginfo-path="$PWD/store" one+0x18)" "$(addrsweep -fi -e plain one+0x18)"
}

@test "a library that was moved after its debug file was split off" {
    for base in 0 0x3000000; do
        gcc -O2 -g -shared -fPIC -Wl,-Ttext-segment=$base,--build-id=0xabcdef01 "$tests"/cases/{one,two,three}.c -o "at$base"
    done
    objcopy --only-keep-debug at0 moved.debug && objcopy -S at0x3000000 moved
    code_addresses moved >addresses
    same "$(addrsweep -afiS -e moved <addresses)" "$(addrsweep -afiS -e at0x3000000 <addresses)"
}

@test "a program that patchelf has given a new first segment" {
    needs patchelf
    cp "$(case_file crash-nopie)" app
    objcopy --only-keep-debug app app.debug && objcopy -S app
    patchelf --set-rpath "/$(printf 'x%.0s' {1..3000})" app
    code_addresses "$cases/crash-nopie" | tail -200 >addresses
    diff <(addrsweep -afiS -e app <addresses) <(addrsweep -afiS -e "$cases/crash-nopie" <addresses)
}

# Starts a program that waits, and lists addresses in it, its libraries and its vDSO.
waiting_process() {
    cp "$(case_file crash)" app
    start ./app wait
    pid=$!
    eventually grep -q '^State:.*sleeping' "/proc/$pid/status"
    eventually grep -q libc "/proc/$pid/maps"
    base=0x$(sed -n '1s/-.*//p' "/proc/$pid/maps")
    fault=$(printf %#x $((base + $(address_with app poke writer))))
    {
        code_addresses app | while read -r address; do printf '%#x\n' $((base + address)); done
        awk -F- '/r-xp.*(vdso|ld-linux)/ { print $1 }' "/proc/$pid/maps" | while read -r start; do
            for ((offset = 0; offset < 0x1000; offset += 48)); do printf '%#x\n' $((0x$start + offset)); done
        done
        echo 0x10
    } >addresses
}

# The options name the same space to both programs.
agrees_with_eu() {
    [[ $(addrsweep -fs "$@" "$fault") == "poke inlined at crash.c:$(line_of crash.c @poke):"*" in writer"* ]]
    same "$(addrsweep -a "$@" writer+4)" "$(eu-addr2line -a "$@" writer+4)"
    diff <(addrsweep -ax "$@" <addresses | sed -n '1~3p;2~3p') <(eu-addr2line -ax "$@" <addresses | sed -n '1~3p;2~3p')
}

@test "a live process, and a copy of its maps" {
    waiting_process
    agrees_with_eu -p "$pid"
    cp "/proc/$pid/maps" maps
    sed -i /vdso/d maps
    agrees_with_eu -M maps
    run -1 addrsweep -p 2147483647 10
    has "$output" "No such process"
}

@test "a core dump, with and without -e, and compressed" {
    needs gdb
    waiting_process
    gcore -o core "$pid" >/dev/null 2>&1
    agrees_with_eu --core "core.$pid"
    mv app moved
    agrees_with_eu --core "core.$pid" -e moved
    zstd -q "core.$pid"
    has "$(addrsweep -f --core "core.$pid.zst" -e moved "$fault")" poke
    same "$(addrsweep --format=json --core "core.$pid" "$fault" | jq -c '[.missing, .build_id]')" "[\"no-module\",\"$(build_id_of moved)\"]"
    run -1 addrsweep --core moved 10
    has "$output" "not a core dump"
}

@test "a kernel and its modules on disk" {
    mkdir -p release/kernel
    cp "$(case_file kernel)" release/vmlinux && cp "$(case_file rel-sections.o)" release/kernel/extra.ko
    printf '%s\n' one+0x18 in_init+4 >addresses
    run -0 addrsweep -afiS "-K$PWD/release" <addresses
    has "$output" in_init+0x4
    same "$output" "$(eu-addr2line -afiS "-K$PWD/release" <addresses)"

    mkdir -p root/usr/lib/debug/{boot,lib/modules/9.9}
    mv release/vmlinux root/usr/lib/debug/boot/vmlinux-9.9 && mv release/kernel root/usr/lib/debug/lib/modules/9.9/
    same "$(addrsweep -fiS --sysroot=root -K9.9 <addresses)" "$(grep -v ^0x <<<"$output")"
}

@test "the running kernel" {
    needs root
    # Its own vmlinux is rarely at hand, so another program stands in, by release and by build ID.
    id=$(python3 -c "
import re
print(re.search(rb'\x14\0{3}\x03\0{3}GNU\0(.{20})', open('/sys/kernel/notes', 'rb').read(), re.S)[1].hex())")
    mkdir -p store/boot "store/.build-id/${id:0:2}"
    file=store/boot/vmlinux-$(uname -r)
    gcc -O2 -g -nostdlib -static -fno-pie -mcmodel=kernel "-Wl,-Ttext-segment=0xffffffff81000000,-e,main,--build-id=0x$id" "$tests"/cases/{one,two,three}.c -o "$file"
    cp "$file" "store/.build-id/${id:0:2}/${id:2}"
    start=0x$(awk '$3 == "_text" { print $1 }' /proc/kallsyms)
    address=$(printf %x $((start + $(address_with "$file" leaf mid top one) - 0xffffffff81000000)))
    run --separate-stderr -0 addrsweep -fi -k --debuginfo-path="$PWD/store" "$address"
    same "$output" "$(addrsweep -fi -e "$file" "$(address_with "$file" leaf mid top one)")"
}

@test "debuginfod serves debug files, by the binary or by --build-id" {
    needs_debuginfod
    stripped_copy
    mkdir served && cp "$cases/debuglink.debug" served/
    serve served "$id"
    same "$(addrsweep --no-debuginfod -e app "$address")" "??:0"
    [[ ! -e $DEBUGINFOD_CACHE_PATH ]]
    same "$(addrsweep -fi -e app "$address" 2>&1)" "$wanted"
    rm -r "$DEBUGINFOD_CACHE_PATH"
    same "$(addrsweep -fi --build-id="$id" "$address" 2>&1)" "$wanted"
    same "$(addrsweep -e "$(case_file symtab-only)" one 2>&1)" "??:0"
}

@test "debuginfod serves dwz files" {
    needs_debuginfod
    mkdir served
    gcc -O2 -g "$tests"/cases/{one,two,three}.c -o app && cp app twin && cp app plain
    dwz -m served/shared -M /nowhere/shared app twin
    id=$(build_id_of served/shared)
    serve served "$id"
    same "$(addrsweep -fi -e app one+0x18)" "$(addrsweep -fi -e plain one+0x18)"
}

@test "debuginfod serves the executables of a core" {
    needs_debuginfod
    waiting_process
    gcore -o core "$pid" >/dev/null 2>&1
    mkdir served && mv app served/
    id=$(build_id_of served/app)
    serve served "$id"
    has "$(addrsweep -f --core "core.$pid" "$fault")" "poke inlined"
}

@test "a server that is down, silent or wrong costs one message and no wrong answer" {
    needs_debuginfod
    stripped_copy
    ask() {
        run --separate-stderr -0 timeout 60 addrsweep -e app "$address" "$address"
        same "$output|${#stderr_lines[@]}" $'??:0\n??:0|1'
        has "$stderr" "$1"
        rm -rf port "$DEBUGINFOD_CACHE_PATH"
    }
    DEBUGINFOD_URLS=http://127.0.0.1:$(free_port) ask "debuginfod: Connection refused"
    mock silent && DEBUGINFOD_TIMEOUT=1 ask "does not answer"
    mock serve "$(case_file gcc-dwarf4)" && ask "its build ID differs"
    mock serve "$tests/cases/one.c" && ask "not a valid ELF file"
}

@test "a slow download shows progress on a terminal" {
    needs_debuginfod
    stripped_copy
    mock slow "$cases/debuglink.debug"
    output=$(script -qec "addrsweep -e app $address" /dev/null)
    has "$output" "downloading for app"
    has "$output" chain.h
}
