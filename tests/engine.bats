#!/usr/bin/env bats
# Answers never depend on how the input arrives, and work is never done twice.
# bats file_tags=threads
load helpers

shuffled() {
    code_addresses "$1" | shuf --random-source="$1"
}

@test "the same output from a file, a pipe, arguments and one line at a time" {
    needs "clang and LLVM"
    for build in "gcc -O2" "clang-14 -O2" "gcc -O2 -gz" "gcc -O2 -flto -shared -fPIC"; do
        read -ra command <<<"$build"
        file=$(generated 2 "${command[@]}")
        shuffled "$file" | sed -n 1,4000p >addresses
        addrsweep -afixF -e "$file" --input=addresses >wanted
        grep -q inlined wanted
        cat addresses addresses | addrsweep -afixF -e "$file" | cmp - <(cat wanted wanted)
        xargs addrsweep -afixF -e "$file" <addresses | cmp - wanted
        python3 "$tests/tools/lockstep.py" addrsweep -afixF -e "$file" <addresses | cmp - wanted
    done
}

@test "the same output one line at a time where units and functions overlap" {
    needs "clang and LLVM"
    for name in gc-live-code-at-0 gc-dead-cu-code-at-0 icf-gold comdat-unlisted-first gcc-dwarf2 cxx-local-gcc clang-bb-sections dwp-clang5 dwz-alt; do
        shuffled "$(case_file $name)" >addresses
        python3 "$tests/tools/lockstep.py" addrsweep -afi -e "$cases/$name" <addresses |
            cmp - <(addrsweep -afi -e "$cases/$name" <addresses)
    done
}

@test "the same output for any number of threads" {
    needs "clang and LLVM"
    for build in "gcc -O2 -gz" "clang-14 -O2 -flto -fuse-ld=lld-14 -shared -fPIC" "gcc -O2 -gsplit-dwarf"; do
        read -ra command <<<"$build"
        file=$(generated 2 "${command[@]}")
        shuffled "$file" >addresses
        addrsweep --jobs=1 -afiCS -e "$file" <addresses >wanted
        for jobs in 2 8 64; do
            addrsweep --jobs=$jobs -afiCS -e "$file" <addresses | cmp - wanted
        done
    done
}

@test "no unit is swept twice, and each file is opened once" {
    file=$(generated 2 gcc -O2)
    shuffled "$file" | sed -n 1,3000p >addresses
    nm "$file" | awk '/ (main|complain)$/ { print $1 }' >>addresses
    python3 "$tests/tools/lockstep.py" addrsweep --stats -afi -e "$file" <addresses >/dev/null 2>stats
    same "$(statistic 'units swept' stats)" "$(readelf --debug-dump=info "$file" | grep -c DW_TAG_compile_unit)"
    same "$(statistic 'files opened' stats)" 1

    file=$(case_file debuglink)
    code_addresses "$file" | python3 "$tests/tools/lockstep.py" addrsweep --stats -afi -e "$file" >/dev/null 2>stats
    same "$(statistic 'files opened' stats)" 2
}

@test "an address outside every unit sweeps none" {
    needs "clang and LLVM"
    for name in gcc-dwarf5 clang-no-aranges; do
        addrsweep --stats -fi -e "$(case_file $name)" _start _init 0x7fffffff 0 >/dev/null 2>stats
        same "$(statistic 'units swept' stats)" 0
        same "$(statistic not-covered stats)" 4
    done
    addrsweep --stats -fi -e "$cases/gcc-dwarf5" two two two+1 >/dev/null 2>stats
    same "$(statistic addresses stats) $(statistic 'distinct addresses' stats) $(statistic 'units swept' stats)" "3 2 1"
}

@test "a large compressed file, whose pages are given back, answers as its plain twin" {
    needs time
    # The bulk is a constant in each unit, which no answer depends on.
    for unit in {1..40}; do
        python3 "$tests/tools/generate.py" bulky "$unit" >"unit$unit.s"
    done
    gcc -shared -nostdlib unit*.s -o plain
    for codec in zlib zstd; do
        objcopy --compress-debug-sections=$codec plain $codec
    done
    printf 'function%d\n' {40..1..3} >names
    addrsweep -f -e plain <names >wanted
    same "$(sed -n 1,2p wanted)" $'described40\n/bulky/unit40.c:40'
    for list in names wanted; do
        python3 -c 'import sys; print(sys.stdin.read() * 3000, end="")' <$list >many-$list
    done
    for file in zlib zstd; do
        for jobs in 1 2 8; do
            addrsweep --jobs=$jobs -f -e $file <names | cmp - wanted
        done
        python3 "$tests/tools/lockstep.py" addrsweep -af -e $file <names | grep -v ^0x | cmp - wanted
        # So many that inflating starts while they are being read.
        addrsweep --jobs=2 -f -e $file <many-names | cmp - many-wanted
    done
}

@test "more addresses than one batch holds" {
    file=$(case_file gcc-dwarf5)
    line=$(addrsweep -s -e "$file" main)
    python3 -c "print('$(address_of "$file" main)\n' * 2500000, end='')" >addresses
    same "$(addrsweep -s -e "$file" <addresses | uniq -c | sed 's/^ *//')" "2500000 $line"
}

@test "no stray address changes how long a batch gets" {
    file=$(case_file gcc-dwarf5)
    for stray in 0 16383 199999; do
        python3 -c "for line in range(500000): print('ffffffffff' if line == $stray else '$(address_of "$file" main)')" >addresses
        addrsweep --stats -e "$file" <addresses >/dev/null 2>stats
        same "$(statistic 'distinct addresses' stats)" 3
    done
}
