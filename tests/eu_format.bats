#!/usr/bin/env bats
# The default format is eu-addr2line's, to the byte, wherever that is right.
load helpers

# agree FILE ADDRESSES OPTION...
agree() {
    prefer_promised eu-addr2line
    eu-addr2line -e "$1" "${@:3}" <"$2" >wanted || true
    [[ -s wanted ]]
    addrsweep -e "$1" "${@:3}" <"$2" | cmp - wanted || { echo "options: ${*:3}" && false; }
}

@test "every combination of output options" {
    needs time
    file=$(case_file comdat-same)
    code_addresses "$file" | sed -n '4~5p' >addresses
    echo 0x7fffffff >>addresses
    for paths in -- -A --relative; do
        while read -ra options; do
            agree "$file" addresses "${options[@]}" "$paths"
        done < <(subsets -a -f -i -C -s -S -x -F --pretty-print)
    done
}

@test "paths, for each way of naming the compilation directory" {
    for name in gcc-dwarf4 gcc-relative-compdir{4,5} gcc-empty-compdir; do
        code_addresses "$(case_file "$name")" >addresses
        for option in -A --relative -s; do
            agree "$cases/$name" addresses -fi $option
        done
    done
}

@test "a generated program, at every address" {
    needs time
    file=$(generated 1 gcc -O1)
    code_addresses "$file" >addresses
    agree "$file" addresses -axF
}

@test "32-bit and big-endian files" {
    needs "cross compilers"
    for name in i386 s390x powerpc64; do
        code_addresses "$(case_file $name)" | sed 1,2d >addresses
        agree "$cases/$name" addresses -afixF
    done
}

@test "relocatable files, with and without -j" {
    printf '%x\n' {0..600} >addresses
    agree "$(case_file rel-partial-link.o)" addresses -afix
    printf '%x\n' {0..20} >addresses
    agree "$(case_file rel-sections.o)" addresses -afix -j .init.text
    printf '%x\n' {0..300} {65700..66300} {131400..132400} >addresses
    agree "$(case_file archive.a)" addresses -afix
}

@test "symbols that overlap, nest, alias and have no size" {
    for seed in {1..12}; do
        python3 "$tests/tools/generate.py" symbols "$seed" >symbols.s
        gcc -c symbols.s && gcc -nostdlib -static symbols.o -o linked
        printf '%x\n' {0..800} >addresses
        agree symbols.o addresses -ax
        printf '%x\n' {4198390..4198950} {4202490..4202800} >addresses
        agree linked addresses -ax
    done
    code_addresses "$(case_file asm-labels)" >addresses
    agree "$cases/asm-labels" addresses -afS
}

@test "symbols as input" {
    printf '%s\n' one one+24 one+0x18 one+030 two-0 three_static+1 >addresses
    agree "$(case_file gcc-dwarf5)" addresses -afiS
    run --separate-stderr -0 addrsweep -e "$cases/gcc-dwarf5" one+0x1000
    same "$stderr" "addrsweep: offset 0x1000 lies outside contents of 'one'"
}

@test "long options mean what the short ones do" {
    file=$(case_file comdat-same)
    same "$(addrsweep --addresses --functions --inlines --demangle=auto --basenames --symbols-sections --flags --executable="$file" main+4)" \
        "$(addrsweep -afiCsxF -b elf64 -e "$file" main+4)"
}

@test "after 'in' comes the symbol, not a lambda's lexical parent" {
    file=$(case_file cxx-lambda-elsewhere)
    run -0 addrsweep -fCs -e "$file" "$(nm "$file" | awk '/apply/ { print $1 }')"
    [[ ${lines[0]} == "operator() inlined at lambda.cc:$(line_of lambda.cc 'f(x)'):"*" in int apply<"* ]]
}

@test "with nothing inlined, a nested function goes by its symbol" {
    file=$(case_file cxx-local-gcc-O0)
    same "$(addrsweep -fC -e "$file" _ZZ4hostiENKUliE_clEi | head -1)" 'host(int)::{lambda(int)#1}::operator()(int) const'
}

@test "-C demangles C++, both of Rust's schemes, D, and long names" {
    long=$(printf 'x%.0s' {1..2000})
    symbols=(_ZN3app3hotEj _ZN4core3ptr13drop_in_place17h0123456789abcdefE _RNvCs1234_5crate4work _D3app4workFiZv "_Z2000${long}v" _Zbad)
    names=('app::hot(unsigned int)' core::ptr::drop_in_place crate::work 'app.work(int)' "$long()" _Zbad)
    for symbol in "${symbols[@]}"; do echo "$symbol: nop"; done >names.s
    gcc -c names.s
    same "$(addrsweep -fC -e names.o 0 1 2 3 4 5 | sed 'n;d')" "$(printf '%s\n' "${names[@]}")"
}

@test "-j and (section)+offset work in linked files" {
    file=$(case_file gcc-dwarf5)
    wanted=$(addrsweep -afi -e "$file" main+4)
    same "$(addrsweep -afi -j .text -e "$file" 4)" "$wanted"
    same "$(addrsweep -afi -e "$file" '(.text)+4')" "$wanted"
    same "$(addrsweep -f -e "$(case_file rel-sections.o)" '(.exit.text)+0x0' | head -1 | sed 's/.* //')" in_exit
    run -1 addrsweep -j .nothing -e "$file" 4
    has "$output" "cannot find section '.nothing'"
    run -1 addrsweep -j .text -e "$(case_file archive.a)" 4
}

@test "the width of -a does not depend on the first address" {
    same "$(addrsweep -a -e "$(case_file i386)" 1 | head -1)" 0x00000001
}
