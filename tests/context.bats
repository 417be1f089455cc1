#!/usr/bin/env bats
# --context: where source code comes from, and how it is shown.
load helpers

# build COMPILER OPTION...: the fourth line of source/app.c has the call at $call.
build() {
    mkdir -p source
    printf '%b\n' 'int other(int);' 'int main(int n, char **words)' '{' '\treturn /* é \033[2J */ other(n) + 1;' '}\r' '' 'int other(int n) { return n; }' >source/app.c
    "$@" -g "$PWD/source/app.c" -o app
    call=0x$(objdump -d app | sed -nE 's/^ *(\w+):.*call.*<other>/\1/p')
}

shown() {
    addrsweep --context=0 -e app "$@" "$call" | grep -c '^>     4 |' || true
}

@test "lines are numbered, the column is marked, and the text stays text" {
    build gcc
    same "$(addrsweep -s --context=1 -e app "$call")" "$(printf '%b\n' app.c:4:23 '      3 | {' '>     4 | \treturn /* é \\x1b[2J */ other(n) + 1;' \
        '        | \t                       ^' '      5 | }')"
    same "$(addrsweep --context=9 -e app "$call" | grep -c ' |')" 8
    same "$(addrsweep --context=1 --format=json -e app "$call" | jq -c '.frames[0].source')" \
        '{"first_line":3,"lines":["{","\treturn /* é \u001b[2J */ other(n) + 1;","}"]}'
    lacks "$(addrsweep --format=json -e app "$call")" '"source"'
    has "$(TERM=xterm NO_COLOR='' script -qec "addrsweep --context=0 -e app $call" /dev/null)" $'\e[1;31m^'
    run -64 addrsweep --context=-1 -e app "$call"
}

# bats test_tags=threads
@test "in logs, in backtraces and in top, for inlined calls too" {
    needs gdb
    file=$(case_file crash)
    "$file" backtrace 2>log
    gdb -q -batch -ex run -ex "gcore core" "$file" >/dev/null 2>&1
    for options in --annotate "--annotate --format=top" "--backtrace --core=core"; do
        read -ra words <<<"$options"
        has "$(addrsweep --context=0 "${words[@]}" <log | sed -nE 's/^ *> .*@(\w+).*/\1/p' | xargs)" "fault poke writer relay"
    done
}

@test "a source that has moved comes through --prefix-map or the sysroot, and only a regular file" {
    build gcc
    mkdir -p "root$PWD" && mv source "root$PWD/"
    same "$(shown 2>messages)" 0
    has "$(<messages)" "see --prefix-map"
    same "$(shown -s --prefix-map="$PWD=$PWD/root$PWD") $(shown --sysroot=root)" "1 1"
    same "$(addrsweep --context=0 --format=json -e app "$call" 2>/dev/null | jq '.frames[0].source')" null
    mkdir source && mkfifo source/app.c
    same "$(shown 2>/dev/null)" 0
}

@test "a file that fails its checksum is not shown, even with an index; embedded text is" {
    build clang-22 -gdwarf-5
    same "$(shown)" 1
    addrsweep --make-index app
    echo >>source/app.c
    same "$(shown 2>messages)" 0
    has "$(<messages)" "is not the file that was compiled"
    build clang-22 -gdwarf-5 -gembed-source
    rm -r source
    same "$(shown 2>&1)" 1
}

@test "sources come from a server" {
    needs_debuginfod
    build gcc
    mkdir served && cp app served/
    serve served "$(build_id_of app)"
    same "$(shown --prefix-map="$PWD=/nowhere")" 1
}

@test "the LLVM dialect shows source as llvm-symbolizer does" {
    needs "clang and LLVM"
    file=$(case_file crash)
    code_addresses "$file" | sed -n '1~5p' >addresses
    for options in 1 3 "4 -p" "20 --output-style=GNU" "90 --verbose" "2 --output-style=JSON" 0; do
        read -ra words <<<"--print-source-context-lines=$options"
        for tool in "addrsweep --dialect=llvm" llvm-symbolizer-22; do
            $tool -e "$file" "${words[@]}" <addresses | grep -oE '^ *[0-9]+ [ >]: .*|"Source":"([^"\]|\\.)*"' >"${tool%% *}" || true
        done
        diff llvm-symbolizer-22 addrsweep
        [[ -s addrsweep || $options == 0 || $options == *verbose ]]
    done
}
