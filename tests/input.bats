#!/usr/bin/env bats
# The command line, the syntax of address lists, messages and exit statuses.
load helpers

setup_input() {
    file=$(case_file gcc-dwarf5)
    one=$(address_of "$file" one 0x18)
    two=$(address_of "$file" two)
    wanted=$(addrsweep -afi -e "$file" "$one" "$two")
    unknown=$'0x0000000000000000\n??\n??:0'
}

@test "lists as people save and paste them" {
    setup_input
    upper=${one^^}
    for text in "$one\r\n$two\r\n" "$one\r$two\r" "$one\r\r\n$two" "\xef\xbb\xbf$one\n$two" "  $one \t\n\t$two  \n" \
        "$upper\n${two#0x}\n" "$one $two" "$one,$two\n" "$one, $two,\n" "$one\t$two\n" "$one\xc2\xa0$two\xc2\xa0\n" \
        "# note\n\n$one\n \n#2nd note\n$two\n\n" "0x0000000000000000${one#0x}\n+$two\n" "one+0x18/0x50\ntwo\n" "one + 24\r\n two \r\n"; do
        printf %b "$text" >list
        run --separate-stderr -0 addrsweep -afi -e "$file" <list
        same "$output$stderr" "$wanted"
    done
}

@test "a line that is not understood costs one unknown record and status 1" {
    setup_input
    printf '%s\n' "$one" 0x12zz nonesuch+4 '(.none)+1' 0x10000000000000000 "$two" >list
    run --separate-stderr -1 addrsweep -afi -e "$file" --input=list
    same "$output" "$(addrsweep -afi -e "$file" "$one")"$'\n'"$(printf '%s\n' "$unknown"{,,,})"$'\n'"$(addrsweep -afi -e "$file" "$two")"
    same "$stderr" "addrsweep: list:2: not an address: '0x12zz'
addrsweep: list:3: cannot find symbol 'nonesuch'
addrsweep: list:4: cannot find section '.none'
addrsweep: list:5: not an address: '0x10000000000000000'"
}

@test "a profile or a crash log given as a list names the option that it needs" {
    setup_input
    for text in $'\t  12a4 app::hot+0x34 (/app/pie)' 'pie 10314  7962.725698:    2004008 cpu-clock: '; do
        run -1 addrsweep -e "$file" <<<"$text"
        has "$output" "; use --perf"
    done
    for text in '#0 0x56127e2aa4e0  (/app/gas+0x24e0)' './c(+0x1289)[0x55da402b0289]' '[ 1.0]  vfs_read+0x1a/0x40'; do
        run -1 addrsweep -e "$file" <<<"$text"
        has "$output" "; use --annotate"
    done
}

@test "UTF-16 is refused by name" {
    setup_input
    run -1 addrsweep -e "$file" < <(iconv -t UTF-16 <<<"$one")
    has "$output" "is in UTF-16"
}

@test "a line past the limit is refused, and the next is answered" {
    setup_input
    { echo "$one" && head -c 30000000 /dev/zero | tr '\0' 1 && printf '\n%s\n' "$two"; } >list
    run --separate-stderr -1 addrsweep -s -e "$file" <list
    same "$output" "$(addrsweep -s -e "$file" "$one" 0 "$two")"
    has "$stderr" "<stdin>:2: line longer than 1 MiB"
}

@test "--input is repeatable, and - is standard input" {
    setup_input
    printf %s "$one" >first
    same "$(addrsweep -afi -e "$file" --input=first --input=- <<<"$two")" "$wanted"
    run --separate-stderr -1 addrsweep -e "$file" --input=first --input=absent
    same "$output|$stderr" "|addrsweep: absent: No such file or directory"
}

@test "an address that no code covers is no error, except under --strict" {
    setup_input
    run --separate-stderr -0 addrsweep -afi -e "$file" 0 "$one"
    same "$stderr" ""
    run --separate-stderr -2 addrsweep --strict -e "$file" 0 "$one"
    same "$stderr" "addrsweep: no source line for 1 of 2 addresses: 1 not-covered"
    run -0 addrsweep --strict -e "$file" "$one"
    run -1 addrsweep --strict -e "$file" 0 junk
}

@test "a file that cannot be used gives a message, no output and status 1" {
    echo text >text
    mkfifo fifo
    for pair in "absent:No such file or directory" "text:not a valid ELF file" ".:Is a directory" "fifo:not a regular file"; do
        run --separate-stderr -1 addrsweep -e "${pair%%:*}" 0
        same "$output|$stderr" "|addrsweep: ${pair%%:*}: ${pair#*:}"
    done
}

@test "a.out is the default" {
    setup_input
    run -1 addrsweep "$one"
    has "$output" "a.out: No such file or directory"
    cp "$file" a.out
    same "$(addrsweep -afi "$one" "$two")" "$wanted"
}

@test "absent debug information is mentioned only on a terminal or on request" {
    file=$(case_file symtab-only)
    same "$(addrsweep -e "$file" one two 2>&1)" $'??:0\n??:0'
    same "$(addrsweep --stats -e "$file" one two 2>&1 | grep -c 'no debug information')" 1
    has "$(script -qec "addrsweep -e $file one" /dev/null)" "no debug information; build with -g"
}

@test "usage errors give status 64" {
    for arguments in -Z --nonesuch -e --jobs=0 --jobs=x --format=xml --format=folded "--perf --annotate" "--perf 10" \
        --format=pprof --event=x "--perf --event=x" "--annotate --format=folded --event=x" --source-lines --load-address=zz --prefix-map=x "-p 1 -k" "-e x -p 1" "-p x" "-e x --build-id=abcd" \
        --build-id=xyz "--file-offsets -j .text" "-k --file-offsets" "--perf --return-addresses" "-a --dialect=gnu" --dialect=x \
        "--annotate --file-offsets" "--annotate --load-address=1000" --format=top "--perf --context=1"; do
        read -ra words <<<"$arguments"
        run --separate-stderr -64 addrsweep "${words[@]}" </dev/null
        has "$stderr" "Try 'addrsweep --help'"
    done
}

@test "--help, --usage and --version" {
    has "$(addrsweep --help)" "addrsweep --perf"
    same "$(addrsweep '-?')" "$(addrsweep --help)"
    has "$(addrsweep --usage)" "Usage: addrsweep"
    [[ $(addrsweep -V) =~ ^addrsweep\ [0-9.]+$ ]]
}

@test "a line may name its own module" {
    setup_input
    other=$(case_file i386)
    mkdir 'café dir' && cp "$file" 'café dir/my app'
    printf '%s\n' "$file $one" "$other main" "\"café dir/my app\" one+0x18" "./café dir/my app $one" "$file"$'\t'"$one $two" >list
    run --separate-stderr -0 addrsweep --stats -afi <list
    first=$(addrsweep -afi -e "$file" "$one")
    same "$output" "$(printf '%s\n' "$first" "$(addrsweep -afi -e "$other" main)" "$first" "$first" "$wanted")"
    has "$stderr" "files opened: 3"
}

@test "a line may name its module by build ID" {
    setup_input
    id=$(build_id_of "$file")
    mkdir -p "store/.build-id/${id:0:2}" && cp "$file" "store/.build-id/${id:0:2}/${id:2}.debug"
    same "$(printf '%s\n' "BUILDID:$id $one" "buildid:${id^^} two" | addrsweep -afi --debuginfo-path=store)" "$wanted"
    same "$(addrsweep -afi --debuginfo-path=store --build-id="$id" "$one" "$two")" "$wanted"
    run -1 addrsweep --build-id="$id" "$one"
    has "$output" "no file has the build ID $id"
}

@test "an absent module gives unknown records and one message" {
    run --separate-stderr -0 addrsweep <<<$'/no/such 10\n/no/such main+4\nBUILDID:abcdef 10\nBUILDID:abcdef 20'
    same "$output" $'??:0\n??:0\n??:0\n??:0'
    same "${#stderr_lines[@]}" 2
}

@test "--sysroot holds the modules, their links and their debug files" {
    setup_input
    mkdir -p root/{app,bin} root/usr/lib/debug/app
    cp "$(case_file debuglink)" root/app/real && cp "$cases/debuglink.debug" root/usr/lib/debug/app/
    ln -s /app/real root/bin/sh
    same "$(addrsweep -afi --sysroot=root <<<"/bin/sh $one $two")" "$wanted"
}

@test "--load-address, --file-offsets and --return-addresses" {
    setup_input
    same "$(addrsweep -fi -e "$file" --load-address=0x55550000 "$(printf %x $((0x55550000 + one)))")" "$(addrsweep -fi -e "$file" "$one")"
    same "$(addrsweep -e "$file" --load-address=0x55550000 "$one")" "??:0"
    fixed=$(case_file crash-nopie)
    main=$(address_of "$fixed" main)
    same "$(addrsweep -f -e "$fixed" --file-offsets "$(printf %x $((main - 0x400000)))")" "$(addrsweep -f -e "$fixed" main)"
    same "$(addrsweep -f -e "$fixed" --load-address=400000 "$main")" "$(addrsweep -f -e "$fixed" main)"

    after=$(objdump -d "$fixed" | grep -A1 'call.*<writer>' | sed -nE '2s/ *(\w+):.*/\1/p')
    has "$(addrsweep -s -e "$fixed" --return-addresses "$after")" "crash.c:$(line_of crash.c @writer):"
    lacks "$(addrsweep -s -e "$fixed" "$after")" "crash.c:$(line_of crash.c @writer):"
}

@test "--prefix-map rewrites whole directories of the real path" {
    file=$(case_file gcc-relative-compdir5)
    path() { addrsweep -e "$file" "$@" main | cut -d: -f1; }
    same "$(path --prefix-map=./build=/home/me)" /home/me/one.c
    same "$(path --prefix-map=./build/=)" one.c
    same "$(path --prefix-map=./bui=/x)" ./build/one.c
    same "$(path --prefix-map=./build=/long --prefix-map=.=/short)" /long/one.c
}

@test "JSON has every frame, and a reason for every miss" {
    setup_input
    address=$(address_with "$file" leaf mid top one)
    run -0 addrsweep --format=json -e "$file" "$address"
    same "$(jq -c '[.input, .module, .build_id, .address, .symbol, .symbol_offset, .missing]' <<<"$output")" \
        "[\"$address\",\"$file\",\"$(build_id_of "$file")\",\"$address\",\"one\",$((address - one + 0x18)),null]"
    same "$(jq -c '[.frames[].function]' <<<"$output")" '["leaf","mid","top","one"]'
    same "$(jq -c '.frames[1] | [.linkage_name, .file, .line]' <<<"$output")" "[null,\"$cases/src/chain.h\",$(line_of chain.h 'leaf(i)')]"
    same "$(addrsweep --format=json -e "$(case_file comdat-same)" 'second(int)' | jq -c '.frames[0] | [.function, .linkage_name]')" '["second(int)","_Z6secondi"]'

    printf '%s\n' 0x1zz "/no/such 10" "$(case_file symtab-only) one" 0 >list
    same "$(addrsweep --format=json -e "$file" <list 2>/dev/null | jq -r .missing | xargs || true)" "bad-input no-module no-debug-info not-covered"
}

@test "progress shows only on a terminal" {
    setup_input
    echo "for i in 1 2 3; do echo $one; sleep 0.4; done | addrsweep -e $file >out" >job
    has "$(script -qec "bash job" /dev/null)" "addresses in"
    same "$(bash job 2>&1)" ""
}
