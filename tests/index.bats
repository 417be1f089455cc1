#!/usr/bin/env bats
# An index answers as the DWARF does, is found where it should be, and is never believed blindly.
load helpers

# all_formats FILE: every format, on the addresses and the symbols in ./addresses and ./symbols.
all_formats() {
    local options
    cp "$1" module
    while read -ra options; do
        addrsweep "${options[@]}" -e module <addresses
    done <<'FORMATS'
-F
-afixFC
-fiS --relative --pretty-print
--format=json
--dialect=gnu -a
--dialect=gnu -afiC
--dialect=llvm --output-style=JSON
--dialect=llvm --verbose --relativenames --functions=short
FORMATS
    addrsweep -afx -e module <symbols
    sed 's/^/DATA /' addresses | addrsweep --dialect=llvm -e module
}

# agrees FILE...: each one's index gives the same bytes. It goes by the same name, in another folder.
agrees() {
    local file
    for file; do
        echo "$file"
        {
            if [[ $file == *.o || $file == *.ko* ]]; then printf '%#x\n' {0..400}; else code_addresses "$file"; fi |
                awk -v step="${step:-1}" 'NR % step == 0'
            nm "$file" 2>/dev/null | awk 'NF == 3 && NR <= 300 { print "0x" $1 }' || true
        } >addresses
        nm "$file" 2>/dev/null | awk '$2 ~ /[tTdDbB]/ && $3 ~ /^[a-z_]+$/ && $3 ~ /[g-z]/ && NR <= 300 { print $3 "+0" }' >symbols || true
        addrsweep --make-index --output=index "$file"
        mkdir -p from-index && cp addresses symbols from-index/
        (cd from-index && all_formats ../index) >got 2>&1
        [[ ! -e $file.dwp ]] || cp "$file.dwp" module.dwp
        all_formats "$file" >wanted 2>&1
        grep -qE '\.\w+:[1-9]' wanted
        cmp wanted got || { diff wanted got | head -20 && false; }
    done
}

cases_agree() {
    local name
    for name; do agrees "$(case_file "$name")"; done
}

cached() {
    echo "$XDG_CACHE_HOME/addrsweep/$(build_id_of "$1").index"
}

swept() {
    addrsweep --stats "$@" 2>stats >/dev/null
    statistic "units swept" stats
}

@test "an index gives the same bytes in every format: C" {
    needs "clang and LLVM"
    cases_agree gcc-{dwarf4,dwarf5,relative-compdir5,empty-compdir} clang-{no-aranges,bb-sections,line0} mixed-partial-aranges \
        gc-{gold,live-code-at-0,dead-cu-code-at-0} icf-lld asm-labels hot-cold lto-gcc dwz-alt dwo-gcc5 dwp-clang5 compress-zstd
}

@test "an index gives the same bytes in every format: other languages, machines and objects" {
    needs "clang and LLVM"
    cases_agree cxx-local-{gcc,clang} comdat-unlisted-first dwz-comdat outlined fortran-module i386 s390x powerpc64 thumb kernel \
        rel-{sections,partial-link,riscv64}.o rel.ko.zst
    g++ -std=c++20 -O2 -g "$tests/cases/scopes.cc" -o gcc && clang++-22 -std=c++20 -O2 -g "$tests/cases/scopes.cc" -o clang
    gcc -shared -nostdlib "$tests/cases/sparse.S" -o sparse
    agrees gcc clang sparse
    step=61 cases_agree go
}

# bats test_tags=threads
@test "an index of a seeded program agrees at every byte, and does not depend on threads or paths" {
    needs "clang and LLVM"
    for compiler in gcc clang-14; do
        file=$(generated 3 $compiler -O2)
        step=7 agrees "$file"
        code_addresses "$file" >addresses
        addrsweep -afiF -e "$file" <addresses >wanted
        cp "$file" copy
        for jobs in 1 3 16; do
            addrsweep --make-index --jobs=$jobs --output=other copy
            cmp index other
        done
        addrsweep -afiF --jobs=16 -e index <addresses | diff wanted -
        addrsweep -afiF -e index --input=<(head -300 addresses) --input=<(tail -n +301 addresses) | diff wanted -
    done
}

@test "an index keeps symbols that overlap, nest, alias and have no size" {
    for seed in 1 2 3; do
        python3 "$tests/tools/generate.py" symbols $seed >symbols.s && gcc -g -nostdlib -static symbols.s "$tests/cases/sink.c" -o app
        addrsweep --make-index --output=index app
        printf '%x\n' $(seq $((0x401000 - 4)) $((0x403200))) >addresses
        addrsweep -x -e app <addresses >wanted
        (($(grep -c '^s[012]_' wanted) > 300))
        addrsweep -x -e index <addresses | diff wanted -
    done
}

@test "later runs find an index in the cache, under any dialect, and nothing is written unasked" {
    cp "$(case_file gcc-dwarf5)" app
    wanted=$(addrsweep -fi -e app one+0x18)
    [[ ! -e $XDG_CACHE_HOME ]]
    run -0 addrsweep --make-index app
    same "$output" ""
    same "$(find "$XDG_CACHE_HOME" -type f)" "$(cached app)"
    same "$(swept -e app one)" 0
    same "$(swept --no-index -e app one)" 1

    address=$(address_of app one)
    llvm=$(addrsweep --dialect=llvm -e app "$address")
    strip app
    same "$(addrsweep -fi -e app one+0x18)" "$wanted"
    same "$(addrsweep --dialect=llvm -e app "$address")" "$llvm"
    same "$(addrsweep -fi --build-id="$(build_id_of app)" one+0x18)" "$wanted"
    same "$(addrsweep --no-index -e app "$address")" '??:0'
    mkdir home && mv "$XDG_CACHE_HOME" home/.cache
    same "$(XDG_CACHE_HOME='' HOME=$PWD/home addrsweep -fi -e app one+0x18)" "$wanted"
}

@test "an index from another release yields to the DWARF in the cache, but not where it is named" {
    cp "$(case_file gcc-dwarf5)" app
    addrsweep --make-index app
    python3 "$tests/tools/damage.py" reseal "$(cached app)" 104 "$(printf 0.9 | basenc --base16)"
    same "$(swept -e app one)" 1
    same "$(swept --symbols="$(cached app)" -e app one)" 0
    wanted=$(addrsweep -fi -e app one+0x18)
    strip app
    same "$(addrsweep -fi -e app one+0x18 2>&1)" "$wanted"
}

@test "an index is no cause of a moved address or a lost symbol" {
    cp "$(case_file gcc-dwarf5)" app
    objcopy --only-keep-debug app only.debug && strip app -o stripped && objcopy --change-addresses 0x10000 stripped moved
    run -1 addrsweep --make-index --symbols=only.debug moved
    has "$output" "its code has been moved"
    addrsweep --make-index app
    same "$(addrsweep -f --symbols=only.debug -e moved "$(address_of app main 0x10000)")" "$(addrsweep -f -e app main)"

    rm "$(cached app)" && strip --keep-section='.debug_*' app -o nameless
    addrsweep --make-index nameless
    same "$(swept -e nameless "$(address_of app main)")" 0
    same "$(addrsweep -S -e app main | head -1)" main
}

@test "a folder of indexes stands in for the binaries of a log, and tells their builds apart" {
    mkdir old new
    gcc -O2 -g -pthread '-DPAD=".fill 3, 1, 0x90"' "$tests/cases/traces.c" -o old/app
    gcc -O2 -g -pthread "$tests/cases/traces.c" -o new/app
    gcc -O2 -g -pthread -static "$tests/cases/traces.c" -o new/static
    for build in old new; do
        for mode in thread coroutine raise fault noreturn; do "$build/app" $mode && echo; done
    done >log
    addrsweep --annotate <log >wanted 2>/dev/null
    (($(grep -c 'inner at' wanted) == 10))
    new/static fault >static.log
    addrsweep --annotate -e new/static <static.log >static.wanted
    grep -q 'fault at' static.wanted

    # A binary and its debug file make one index.
    objcopy --only-keep-debug new/app new/app.debug && strip new/app
    addrsweep --make-index --output=symbols/ new/app.debug new/* old/app
    same "$(find symbols -type f | wc -l)" 3
    [[ -f symbols/app.$(build_id_of old/app).index ]]
    gcc -O2 -g -pthread '-DPAD=".fill 7, 1, 0x90"' "$tests/cases/traces.c" -o app && ./app thread >other.log
    rm -r old new app
    addrsweep --annotate --symbols=symbols <log 2>/dev/null | diff wanted -
    addrsweep --annotate -e symbols/static.*.index <static.log | diff static.wanted -
    lacks "$(addrsweep --annotate --symbols=symbols <other.log)" traces.c
    truncate -s 1000 symbols/app.*.index
    has "$(addrsweep --annotate --symbols=symbols <log 2>&1)" ".index: truncated index"
}

@test "an index stands in for the binary of a profile, of a core dump and of ASan" {
    needs "clang and LLVM"
    cp "$(case_file busy)" busy && cp "$(case_file crash)" crash && cp "$(case_file crash-asan-clang)" asan
    perf --buildid-dir "$PERF_BUILDID_DIR" record -q -N -e cpu-clock:u -g -o perf.data ./busy
    perf --buildid-dir "$PERF_BUILDID_DIR" script --no-inline --show-mmap-events >profile
    addrsweep --perf --source-lines <profile >wanted 2>/dev/null
    grep -q 'app::spin.*inlined' wanted
    gdb -q -batch -ex run -ex "p/x \$pc" -ex 'gcore core' ./crash >gdb.log 2>&1
    pc=$(sed -n 's/^.1 = //p' gdb.log)

    addrsweep --make-index --output=symbols/ busy crash asan
    rm busy crash && strip asan
    addrsweep --perf --source-lines --symbols=symbols <profile 2>/dev/null | diff wanted -
    has "$(addrsweep -s --core=core --symbols=symbols "$pc")" "crash.c:$(line_of crash.c @fault):"
    has "$(addrsweep -s --core=core -e symbols/crash.*.index "$pc")" "crash.c:$(line_of crash.c @fault):"
    ln -s "$ADDRSWEEP" llvm-symbolizer
    ADDRSWEEP_SYMBOLS=$PWD/symbols ASAN_SYMBOLIZER_PATH=$PWD/llvm-symbolizer run -1 ./asan
    [[ $output == *" in poke "*"crash.c:$(line_of crash.c @fault):"* ]]
}

@test "FRAME goes to the DWARF if that can be found" {
    gcc -O0 -g "$tests/cases/crash.c" -o app
    request="FRAME $(address_of app dump)"
    wanted=$(addrsweep --dialect=llvm -e app "$request")
    has "$wanted" frames
    addrsweep --make-index app
    same "$(addrsweep --dialect=llvm -e app "$request")" "$wanted"
    same "$(ADDRSWEEP_SYMBOLS=app addrsweep --dialect=llvm -e "$(cached app)" "$request")" "$wanted"
    same "$(addrsweep --dialect=llvm -e "$(cached app)" "$request")" '??'
}

@test "no index is made of what is damaged, incomplete or absent, and the others still are" {
    cp "$(case_file gcc-dwarf5)" good
    cp "$(case_file gcc-dwarf4)" damaged && python3 "$tests/tools/damage.py" patch damaged .debug_line 4 6300
    gcc -g -Wl,--build-id=none "$tests"/cases/{one,two,three}.c -o nameless
    echo 'exit 0' >script
    run -1 addrsweep --make-index damaged "$(case_file dwz-alt-missing)" "$(case_file dwo-missing)" "$(case_file symtab-only)" \
        "$(case_file archive.a)" script absent nameless good
    for part in '.debug_line is damaged' 'dwz-alt-missing.alt, which is missing' '.dwo is missing' 'has no debug information' \
        'holds several modules' 'script: not a valid ELF' 'absent: No such file' 'nameless: has no build ID'; do
        has "$output" "$part"
    done
    same "$(find "$XDG_CACHE_HOME" -type f)" "$(cached good)"
    run -1 addrsweep --make-index --output=again "$(cached good)"
    has "$output" "it is an index"
}

@test "writing never costs another file, and leaves nothing behind" {
    cp "$(case_file gcc-dwarf5)" app
    run -1 addrsweep --make-index --output=app app
    has "$output" "app: is not an index"
    cmp app "$cases/gcc-dwarf5"
    mkdir folder
    run -1 bash -c 'ulimit -f 5 && addrsweep --make-index --output=folder app'
    has "$output" "File too large"
    same "$(ls -A folder)" ""
    run -64 addrsweep --make-index --output=one app app
    run -64 addrsweep --make-index
    run -64 addrsweep --output=index -e app 0
    addrsweep --make-index --output=folder --symbols=app --build-id="$(build_id_of app)"
    same "$(ls -A folder)" "app.$(build_id_of app).index"

    # Nor does one that lacks the code replace one that has it.
    cp folder/* whole && objcopy --only-keep-debug app app.debug
    run -0 addrsweep --make-index --output=folder app.debug
    has "$output" "has the code or the symbols too"
    cmp whole folder/*
    : >target && ln -s target link
    addrsweep --make-index --output=link app
    cmp whole target

    mkdir a b && gcc -g -Wl,--build-id=none "$tests/cases/crash.c" -o a/app && cp a/app b/app
    run -1 addrsweep --make-index --output=folder a/app b/app
    has "$output" "b/app: has no build ID, and folder/app.index is another file's"
}

@test "readers see a whole index while several write it" {
    cp "$(case_file gcc-dwarf5)" app
    wanted=$(addrsweep -fi -e app one+0x18)
    addrsweep --make-index --output=index app
    for _ in 1 2; do start bash -c 'while addrsweep --make-index --output=index app; do :; done; touch failed'; done
    for _ in {1..100}; do same "$(addrsweep -fi -e index one+0x18 2>&1)" "$wanted"; done
    [[ ! -e failed ]]
}

@test "damage anywhere in an index gives no wrong answer, and the DWARF answers if it is there" {
    cp "$(case_file cxx-local-gcc)" app
    addrsweep --make-index app
    python3 "$tests/tools/damage.py" spoil addrsweep app "$(cached app)" 150
}

@test "an index that is cut, foreign or newer is named as such" {
    cp "$(case_file gcc-dwarf5)" app
    wanted=$(addrsweep -fi -e app one+0x18)
    addrsweep --make-index app && cp "$(cached app)" index
    refused() {
        run --separate-stderr -0 addrsweep -fi -e app one+0x18
        same "$output" "$wanted"
        has "$stderr" "$1"
    }
    for size in 8 100 1000 -1; do
        head -c $size index >"$(cached app)"
        refused "truncated index"
    done
    : >"$(cached app)"
    refused "not an index"
    addrsweep --make-index --output="$(cached app)" "$(case_file gcc-dwarf4)"
    refused "its build ID differs"
    cp index "$(cached app)" && python3 "$tests/tools/damage.py" reseal "$(cached app)" 8 07
    refused "version 7"
    run -1 addrsweep -e "$(cached app)" 0
    has "$output" "version 7"
    run --separate-stderr -1 addrsweep -fi -e "$(cached app)" --symbols=app one+0x18
    same "$output" "$wanted"
    # Without the DWARF, answers are lost by it.
    strip app
    run -1 addrsweep --format=json -e app 0x1040
    has "$output" '"missing":"damaged"'
}

@test "an index that is overwritten in use gives no answers from the other" {
    addrsweep --make-index --output=index "$(case_file gcc-dwarf5)"
    addrsweep --make-index --output=other "$(case_file gc-bfd)"
    converse -s -e index
    ask "$(address_of "$cases/gcc-dwarf5" main)"
    has "$answer" one.c
    cat other >index
    ask "$(address_of "$cases/gc-bfd" main)"
    same "$answer" '??:0'
    ends_with 1
}

@test "on a terminal, a slow file suggests an index once" {
    for number in {1..34}; do python3 "$tests/tools/generate.py" bulky "$number" >"$number.s"; done
    gcc -shared -nostdlib -Wl,--compress-debug-sections=zlib ./*.s -o large.so
    on_terminal() { script -qec "addrsweep -e large.so $* function7 --input=<(echo function9)" /dev/null; }
    export SHELL=bash
    same "$(on_terminal | grep -c 'addrsweep --make-index large.so')" 1
    lacks "$(on_terminal --no-index)" make-index
    lacks "$(addrsweep -e large.so function7 2>&1)" make-index
    addrsweep --make-index large.so
    lacks "$(on_terminal)" make-index
    same "$(addrsweep -f -e large.so function{1,34} | xargs)" "described1 /bulky/unit1.c:1 described34 /bulky/unit34.c:34"
}

@test "an index of version 1 opens for good" {
    basenc -d --base16 "$tests/cases/version1.index.hex" >app.index
    at() { echo "/src/version1.c:$(line_of version1.c "@$1")"; }
    # What the program printed.
    printf '%s\n' './app(+0x1185)[0x55f4c081d185]' './app(+0x1069)[0x55f4c081d069]' >log
    same "$(addrsweep --annotate --symbols=. <log | sed -nE 's/^ +(.*):[0-9]+$/\1/p')" \
        "report at $(at backtrace)"$'\n'"(inlined by) work at $(at report)"$'\n'"main at $(at work)"
    lacks "$(sed 's/.)\[\(.*\).\]$/1)[\11]/' log | addrsweep --annotate --symbols=.)" version1.c
    same "$(addrsweep --symbols=. --build-id=0123456789abcdef -x main+1 | head -1)" "main+0x1 (.text)"
    same "$(addrsweep --format=json -e app.index '(.plt)+0x10' | jq -r .symbol)" backtrace_symbols_fd@plt
    same "$(addrsweep --dialect=llvm -e app.index "DATA $(addrsweep -a -e app.index counter | head -1)" | sed -n '1p;3p' | xargs)" "counter $(at counter)"
    same "$(addrsweep --dialect=llvm --output-style=JSON --functions=short -e app.index "$(addrsweep -a -e app.index work | head -1)" |
        jq -r '.[0].Symbol[-1] | "\(.FunctionName) \(.StartLine)"')" "work $(line_of version1.c 'void work')"
}
