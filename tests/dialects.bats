#!/usr/bin/env bats
# Under another program's name, it takes that one's options and speaks its protocol.
load helpers

links() {
    prefer_promised addr2line
    prefer_promised eu-addr2line
    mkdir links
    for name in addr2line llvm-symbolizer llvm-addr2line x86_64-linux-gnu-addr2line eu-addr2line llvm-symbolizer-22; do
        ln -s "$ADDRSWEEP" links/$name
    done
}

# Addresses inside the symbols of a file that match a pattern.
inside() {
    nm -S "$1" | while read -r start size _ name; do
        [[ $name =~ ^($2)$ ]] || continue
        for ((offset = 0; offset < 0x$size; offset += 3)); do printf '%#x\n' $((0x$start + offset)); done
    done
}

# alike OURS THEIRS INPUT OPTION...
alike() {
    "$2" "${@:4}" <"$3" >wanted 2>/dev/null
    [[ -s wanted ]]
    "links/$1" "${@:4}" <"$3" 2>/dev/null | diff wanted - || { echo "options: ${*:4}" && false; }
}

@test "the name or the first argument picks the dialect" {
    needs "clang and LLVM"
    links
    file=$(case_file gcc-dwarf5)
    address=$(address_of "$file" main)
    gnu=$(addr2line -e "$file" "$address")
    same "$(links/x86_64-linux-gnu-addr2line -e "$file" "$address")" "$gnu"
    same "$(addrsweep --dialect=gnu -e "$file" "$address")" "$gnu"
    same "$(links/eu-addr2line -e "$file" "$address")" "$(eu-addr2line -e "$file" "$address")"
    llvm=$(llvm-symbolizer-22 -e "$file" "$address")
    same "$(links/llvm-symbolizer-22 -e "$file" "$address")" "$llvm"
    same "$(addrsweep --dialect llvm -e "$file" "$address")" "$llvm"
}

@test "GNU: every combination of options" {
    needs time
    links
    for name in gcc-dwarf5 busy i386; do
        file=$(case_file $name)
        { inside "$file" 'one|two|_ZN3app.*|_start' && printf '%s\n' , '' ffffffffffffffff 0 ' 0x10 '; } >addresses
        nm "$file" | awk '/frame_dummy$/ { print $1 }' >>addresses
        while read -ra options; do
            alike addr2line addr2line addresses "${options[@]}" -e "$file"
        done < <(subsets -a -f -i -C -s -p)
    done
}

@test "GNU: bundles, @FILE, sections and symbols" {
    links
    file=$(case_file gcc-dwarf4)
    printf '%s\n' one+0x18 two nonesuch >addresses
    alike addr2line addr2line addresses -afpie "$file"
    echo "--functions --inlines --pretty-print --addresses --exe=$file" >options
    alike addr2line addr2line addresses @options
    printf '%x\n' {0..16} 0x1000 >addresses
    alike addr2line addr2line addresses -afi -j .init.text -e "$(case_file rel-sections.o)"
    alike addr2line addr2line addresses -afi -e "$cases/rel-sections.o"
    run -64 links/addr2line --demangle=java
}

@test "LLVM: every combination of options" {
    needs "clang and LLVM"
    links
    file=$(case_file busy-lld)
    {
        inside "$file" 'main|_ZN3app.*' | sed -n '1~3p'
        printf '%s\n' 0x7fffff "CODE $(address_of "$file" frame_dummy)" $(($(address_of "$file" main))) "DATA $(address_of "$file" sink 1)"
    } >requests
    for style in LLVM GNU JSON; do
        for functions in linkage short none; do
            while read -ra options; do
                alike llvm-symbolizer llvm-symbolizer-22 requests "${options[@]}" --output-style=$style --functions=$functions --obj="$file"
            done < <(subsets -a -p -s --no-inlines --no-demangle)
            alike llvm-symbolizer llvm-symbolizer-22 requests --verbose --output-style=$style --functions=$functions --obj="$file"
            alike llvm-symbolizer llvm-symbolizer-22 requests --verbose -ap --no-inlines --output-style=$style --functions=$functions --obj="$file"
        done
    done
}

@test "LLVM: modules on each line, arguments, and moved addresses" {
    needs "clang and LLVM"
    links
    file=$(case_file crash-nopie)
    cp "$file" 'my app'
    address=$(address_with "$file" poke writer)
    printf '%s\n' "CODE \"my app\" $address" "'my app' $address" "$file $address" "absent 0x10" "DATA $file $(address_of "$file" table 8)" >requests
    alike llvm-symbolizer llvm-symbolizer-22 requests --demangle --inlines --default-arch=x86_64
    alike llvm-symbolizer llvm-symbolizer-22 requests --inlining -demangle=false --output-style=JSON
    alike llvm-symbolizer llvm-symbolizer-22 /dev/null --output-style=JSON -p -e="$file" "$address" 0
    alike llvm-symbolizer llvm-symbolizer-22 /dev/null --output-style=JSON -e "$file" "$address" 0
    alike llvm-symbolizer llvm-symbolizer-22 /dev/null -a --adjust-vma=0x100 -e "$file" $((address + 0x100))
    alike llvm-symbolizer llvm-symbolizer-22 /dev/null --relativenames -e "$file" "$address"
    alike llvm-addr2line llvm-addr2line-22 /dev/null -e "$file" "${address#0x}"
    alike llvm-addr2line llvm-addr2line-22 /dev/null -afiCe "$file" "$address"
    alike llvm-symbolizer llvm-symbolizer-22 /dev/null --relative-address --cache-size=1000 --color=never --disable-gsym -e "$file" "$address"
    LLVM_SYMBOLIZER_OPTS=" -a --obj='my app' --no-inlines " alike llvm-symbolizer llvm-symbolizer-22 /dev/null -i "$address"
    LLVM_ADDR2LINE_OPTS=-fi LLVM_SYMBOLIZER_OPTS=-a alike llvm-addr2line llvm-addr2line-22 /dev/null -e "$file" "$address"

    id=$(build_id_of "$file")
    mkdir -p "store/.build-id/${id:0:2}" && cp "$file" "store/.build-id/${id:0:2}/${id:2}.debug"
    same "$(links/llvm-symbolizer --debug-file-directory=store "BUILDID:$id $address")" "$(links/llvm-symbolizer -e "$file" "$address")"
}

@test "LLVM: FRAME lists the locals" {
    needs "clang and LLVM"
    links
    for compiler in gcc clang-14; do
        $compiler -O0 -g "$tests/cases/crash.c" -o app
        printf 'FRAME app %s\n' "$(address_of app dump)" "$(address_of app main 20)" 0 >requests
        alike llvm-symbolizer llvm-symbolizer-22 requests
        grep -qx frames wanted
        alike llvm-symbolizer llvm-symbolizer-22 requests --output-style=JSON
    done
}

@test "LLVM: an option that we lack is refused by name" {
    links
    run -64 links/llvm-symbolizer --filter-markup
    has "$output" "'--filter-markup'"
    run -64 links/llvm-symbolizer --obj=x -zi
    has "$output" "'-z'"
}

@test "LLVM: a command that makes no sense still gets a whole reply" {
    links
    same "$(links/llvm-symbolizer <<<$'CODE nonsense\nDATA x y' | tr '\n' '|')" '??|??:0:0||??|0 0|??:?||'
}

@test "LLVM: a line that is no request is echoed, which perf waits for" {
    links
    same "$(links/llvm-addr2line -e "$(case_file gcc-dwarf5)" <<<,)" ,
}

@test "LLVM: DATA says where a variable is declared" {
    needs "clang and LLVM"
    links
    printf '%s\n' 'int zeros[4];' 'static int own = 4;' 'int next(int n) {' 'static int count;' 'return count += own += n; }' \
        'extern int late;' 'int late = 1;' 'int main(int n, char **v) { return next(n) + zeros[n]; }' >g.c
    for compiler in gcc 'gcc -gdwarf-2' 'gcc -flto' 'gcc -gsplit-dwarf' clang-14 'clang-22 -gsplit-dwarf'; do
        $compiler -g -c g.c && $compiler -g g.o -o app
        for pair in zeros:1 own:2 count:4 late:7; do
            start=0x$(nm app | awk -v name="${pair%:*}" '$3 ~ name { print $1 }')
            same "$(links/llvm-symbolizer -e app "DATA $start" "DATA $((start + 3))" | sed -n '3p;7p' | uniq)" "$PWD/g.c:${pair#*:}"
        done
    done
    echo '__asm__(".globl label; .set label, own");' >>g.c
    clang-22 -g g.c -o app
    nm -S app | awk 'NF == 4 && $3 ~ /[bBdDrR]/ { print "DATA 0x" $1 }' >requests
    alike llvm-symbolizer llvm-symbolizer-22 requests -e app

    clang-22 -g -fsanitize=address g.c -o app
    ASAN_SYMBOLIZER_PATH=$PWD/links/llvm-symbolizer run -1 ./app 2 3 4
    [[ $output == *"'zeros' defined in '"*"g.c:1'"* ]]
}

@test "LLVM: HWASan's variables, with and without their tags" {
    needs "clang and LLVM"
    links
    printf '%s\n' 'int first[4] = {1};' 'int second[8];' 'void _start(void) {}' >g.c
    clang-22 --target=aarch64-linux-gnu -fsanitize=hwaddress -g -fPIC -c g.c && ld.lld-22 -shared g.o -o app
    tagged=$(llvm-nm-22 app | awk '$3 == "second" { print $1 }')
    [[ $tagged != 00* ]]
    same "$(addrsweep -S -e app "${tagged:2}" | head -1)" second
    for option in --untag-addresses --no-untag-addresses; do
        address=0x$([[ $option == --no* ]] && echo "$tagged" || echo "${tagged:2}")
        same "$(links/llvm-symbolizer $option -e app "DATA $address" | xargs)" "second $(printf %u "$address") 32 $PWD/g.c:2"
    done
}

@test "LLVM: --dwp and --use-symbol-table" {
    needs "clang and LLVM"
    links
    cp "$(case_file dwp-clang5)" app && cp "$cases/dwp-clang5.dwp" elsewhere
    inside app one >requests
    alike llvm-symbolizer llvm-symbolizer-22 requests --dwp=elsewhere -e app
    grep -qx leaf wanted
    request=(-e app "$(address_of app _start)")
    same "$(links/llvm-symbolizer --use-symbol-table=true "${request[@]}" | head -1)" _start
    same "$(links/llvm-symbolizer --use-symbol-table=false "${request[@]}" | head -1)" '??'
}

@test "the sanitizers drive it under both names" {
    needs "clang and LLVM"
    links
    for name in crash-asan-clang crash-ubsan-clang; do
        for symbolizer in addr2line llvm-symbolizer; do
            settings=external_symbolizer_path=$PWD/links/$symbolizer:print_stacktrace=1
            ASAN_OPTIONS=$settings UBSAN_OPTIONS=$settings run -1 "$(case_file $name)"
            same "$(sed -nE 's/ *#[0-3] \w+ in (\w+) .*crash.c:([0-9]+).*/\1:\2/p' <<<"$output" | xargs)" \
                "poke:$(line_of crash.c @fault) writer:$(line_of crash.c @poke) relay:$(line_of crash.c @writer) main:$(line_of crash.c @relay)"
        done
    done
}

@test "perf script and perf report drive it" {
    needs "clang and LLVM"
    links
    perf=(perf --buildid-dir "$PERF_BUILDID_DIR")
    # GNU addr2line loses the inline frames of clang's DWARF 5, so these can only be ours.
    "${perf[@]}" record -q -e cpu-clock:u --call-graph dwarf -- "$(case_file busy-lld)"
    PATH=$PWD/links:$PATH "${perf[@]}" script --inline >text
    grep -A3 -m1 'app::spin.* (inlined)' text | sed -E 's/^\s*\w+ ([a-z:]+).*/\1/' | xargs >stack
    same "$(<stack)" "app::spin app::hot app::relay main"
    has "$(PATH=$PWD/links:$PATH "${perf[@]}" report --stdio --no-children -g none --sort srcline 2>/dev/null)" "busy.cc:$(line_of busy.cc @spin)"
}

@test "pprof drives it" {
    needs "other languages"
    links
    file=$(case_file crash-nopie)
    address=$(address_with "$file" poke writer)
    printf '%s\n' "heap profile: 1: 8 [1: 8] @ heapprofile" "1: 8 [1: 8] @ $(printf %#x $((address + 1)))" "" MAPPED_LIBRARIES: \
        "00401000-00402000 r-xp 00001000 00:00 1 $file" >profile
    # `go tool pprof` reads DWARF by itself; the library in it is the pprof that starts a symbolizer.
    mkdir go && cp -rL "$(go env GOROOT)/src/cmd/vendor" go/src
    printf '%s\n' 'package main' 'import "github.com/google/pprof/driver"' 'func main() { driver.PProf(&driver.Options{}) }' >pprof.go
    GOPATH=$PWD/go GOCACHE=$cases/aux/go GO111MODULE=off CGO_ENABLED=0 go build pprof.go
    for name in llvm-symbolizer addr2line; do
        mkdir $name
        ln -s "$ADDRSWEEP" $name/$name
        # It has no other way to these lines than through the one program on its path.
        run -0 env PATH="$PWD/$name" PPROF_TMPDIR="$PWD" ./pprof -tools="$PWD/$name" -symbolize=local -lines -traces "$file" profile
        has "$output" "poke $cases/src/crash.c:"
        has "$output" "writer $cases/src/crash.c:$(line_of crash.c @poke)"
    done
}
