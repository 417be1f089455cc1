#!/usr/bin/env bats
# Damaged files and failing machines: never a crash, a hang or a silent wrong answer.
load helpers

patch() {
    python3 "$tests/tools/damage.py" patch "$@"
}

# The reasons for which main, two and three, one in each unit, have no line.
misses() {
    run --separate-stderr -1 addrsweep --format=json -e app main one+0x18 two three
    same "${#stderr_lines[@]}" 1
    same "$(jq -r .missing <<<"$output" | xargs)" "$1"
    same "$(grep '"missing":null' <<<"$output" | jq -c .frames)" \
        "$(addrsweep --format=json -e "$original" main one+0x18 two three | jq -c .frames | paste -d' ' <(xargs -n1 <<<"$1") - | sed -n 's/^null //p')"
}

copy() {
    original=$(case_file "$1")
    cp "$original" app
}

# The offset of the Nth match of a pattern in a dump of the DWARF.
offset_of() {
    readelf --debug-dump="$1" app | sed -nE "s/$2/\1/p" | sed -n "$3{s/^\(0x\)\?/0x/;p}"
}

@test "a damaged unit header costs only that unit" {
    for damage in "0 ffffff7f" "0 10000000" "4 6300"; do
        copy gcc-dwarf5
        unit=$(offset_of info '.*Compilation Unit @ offset (\w+):' 2)
        patch app .debug_info $((unit + ${damage% *})) "${damage#* }"
        misses "null null damaged null"
        [[ $stderr == "addrsweep: app: .debug_info is damaged at offset 0x"* ]]
    done
}

@test "a damaged DIE costs only its unit" {
    copy gcc-dwarf5
    die=$(offset_of info ' <1><(\w+)>.*DW_TAG_subprogram.*' 1)
    patch app .debug_info "$die" 7f
    misses "damaged damaged null null"
    same "$stderr" "addrsweep: app: .debug_info is damaged at offset $die: bad DIE"
    has "$(addrsweep -f -e app main 2>/dev/null)" main
}

@test "a damaged line program costs only its unit" {
    copy gcc-dwarf5
    program=$(offset_of rawline ' *Offset: +(\w+)$' 3)
    patch app .debug_line $((program + 4)) 0900
    misses "null null null damaged"
    same "$stderr" "addrsweep: app: .debug_line is damaged at offset $program: bad header"
}

@test "a damaged range list costs only its function" {
    copy gcc-dwarf5
    list=$(readelf --debug-dump=info app | awk '/DW_AT_name.*: one$/ { seen = 1 } /DW_TAG/ { tag = $NF } seen && tag ~ /inlined/ && /DW_AT_ranges/ && !done++ { print $NF }')
    patch app .debug_rnglists "$list" 63
    misses "null damaged null null"
    has "$stderr" ".debug_rnglists is damaged at offset $list"
}

@test "damaged .debug_aranges costs no answer" {
    copy gcc-dwarf5
    patch app .debug_aranges 4 0900
    misses "null null null null"
}

@test "a symbol table that cannot be read is reported, and costs no line" {
    copy gcc-dwarf5
    headers=$(readelf -h app | awk '/Start of section headers/ { print $5 }')
    index=$(readelf -SW app | sed -nE 's/.*\[ *([0-9]+)\] \.symtab .*/\1/p')
    printf '\377\377\377\177' | dd of=app bs=1 seek=$((headers + 64 * index + 24)) conv=notrunc status=none
    run --separate-stderr -1 addrsweep -f -e app "$(address_of "$original" main)"
    same "$output" "$(addrsweep -f -e "$original" main)"
    has "$stderr" "addrsweep: app: .symtab is damaged"
}

@test "a compressed stream that fails its checksum gives no answers" {
    for section in .debug_info .debug_line .debug_abbrev; do
        copy compress-zlib
        patch app $section -2 5a5a
        misses "damaged damaged damaged damaged"
        has "$stderr" "$section is damaged"
    done
    copy compress-zstd
    patch app .debug_info 40 ffffffff
    misses "damaged damaged damaged damaged"
}

@test "a section that claims an absurd size is refused" {
    copy compress-zlib
    patch app .debug_info 8 0000000000100000
    misses "damaged damaged damaged damaged"
    has "$stderr" "claims to inflate past the limit"
}

@test "a truncated file is reported" {
    for name in gcc-dwarf5 rel-sections.o; do
        for size in 100 2000 -100; do
            head -c $size "$(case_file $name)" >app
            run -1 addrsweep -e app 0x1040
            has "$output" "addrsweep: app: truncated file"
        done
    done
    cp "$(case_file debuglink)" app
    head -c -100 "$cases/debuglink.debug" >debuglink.debug
    run -1 addrsweep --format=json -e app 0x1040
    has "$output" "debuglink.debug: truncated file"
    has "$output" '"missing":"damaged"'
}

odd() {
    gcc -shared -nostdlib "$@" "$tests/cases/odd.S" -o app
}

@test "odd but sound DWARF answers: sparse codes, indirect forms, import and sibling cycles" {
    for oddity in PLAIN IMPORT_CYCLE SIBLING_CYCLE DEPTH=4000; do
        odd -D$oddity
        run -0 timeout 10 addrsweep -fs -e app odd "$(address_of app odd 1)"
        same "$output" $'described\nodd.c:7\n??\n??:0'
    done
}

@test "a cycle of origins, and nesting or a name past the limit, are refused" {
    for pair in "ORIGIN_CYCLE:cycle of references" "DEPTH=100000:nested too deeply" "LONG_NAME:longer than 1 MiB"; do
        odd "-D${pair%:*}"
        run -1 timeout 10 addrsweep -f -e app odd
        has "$output" "${pair#*:}"
        ((${#output} < 200))
    done
}

@test "an alternate file that is the file itself" {
    copy dwz-alt-relative
    mkdir aux && ln -s ../app aux/dwz-alt-relative.alt
    has "$(timeout 10 addrsweep -f -e app main)" main
}

@test "names that explode when demangled are left as they are" {
    name=$(python3 -c "
digits = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ'
print('_Z1f1A1BIS_S_E' + ''.join(f'S0_IS{d}_S{d}_E' for d in digits[1:]))")
    deep=_Z1f$(printf 'P%.0s' {1..30000})i
    printf '%s: nop\n' "$name" "$deep" >names.s && gcc -c names.s
    same "$(timeout 20 addrsweep -fC -e names.o 0 1)" "$name"$'\n??:0\n'"$deep"$'\n??:0'
}

@test "names cannot forge a record, break a protocol or command a terminal" {
    odd '-DNAME="a\n0x10\033[2J;\"\\\302\233\377"'
    same "$(addrsweep -f -e app odd | head -1)" $'a\\x0a0x10\\x1b[2J;"\\\\xc2\\x9b\xff'
    same "$(addrsweep --format=json -e app odd | jq -c '.frames[0].function | explode[:6] + explode[-2:]')" '[97,10,48,120,49,48,155,65533]'
    same "$(addrsweep --dialect=llvm -e app "$(address_of app odd)" | wc -l)" 3
    run -1 addrsweep -e app $'\e[2J'
    lacks "$output" $'\e'

    odd '-DNAME=""'
    same "$(addrsweep --dialect=llvm -s -e app "$(address_of app odd)")" $'odd\nodd.c:7:0'
    same "$(addrsweep --dialect=llvm -s --functions=short -e app "$(address_of app odd)")" $'??\nodd.c:7:0'
}

@test "seeded mutants of every kind of file" {
    needs "clang and LLVM"
    files=()
    for name in gcc-dwarf{4,5} clang-no-aranges compress-{zlib,zstd} dwz-single lto-gcc cxx-local-gcc rel-sections.o i386; do
        files+=("$(case_file "$name")")
    done
    python3 "$tests/tools/damage.py" mutate addrsweep "${MUTATION_SEED:-1}" "${MUTATION_COUNT:-60}" "${files[@]}"
}

@test "a full disk and a closed pipe" {
    file=$(case_file gcc-dwarf5)
    run -1 bash -c "addrsweep -e $file main >/dev/full"
    same "$output" "addrsweep: cannot write output: No space left on device"
    run -1 bash -c "addrsweep --help >/dev/full"
    run bash -c "yes main 2>/dev/null | env --default-signal=PIPE addrsweep -e $file | head -1 >/dev/null; echo \${PIPESTATUS[1]}"
    same "$output" 141
    run bash -c "yes main 2>/dev/null | env --ignore-signal=PIPE addrsweep -e $file | head -1 >/dev/null; echo \${PIPESTATUS[1]}"
    same "$output" $'addrsweep: cannot write output: Broken pipe\n1'
}

@test "an interrupt ends it as it does any filter" {
    copy gcc-dwarf5
    converse -e app
    ask main
    kill -INT "$pid"
    ends_with 130
}

@test "a binary that is replaced goes on answering; one that is overwritten is given up" {
    needs "clang and LLVM"
    copy gcc-dwarf5
    two=$(address_of app two)
    converse -s -e app
    ask main
    rm app && cp "$(case_file clang-no-aranges)" app
    ask "$two"
    same "$answer" "$(addrsweep -s -e "$original" two)"
    ends_with 0

    for edit in "cp $cases/clang-no-aranges app" "truncate -s 0 app"; do
        rm app && copy gcc-dwarf5
        converse -s -e app
        ask main
        $edit
        ask "$two"
        same "$answer|$(<messages)" "??:0|addrsweep: app: changed while it was in use"
        ends_with 1
    done
}

@test "a file that is cut short before a long list arrives costs no record" {
    cp "$(case_file gcc-dwarf5)" app
    python3 -c "print('$(address_of app main)\n' * 50000, end='')" >addresses
    mkfifo list
    addrsweep -e app --input=list >answers 2>messages &
    # The binary is open by the time that the list is.
    { truncate -s 100 app && cat addresses; } >list
    status=0 && wait $! || status=$?
    same $status 1
    same "$(uniq -c answers | xargs)|$(<messages)" "50000 ??:0|addrsweep: app: changed while it was in use"
}

@test "hundreds of modules with separate debug files, and few descriptors" {
    needs time
    for number in {1..120}; do
        mkdir "$number" && cp "$(case_file debuglink)" "$cases/debuglink.debug" "$number/"
        echo "$number/debuglink main"
    done >list
    same "$(ulimit -n 32 && addrsweep -s <list | uniq -c | xargs)" "120 $(addrsweep -s -e "$cases/debuglink" main)"
}

# bats test_tags=unsanitized
@test "too many open files is an error, never an unknown answer" {
    file=$(case_file debuglink)
    # The input takes the last descriptor, before the module is opened.
    run -1 bash -c "exec 3>&- 4>&-; ulimit -n 4; exec addrsweep --input=/dev/stdin" <<<"$file 1040"
    has "$output" "Too many open files"
}

# bats test_tags=unsanitized
@test "under any limit on memory: the right answers, or a message and status 1" {
    file=$(generated 2 gcc -O2 -gz)
    code_addresses "$file" >addresses
    addrsweep -afi -e "$file" <addresses >wanted
    failures=0
    for megabytes in 12 16 20 28 36 44 52 60 80 100 120 160 200; do
        if (ulimit -v $((megabytes * 1024)) && addrsweep --jobs=8 -afi -e "$file" <addresses >got 2>messages); then
            cmp got wanted
        else
            same "$? $(grep -ci 'out of memory' messages | sed 's/[1-9].*/1/')" "1 1"
            failures=$((failures + 1))
        fi
    done
    ((failures > 0))
    (ulimit -v 1048576 && addrsweep --jobs=256 -afi -e "$file" <addresses) | cmp - wanted
}

# bats test_tags=unsanitized
@test "with no thread to be had, it does the work itself" {
    echo 'int pthread_create(void) { return 11; }' | gcc -shared -fPIC -xc - -o none.so
    file=$(generated 2 gcc -O2 -gz)
    code_addresses "$file" >addresses
    LD_PRELOAD=$PWD/none.so addrsweep --jobs=8 -afi -e "$file" <addresses | cmp - <(addrsweep -afi -e "$file" <addresses)
}
