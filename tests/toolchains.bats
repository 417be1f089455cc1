#!/usr/bin/env bats
# Every kind of build gives the answers that its source implies, at every byte of its code.
load helpers

chain=("leaf<mid<top<one" "leaf<mid<top<two" "leaf<mid<three_static" main)

# check CASE... -- STACK...
check() {
    local names=()
    while [[ $1 != -- ]]; do
        names+=("$1")
        shift
    done
    for name in "${names[@]}"; do
        echo "case $name"
        python3 "$tests/tools/check_stacks.py" addrsweep "$(case_file "$name")" "${@:2}"
    done
}

# twins PLAIN VARIANT...: the variants answer exactly as the plain build does.
twins() {
    local plain
    plain=$(case_file "$1")
    if [[ $1 == *.o ]]; then printf '%x\n' {0..300}; else code_addresses "$plain"; fi >addresses
    addrsweep -afixF -e "$plain" <addresses >wanted
    grep -q 'inlined at' wanted
    for name in "${@:2}"; do
        echo "case $name"
        addrsweep -afixF -e "$(case_file "$name")" <addresses 2>&1 | diff wanted -
    done
}

@test "DWARF 2 to 5, 32- and 64-bit, from gcc" {
    check gcc-dwarf{2,3,4,5,64} gcc-{g1,nopie,so-based} gcc-relative-compdir{4,5} gcc-empty-compdir -- "${chain[@]}"
}

@test "DWARF 2 to 5, 32- and 64-bit, from clang" {
    needs "clang and LLVM"
    check clang-{aranges,dwarf2,dwarf4,dwarf64,line-tables-only,no-compdir} -- "${chain[@]}"
    check clang-line0 -- merged report
}

@test "units are found with .debug_aranges absent or partial" {
    needs "clang and LLVM"
    check clang-{no-aranges,bb-sections} mixed-partial-aranges gcc-no-aranges -- "${chain[@]}"
}

@test "discarded code never answers, whatever its tombstone" {
    needs "clang and LLVM"
    check gc-{bfd,bfd-dwarf4,gold,lld,lld-minus1,lld-minus2} -- "leaf<mid<top<live" main
    check gc-bfd-dead-cu -- "${chain[@]}"
}

@test "real code at address 0 answers, even under discarded code" {
    needs "clang and LLVM"
    check live-code-at-0 gc-dead-cu-code-at-0 -- "${chain[@]}"
    check gc-live-code-at-0 -- "leaf<mid<top<live" main
    same "$(addrsweep -f -e "$(case_file gc-live-code-at-0)" 0 | head -1)" main
}

@test "a discarded function that keeps its offset does not answer for live code" {
    needs "clang and LLVM"
    {
        echo 'volatile int sink;'
        echo '__attribute__((section(".text.startup"))) int main(void) { return sink; }'
        for number in {1..150}; do echo "void dead$number(void) { __asm__(\".skip 61\"); }"; done
    } >many.c
    gcc -O2 -g -fuse-ld=gold -Wl,--gc-sections many.c -o gold
    for linker in bfd lld-14; do
        clang-14 -O2 -g -mllvm -minimize-addr-in-v5=Ranges -fuse-ld=$linker -Wl,--gc-sections many.c -o $linker
    done
    for file in gold bfd lld-14; do
        has "$(addrsweep -fs -e $file main)" $'main\nmany.c:2:'
    done
}

@test "at address 0, the function of the symbol's size beats discarded ones of every other" {
    needs "clang and LLVM"
    for size in {1..40}; do echo "void dead$size(void) { __asm__(\".skip $((size + 8))\"); }"; done >dead.c
    printf '%s\n' 'int next(void);' '__attribute__((section(".text.startup"))) void _start(void) { next(); }' 'int next(void) { return 1; }' >boot.c
    for compiler in gcc clang-14; do
        $compiler -O1 -fno-inline -g -nostdlib -static -ffunction-sections -Wl,--gc-sections,-Ttext=0,--build-id=none dead.c boot.c -o firmware
        has "$(addrsweep -fs -e firmware 0)" $'_start\nboot.c:2'
    done
}

@test "units that share a line program" {
    needs "clang and LLVM"
    for unit in one two three; do clang-14 -O2 -g -gdwarf-4 -emit-llvm -c "$tests/cases/$unit.c"; done
    llvm-link-14 ./*.bc -o all.ir && clang-14 -S -x ir all.ir -o all.s && clang-14 all.s -o shared
    same "$(readelf --debug-dump=info shared | grep -c 'DW_AT_stmt_list *: 0\(x0\)\?$')" 3
    python3 "$tests/tools/check_stacks.py" addrsweep ./shared "${chain[@]}"
}

@test "a folded function answers with its own lines" {
    needs "clang and LLVM"
    check icf-lld -- --folded "leaf<twin_a" twin_a
    check icf-gold -- --folded main
    # Whether functions are asked for makes no difference to the line.
    for name in icf-lld icf-gold; do
        code_addresses "$(case_file $name)" >addresses
        same "$(addrsweep -e "$cases/$name" <addresses)" "$(addrsweep -f -e "$cases/$name" <addresses | sed -n 'n;p')"
    done
}

@test "of several copies of a function, the one that was kept answers" {
    needs "clang and LLVM"
    check comdat-same dwz-comdat -- "leaf<mid<top<shared_fn"
    first=$(line_of comdat_size.cc 'a = 1')
    for name in comdat-same-size comdat-unlisted-first; do
        file=$(case_file $name)
        has "$(addrsweep -s -e "$file" _Z9shared_fnv)" "comdat_size.cc:$first:"
        has "$(addrsweep -s -e "$file" _Z9shared_fnv+10)" "comdat_size.cc:$((first + 1)):"
    done
}

@test "link-time optimisation" {
    needs "clang and LLVM"
    check lto-gcc lto-clang -- "leaf<two_small<main" "leaf<mid<top<one"
}

@test "functions inside namespaces, classes and other functions" {
    needs "clang and LLVM"
    check cxx-local-{gcc,gcc-O0,clang} gcc-type-units{4,5} clang-type-units -- \
        "leaf<mid<in_namespace" "leaf<in_anonymous" "leaf<mid<method" "leaf<method" "leaf<operator()" "leaf<operator()<host"
    check cxx-lambda-elsewhere -- "operator()<apply"
    check nested-c -- "leaf<mid<inner"
}

@test "hot and cold parts, and outlined regions" {
    check hot-cold -- --folded "leaf<check<work" "leaf<mid<scaled"
    check outlined -- "leaf<mid<spread"
}

@test "Rust" {
    needs "other languages"
    check rust-default-mangling rust-v0 -- "poke<operator()<operator()<"{free_fn,run}
}

@test "Go" {
    needs "other languages"
    check go -- "leaf<mid<work"
}

@test "Fortran" {
    needs "other languages"
    check fortran-module -- "bump<never_inlined"
    check fortran-module-O0 -- bump helper
}

@test "Ada" {
    needs "other languages"
    check ada -- "bump<sweep"
}

@test "other machines, of either byte order" {
    needs "cross compilers"
    check i386 aarch64 s390x riscv64 powerpc64 thumb -- "${chain[@]}"
}

@test "relocatable files and archives" {
    needs "clang and LLVM"
    check rel-{sections,clang,riscv64,thumb}.o -- "leaf<mid<top<in_text" "leaf<mid<in_init" "leaf<in_exit"
    check rel-function-sections.o -- "leaf<mid<three_static"
    check rel-partial-link.o -- "${chain[@]}" "leaf<mid<in_init"
    check archive.a -- "${chain[@]}"
}

@test "compressed and stripped files answer as their plain twin" {
    twins gcc-dwarf5 compress-{zlib,zdebug,zstd,whole} debuglink
    twins rel-sections.o rel-{zlib,zstd,debuglink}.o rel.ko.{xz,gz,zst}
}

@test "dwz files answer as their plain twin" {
    twins gcc-dwarf5 dwz-{single,alt,alt-relative,alt-compressed,debug-sup}
    twins comdat-same dwz-comdat
}

@test "split DWARF answers as its plain twin" {
    needs "clang and LLVM"
    twins gcc-dwarf5 dwo-gcc5 dwo-compressed
    twins gcc-dwarf4 dwo-gcc4 dwp-gcc4
    twins clang-no-aranges dwo-clang5 dwo-clang-single dwp-clang5
    twins clang-dwarf4 dwo-clang4 dwp-clang4
    twins cxx-local-gcc dwo-type-units
}

@test "without its .dwo files, a skeleton gives what it has" {
    needs "clang and LLVM"
    check dwo-missing -- --flat one main
    check dwo-missing-skeleton-inlines -- "${chain[@]}"
}

@test "a .dwo file from another build is refused" {
    cp "$tests"/cases/{rel.c,chain.h} .
    gcc -O2 -g -gsplit-dwarf -fPIC -c rel.c && gcc -shared rel.o -o lib.so
    gcc -O1 -g -gsplit-dwarf -c rel.c -Din_text=renamed
    run --separate-stderr -0 addrsweep -fi -e lib.so in_text in_init
    lacks "$output" inlined
    same "$stderr" "addrsweep: lib.so: ignoring ./rel.dwo: it is from another build"
}

@test "without its dwz file, the outermost function goes by its symbol" {
    file=$(case_file dwz-alt-missing)
    address=$(address_with "$(case_file gcc-dwarf5)" leaf mid top one)
    run -0 addrsweep -fis -e "$file" "$address"
    has "${lines[0]}" "?? inlined at chain.h:$(line_of chain.h 'leaf(i)'):"
    same "${lines[6]}" one
}

@test "files with only symbols" {
    for name in symtab-only minidebuginfo dynsym-only; do
        same "$(addrsweep -fS -e "$(case_file $name)" one+2)" $'one+0x2\n??:0'
    done
    same "$(addrsweep -f -e "$cases/minidebuginfo" three_static)" $'three_static\n??:0'
}

@test "Thumb functions start at even addresses, and mapping symbols are passed over" {
    needs "cross compilers"
    file=$(case_file thumb-symtab-only)
    start=$(($(readelf -sW "$file" | awk '$8 == "main" { print "0x" $2 }') - 1))
    same "$(addrsweep -S -e "$file" "$(printf %x $start)" "$(printf %x $((start + 2)))")" $'main\n??:0\nmain+0x2\n??:0'
}

@test "a ppc64 function is found by its code and by its descriptor" {
    needs "cross compilers"
    file=$(case_file powerpc64)
    has "$(addrsweep -xs -e "$file" one)" $'one (.text)\nchain.h:'
    same "$(addrsweep -x -e "$file" "$(address_of "$file" one)")" $'one (.opd)\n??:0'
}

@test "a relative compilation directory comes twice as in eu-addr2line, but once in JSON" {
    needs "clang and LLVM"
    for name in gcc-relative-compdir{4,5}; do
        file=$(case_file "$name")
        has "$(addrsweep -e "$file" main)" ./build/./build/one.c:
        same "$(addrsweep --format=json -e "$file" main | jq -r '.frames[0].file')" ./build/one.c
    done
    same "$(addrsweep -e "$(case_file clang-no-compdir)" main | cut -d: -f1)" src/one.c
}

@test "padding and empty ranges belong to no function" {
    needs "clang and LLVM"
    file=$(case_file gcc-dwarf5)
    run -0 addrsweep -fi -e "$file" "$(address_of "$file" two "$(size_of "$file" two)")"
    same "${lines[0]}" "??"
    same ${#lines[@]} 2

    # The first function is empty, and has the address of the second. Later GCCs put a trap in it.
    printf '%s\n' 'void empty(void) { __builtin_unreachable(); }' 'int after(int x) { return x + 1; }' >empty.c
    for compiler in gcc-12 clang-14; do
        $compiler -O1 -g -shared empty.c -o empty.so
        same "$(address_of empty.so empty)" "$(address_of empty.so after)"
        has "$(addrsweep -fs -e empty.so after)" $'after\nempty.c:2:'
    done
}
