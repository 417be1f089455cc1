#!/usr/bin/env bats
# Valid files that are less usual: firmware, foreign objects, sparse DWARF and odd compression.
load helpers

thumb() {
    clang-22 --target=thumbv7em-none-eabi -g -Os -ffunction-sections -fno-unwind-tables "$@"
}

# Links firmware whose .itcm sections are stored after its .text, but run from the given address.
firmware() {
    echo "ENTRY(reset) SECTIONS { .text 0x8000000 : { *(.text*) } .itcm $1 : AT(0x8100000) { KEEP(*(SORT(.itcm.*))) }
          /DISCARD/ : { *(.ARM.exidx*) } }" >link.ld
    "${linker:-ld.lld-22}" --gc-sections -T link.ld "${@:2}" -o app
}

# naked PREFIX NAME BYTES: a line of C with a function of that size.
naked() {
    printf '%s __attribute__((naked)) void %s(void) { __asm__(".rept %d; nop; .endr; bx lr"); }\n' "$1" "$2" $(($3 / 2 - 1))
}

at_zero='__attribute__((section(".itcm.1")))'

# The function and the line at each address, which must not depend on whether functions are asked for.
places() {
    same "$(addrsweep -s -e app "$@")" "$(addrsweep -fs -e app "$@" | sed -n 'n;p')" >&2 &&
        addrsweep -fs -e app "$@" | cut -d: -f1,2 | xargs
}

# Each byte of FILE answers as it does in the other.
same_answers() {
    code_addresses "$1" >addresses
    addrsweep -afi -e "$1" <addresses >wanted
    grep -q 'inlined at' wanted
    addrsweep -afi -e "$2" <addresses 2>&1 | diff wanted -
}

@test "code that runs from below where it is stored" {
    needs "cross compilers"
    { naked "$at_zero" fast 8 && echo 'void reset(void) { fast(); }'; } >fw.c
    thumb -c fw.c
    for origin in 0 0x400; do
        linker=arm-linux-gnueabihf-ld firmware $origin fw.o
        [[ $(readelf -lW app | awk '$1 == "LOAD" { print $3; exit }') == 0x08* ]]
        same "$(places "$(printf %x $((origin + 2)))" fast+2 reset)" "fast fw.c:1 fast fw.c:1 reset fw.c:2"
        gzip -f app && mv app.gz app
        same "$(places fast+2 reset)" "fast fw.c:1 reset fw.c:2"
    done
}

@test "a debug file without segments" {
    cp "$(case_file gcc-dwarf5)" app
    objcopy --only-keep-debug app app.debug && strip app
    python3 "$tests/tools/reshape.py" unloaded app.debug
    same_answers "$cases/gcc-dwarf5" app
    same_answers "$cases/gcc-dwarf5" app.debug
    same "$(addrsweep -aS -e app.debug two+1)" "$(addrsweep -aS -e "$cases/gcc-dwarf5" two+1)"
}

@test "at address 0, discarded code of the same size does not answer" {
    needs "clang and LLVM"
    { naked "$at_zero" first 16 && echo 'void reset(void) { first(); }'; } >live.c
    { echo && echo && naked '' first_dead 16; } >dead.c
    naked '__attribute__((weak))' first 16 >weak.c
    cat dead.c live.c >both.c
    for linker in ld.lld-22 arm-linux-gnueabihf-ld; do
        for options in -gdwarf-4 '-gdwarf-5 -gdwarf-aranges' -gsplit-dwarf '-x c++'; do
            # shellcheck disable=SC2086
            thumb $options -c live.c dead.c both.c weak.c
            echo "$linker $options"
            entry=(-e "$(nm live.o | awk '/reset/ { print $3 }')")
            firmware 0 "${entry[@]}" dead.o live.o
            [[ $(places 0 e) == *first*' live.c:1 '*first*' live.c:1' ]]
            firmware 0 "${entry[@]}" both.o
            [[ $(places 4) == *first*' both.c:4' ]]
            lacks "$(places 4)" dead
            # Nothing tells a weak function from the one that has overridden it.
            firmware 0 "${entry[@]}" weak.o live.o
            lacks "$(places 4)" weak.c
        done
        # Nor does it answer for code that has no lines of its own.
        thumb -c dead.c && thumb -g0 -c live.c && firmware 0 dead.o live.o
        same "$(places 4)" "first ??:0"
    done
}

@test "at address 0, discarded code that ends with a live function does not answer" {
    needs "clang and LLVM"
    printf '%s\n' '.syntax unified' '.section .itcm.2, "ax"' '.globl isr' '.type isr, %function' 'isr: nop' nop 'bx lr' '.size isr, 6' >isr.S
    { naked '' dead 22 && naked "$at_zero" first 16 && echo 'void reset(void) { first(); }'; } >fw.c
    thumb -c fw.c isr.S && firmware 0 fw.o isr.o
    same "$(places 2 0x12)" "first fw.c:2 isr isr.S:6"
    thumb -g0 -c isr.S && firmware 0 fw.o isr.o
    same "$(places 2 0x12)" "first fw.c:2 isr ??:0"
}

@test "at address 0, a function that starts with inlined code has its own lines" {
    needs "clang and LLVM"
    # The first of the dead functions is longer, and the second is as long.
    printf '%s\n' 'volatile int v;' 'void before(void) { v = 1; v = 2; v = 3; v = 4; v = 5; v = 6; v = 7; v = 8; }' \
        'static inline __attribute__((always_inline)) void inner(void) { v += 4; }' \
        "$at_zero void reset(void) { inner();" 'v = 7; }' 'void after(void) { v += 5; v = 6; }' >fw.c
    thumb -c fw.c
    same "$(size_of fw.o after)" "$(size_of fw.o reset)"
    firmware 0 fw.o
    same "$(seq 0 $(($(size_of app reset) - 1)) | xargs printf '%x\n' | addrsweep -s -e app | cut -d: -f2 | uniq | xargs)" "3 5"
}

@test "at address 0, assembly answers unless discarded assembly fits as well" {
    needs "clang and LLVM"
    printf '%s\n' '.section .itcm.1, "ax"' '.globl reset' 'reset: nop' nop 'b reset' >boot.S
    printf '%s\n' '.section .text.unused, "ax"' nop nop >short.S
    printf '%s\n' '.section .text.unused, "ax"' nop nop nop nop .text nop >alike.S
    naked '' dead 6 >dead.c
    thumb -c boot.S short.S alike.S dead.c
    firmware 0 dead.o short.o boot.o
    same "$(places 2)" "reset boot.S:4"
    firmware 0 alike.o boot.o
    same "$(places 2)" "reset ??:0"
}

@test "objects for machines whose relocations libdwfl leaves undone" {
    needs "clang and LLVM"
    for target in bpf bpfeb loongarch64 mips{,el}-linux-gnu mips64{,el}-linux-gnuabi64 riscv{32,64}; do
        for version in 4 5; do
            echo "$target, DWARF $version"
            clang-22 -w --target="$target" -O2 -gdwarf-$version -c "$tests/cases/one.c" -o one.o
            llvm-nm-22 -S one.o | awk '$4 == "one" { print $1, $2 }' | {
                read -r start size && seq $((0x$start)) $((0x$start + 0x$size - 1))
            } >addresses
            llvm-symbolizer-22 -e one.o <addresses | sed 's/^.L0 $/one/' >wanted
            grep -qx leaf wanted
            addrsweep --dialect=llvm -e one.o <addresses | diff wanted -
        done
    done
    # llvm-symbolizer cannot relocate these.
    for target in xtensa msp430; do
        clang-22 --target=$target -ffunction-sections -O2 -g -c "$tests/cases/one.c" -o one.o
        has "$(addrsweep -fs -e one.o main)" $'main\none.c:'
    done
}

@test "compact relocations give what plain ones do" {
    needs "clang and LLVM"
    printf '%x\n' {0..400} >addresses
    for target in x86_64 i386 aarch64 armv7 riscv64 s390x powerpc64le; do
        clang-22 --target=$target -O2 -g -c "$tests/cases/one.c" -o plain.o
        clang-22 --target=$target -O2 -g -Wa,--crel,--allow-experimental-crel -c "$tests/cases/one.c" -o compact.o
        llvm-readelf-22 -S compact.o | grep -c '\.crel\.debug_info'
        addrsweep -fi -e plain.o <addresses >wanted
        grep -q 'inlined at' wanted
        addrsweep -fi -e compact.o <addresses | diff wanted -
    done
}

@test "an object's relocations are finished once, in a separate debug file too" {
    needs "clang and LLVM"
    clang-22 --target=loongarch64 -O2 -g -c "$tests/cases/three.c" -o whole.o
    llvm-objcopy-22 --only-keep-debug whole.o part.debug && llvm-objcopy-22 -g --add-gnu-debuglink=part.debug whole.o part.o
    printf '%x\n' {0..200} >addresses
    addrsweep -fi -e whole.o <addresses >wanted
    grep -q 'inlined at' wanted
    addrsweep -fi -e part.o <addresses | diff wanted -
    addrsweep -fi -e whole.o --input=addresses --input=addresses | diff <(cat wanted wanted) -
}

@test "a relocation that is not supported is refused by number" {
    clang-22 --target=lanai -O2 -g -c "$tests/cases/one.c" -o one.o
    run -1 addrsweep --format=json -e one.o 0
    has "$output" "one.o: relocation type 4 of machine 244 is not supported"
    has "$output" '"missing":"damaged"'
}

@test "the assembler's own labels hide no symbol" {
    needs "clang and LLVM"
    printf '%s\n' '.globl entry' entry: nop 'call entry' .Lloop: nop 'j .Lloop' >boot.s
    clang-22 --target=riscv64 -g -c boot.s
    llvm-readelf-22 -s boot.o | grep -c ' \.L'
    same "$(addrsweep -f -e boot.o {0..9} c | sed -n 'p;n' | uniq)" entry
}

@test "a unit without ranges, a call without a file, and a file that the opcodes define" {
    gcc -shared -nostdlib "$tests/cases/sparse.S" -o app
    same "$(addrsweep -fi -e app outer | xargs)" "outer game.js:10"
    same "$(addrsweep -fi --pretty-print -e app outer+2)" $'inner at late.js:12\n (inlined by) outer at ??:31'
    same "$(addrsweep --dialect=gnu -i -e app outer+2 | xargs)" "late.js:12 ??:31"
    gcc -c "$tests/cases/sparse.S" && objcopy -L outer sparse.o && ld -shared sparse.o -o app
    same "$(addrsweep --dialect=llvm -e app $(($(address_of app outer 2))) | xargs)" "inner late.js:12:0 outer ??:31:0"
}

@test "a unit without code takes none from those that share its lines" {
    needs "clang and LLVM"
    echo 'int data = 1;' >data.c
    for unit in data.c "$tests"/cases/{one,two,three}.c; do clang-14 -O2 -g -gdwarf-4 -emit-llvm -c "$unit"; done
    llvm-link-14 {data,one,two,three}.bc -o all.ir && clang-14 -S -x ir all.ir -o all.s && clang-14 all.s -o app
    python3 "$tests/tools/check_stacks.py" addrsweep ./app "leaf<mid<top<one" main
}

@test "paths from a build on Windows" {
    mkdir src && echo 'int main(void) { return 0; }' >src/t.c
    for version in 4 5; do
        for root in D:/work 'D:\work' '\\host\share'; do
            clang-22 -gdwarf-$version '-fdebug-compilation-dir=C:\build' "-fdebug-prefix-map=$PWD=$root" "$PWD/src/t.c" -o app
            same "$(addrsweep -e app main)" "$root/src/t.c:1"
            for old in "$root" "${root//\\//}/" "${root,,}"; do
                same "$(addrsweep "--prefix-map=$old=/home/u" -e app main)" /home/u/src/t.c:1
            done
        done
        printf '#line 1 "lib\\\\t.c"\n' | cat - src/t.c >t.c
        clang-22 -gdwarf-$version '-fdebug-compilation-dir=C:\build' t.c -o app
        same "$(addrsweep -s -e app main)" t.c:1
        same "$(addrsweep --prefix-map=C:/build=/w -e app main)" /w/lib/t.c:1
        same "$(addrsweep --prefix-map=C:/bui=/w -e app main)" 'C:\build/lib\t.c:1'
    done
}

@test "wide string offsets, a package past 4 GiB, and addresses with an offset" {
    needs "clang and LLVM"
    build() { clang-22 -O2 -g "${@:2}" -c "$tests"/cases/{one,two,three}.c && clang-22 {one,two,three}.o -o "$1"; }
    build plain
    build offsets -mllvm -minimize-addr-in-v5=Form
    llvm-dwarfdump-22 -v offsets | grep -c DW_FORM_LLVM_addrx_offset
    same_answers plain offsets
    build wide -gsplit-dwarf
    llvm-dwp-22 ./*.dwo --dwarf64-str-offsets-promotion=always -o wide.dwp && rm ./*.dwo
    same_answers plain wide
    for version in 4 5; do
        build plain -gdwarf-$version
        build far -gsplit-dwarf -gdwarf-$version
        llvm-dwp-22 ./*.dwo -o far.dwp && rm ./*.dwo
        python3 "$tests/tools/reshape.py" far far.dwp
        same_answers plain far
    done
}

@test "several zlib streams in one section" {
    for seed in {1..12}; do
        cp "$(case_file gcc-dwarf5)" app
        python3 "$tests/tools/reshape.py" streams app "$seed"
        same_answers "$cases/gcc-dwarf5" app
    done
}

@test "zstd files with skippable frames, a long window, or any ratio" {
    plain=$(case_file gcc-dwarf5)
    pzstd -q "$plain" -o parallel.zst
    same_answers "$plain" parallel.zst
    zstd -q --long=30 <"$plain" >long.zst
    same_answers "$plain" long.zst
    # The zeros take no memory.
    cp "$plain" sparse && truncate -s 300M sparse && zstd -q sparse
    (($(stat -c %s sparse.zst) < 300000000 / 5000))
    same_answers "$plain" sparse.zst

    head -c -20 long.zst >cut.zst
    run -1 addrsweep -e cut.zst 0
    has "$output" "cut.zst: corrupt compressed data"
}

# bats test_tags=unsanitized
@test "a zstd file that would not fit in memory is refused" {
    { cat "$(case_file gcc-dwarf5)" && head -c 200M <(yes); } | zstd -q >large.zst
    run -1 bash -c 'ulimit -v 300000 && addrsweep --jobs=1 -e large.zst 0'
    has "$output" "large.zst: would take more than half of the memory"
}
