#!/usr/bin/env bats
# The reports that sum stacks, and JSON for samples.
load helpers
load perf

# Sets $leaf to a frame in leaf, which is inlined in mid, top and one; and $caller to one in main.
make_frames() {
    file=$(case_file gcc-dwarf5)
    local address
    address=$(address_with "$file" leaf mid top one)
    leaf="$(printf '%16x one+%#x' $((0x55d5de150000 + address)) $((address - $(address_of "$file" one)))) ($file)"
    caller="$(printf %16x $((0x55d5de150001 + $(address_of "$file" main)))) main+0x1 ($file)"
}

# stack WEIGHT NAME...: a sample of JIT code, from the root.
stack() {
    echo "app 7/8 1.000000: $1 cycles:u: "
    local at
    for ((at = $#; at > 1; at--)); do
        printf '\t%16x %s+0x1 (/tmp/perf-7.map)\n' $at "${!at}"
    done
    echo
}

browse() {
    python3 "$tests/tools/browser.py" "$@"
}

@test "top has each function's own weight and all under it, and counts a recursion once" {
    { stack 10 main f g f g && stack 30 main f && stack 60 main h g; } >text
    same "$(addrsweep --perf --format=top <text)" "3 samples of cycles:u, weighing 100

   self weight    total weight  module      function
 70.00%     70   70.00%     70  perf-7.map  g
 30.00%     30   40.00%     40  perf-7.map  f
  0.00%      0  100.00%    100  perf-7.map  main
  0.00%      0   60.00%     60  perf-7.map  h"
}

@test "top counts inlined functions as themselves, and has lines and their text" {
    make_frames
    sample "$leaf" "$caller" >text
    same "$(addrsweep --perf --format=top <text | awk 'NR > 3 { print $2, $4, $6 }' | xargs)" "5 5 leaf 0 5 main 0 5 mid 0 5 one 0 5 top"
    place=$(addr2line -s -e "$file" "$(address_with "$file" leaf mid top one)")
    place=${place% (*}
    addrsweep --perf --format=top --source-lines -s <text >by-line
    same "$(awk 'NR == 4 { print $1, $5, $6 }' by-line)" "100.00% $place leaf"
    addrsweep --perf --format=top --context=0 -s <text >with-text
    same "$(diff by-line with-text | sed -n 's/^> *> *//p')" "${place#*:} | $(sed -n "${place#*:}p" "$tests/cases/${place%:*}")"
}

@test "one event is summed, and the others are named" {
    { stack 1 f && stack 2 g | sed s/cycles:u/faults/ && stack 4 h | sed 's|cycles:u|cpu/cycles/|'; } >text
    run --separate-stderr -0 addrsweep --perf --format=folded <text
    same "$output|$stderr" "app;f 1|addrsweep: only cycles:u is summed; --event can pick another: faults, cpu/cycles/"
    same "$(addrsweep --perf --format=folded --event=faults <text 2>&1)" "app;g 2"
    same "$(grep -v ' 1 cycles' text | addrsweep --perf --format=folded --event=cycles 2>&1)" "app;h 4"
    same "$(head -3 text | sed 1d | cat - <(head -3 text) | addrsweep --perf --format=folded | sort)" $'app;f 1\nf 1'
    for format in top flamegraph pprof; do
        for event in cycles nothing; do
            run --separate-stderr -1 addrsweep --perf --format=$format --event=$event <text
            same "$output|$stderr" "|addrsweep: --event=$event names no single event; there are samples of cycles:u, faults, cpu/cycles/"
        done
    done
}

@test "--short-names leaves out the arguments of templates and generics, before summing" {
    while IFS='|' read -r long short; do
        same "$(sample "10 $long+0x1 ([vdso])" | addrsweep --perf --format=folded --short-names)" "app;$short 5"
    done <<'NAMES'
std::vector<std::pair<int, long>, A<(1>2)> >::push<int>|std::vector::push
A<int>::operator<< <char>|A::operator<<
A<int>::operator< <B<int> >|A::operator<
A<&B::operator> >::operator->|A::operator->
A<int>::operator()<int>|A::operator()
f<int>(B<int>)::{lambda(C<int>)#1}::operator()<D>|f(B)::{lambda(C)#1}::operator()
A<int>::name[abi:cxx11]<int>|A::name[abi:cxx11]
<alloc::vec::Vec<T, A> as core::ops::Drop>::drop|<alloc::vec::Vec as core::ops::Drop>::drop
core::ptr::drop_in_place::<fn() -> [u8: 4]>::{closure#0}|core::ptr::drop_in_place::{closure#0}
core::slice::<impl [T]>::sort<F>|core::slice::<impl [T]>::sort
Foo<my_operator>::run|Foo::run
ns::cooperator<int>::my_operator(int)|ns::cooperator::my_operator
A::operator[]<int>|A::operator[]
A::operator+=<int>|A::operator+=
std::pair<int, long> const& S::get<int>(int) const volatile &&|S::get
void* operator new<A>(unsigned long)|operator new
(anonymous namespace)::V (anonymous namespace)::f<int>(int) &|(anonymous namespace)::f
main.Map[go.shape.[]int].Get|main.Map.Get
NAMES
    same "$({ sample "10 f<int> ([vdso])" && sample "10 f<long> ([vdso])"; } | addrsweep --perf --format=folded --short-names)" "app;f 10"
    address=$(address_with "$(case_file tangle)" _Z4stirIjEvT_ _Z7descendj)
    same "$(addrsweep --format=json --short-names -e "$cases/tangle" "$address" | jq -r '.frames[0].function')" "void stir(unsigned int)"
}

@test "JSON has an object for each sample, however the text arrives" {
    make_frames
    { sample "ffffffff81000010 schedule+0x10 ([kernel.kallsyms])" "$leaf" "$caller" && stack 9 'JS:"f"'; } >text
    addrsweep --perf --format=json <text >json 2>/dev/null
    same "$(jq -c '[.producer, .line, .weight, .labels, [.addresses[] | .symbol, .symbol_offset > 0]]' json)" \
        '["perf",1,5,{"input":"<stdin>","event":"cycles","command":"app","thread":"7"},["schedule",true,"one",true,"main",false]]
["perf",6,9,{"input":"<stdin>","event":"cycles:u","command":"app","process":"7","thread":"8"},["JS:\"f\"",true]]'
    address=$(jq -r '.addresses[1].address // empty' json)
    same "$(jq -c '.addresses[1] // empty | del(.input)' json)" "$(addrsweep --format=json -e "$file" "$address" | jq -c 'del(.input)')"
    while IFS= read -r line; do echo "$line" && sleep 0.03; done <text | addrsweep --perf --format=json 2>/dev/null | cmp - json
    same "$(for _ in {1..500}; do cat text; done | addrsweep --perf --format=json 2>/dev/null | jq -c 'del(.line)' | sort | uniq -c | awk '{ print $1 }' | xargs)" "500 500"

    converse --perf --format=json
    stack 9 f >&8
    hear
    has "$answer" '"weight":9'
    ends_with 0
}

@test "inlined frames that the text has already count once, and have their lines" {
    make_frames
    sample "$leaf" "$caller" >text
    for options in --format=top "--format=folded --source-lines"; do
        read -ra words <<<"$options"
        same "$(addrsweep --perf <text | addrsweep --perf "${words[@]}")" "$(addrsweep --perf "${words[@]}" <text)"
    done
    same "$(addrsweep --perf <text | addrsweep --perf --format=json)" "$(addrsweep --perf --format=json <text)"
    same "$(addrsweep --perf <text | sed "s|$file|/gone|" | addrsweep --perf --format=folded 2>/dev/null)" "app;main;one;top;mid;leaf 5"
}

@test "a function that is inlined into itself counts once for each call, though perf marks none" {
    echo 'volatile int v; int f(int n) { if (n) { f(n - 1); v = n; } return v; } int main(int n, char **a) { return f(n); }' >self.c
    gcc -O3 -g -no-pie self.c -o self
    address=$(address_with self f f f)
    line=$(printf '%16x f+%#x (%s)' "$address" $((address - $(address_of self f))) "$PWD/self")
    sample "$line" "$line" "$line" "20 g+0x1 (inlined)" "20 h+0x1 ([vdso])" >text
    same "$(addrsweep --perf --format=folded <text)" "app;h;g;f;f;f 5"
    addrsweep --perf <text | cmp - text
    { sample "20 g+0x1 (inlined)" && cat text; } >longer
    while IFS= read -r line; do echo "$line" && sleep 0.03; done <longer | addrsweep --perf | cmp - longer
}

@test "what is left of a cut sample, or pasted around the text, weighs on no event" {
    {
        echo '$ perf script | head -n 100'
        stack 9 f | sed s/cycles:u/faults/
        stack 7 'RegExp:GET (/[a-z]+) x'
        printf '%20s 7/8 1.000000:          3 faults:  %16x g+0x1 ([vdso])\n' dd 16
        printf 'app 7/8 1.000000:    1001001      '
    } >text
    same "$(addrsweep --perf --format=folded --event=faults <text)" $'app;f 9\ndd;g 3'
    same "$(addrsweep --perf --format=folded --event=cycles <text 2>&1)" "app;RegExp:GET (/[a-z]+) x 7"
    same "$(head -1 text | addrsweep --perf --format=folded 2>/dev/null)" ""
}

@test "a sample past the limit is an error, and costs no other" {
    run --separate-stderr -1 addrsweep --perf --format=top < <(sample "10 f ([vdso])" | awk 'NR == 2 { for (i = 0; i < 70000; i++) print } 1' && sample "10 g ([vdso])")
    has "$stderr" "<stdin>:1: a sample is longer than 65,536 lines"
    has "$output" "2 samples"
}

@test "an input without stacks says so" {
    for format in folded top flamegraph pprof; do
        addrsweep --annotate --source-lines --format=$format <<<"all is well" >$format 2>messages
        same "$(<messages)" "addrsweep: the input has no stacks"
    done
    gzip -t <pprof
    python3 -m xml.etree.ElementTree flamegraph 2>/dev/null
}

@test "the traces of a log are summed too" {
    needs "other languages"
    for _ in 1 2 3; do "$(case_file crash)" backtrace || true; done 2>log
    has "$(addrsweep --annotate --format=top --source-lines -s <log)" "100.00%      3  crash.c:$(line_of crash.c @fault) "
    addrsweep --annotate --format=flamegraph <log >graph.svg
    has "$(<graph.svg)" ">3 stacks<"
    has "$(grep '>poke<' graph.svg)" "native inlined"
    addrsweep --annotate --format=pprof <log >profile
    [[ $(go tool pprof -top -cum profile) =~ \ 3\ +100%\ +poke\ \(inline\) ]]
}

# bats test_tags=unsanitized
@test "memory follows the distinct stacks, and not the samples" {
    needs time
    make_frames
    for i in {1..200}; do sample "$leaf" "$caller" && stack "$i" main "f$i"; done >text
    for _ in {1..500}; do cat text; done >long
    for format in top flamegraph pprof; do
        small=$(peak addrsweep --perf --format=$format --jobs=2 <long)
        (($(cat long long long long long long | peak addrsweep --perf --format=$format --jobs=2) < small + 12))
    done
}

@test "pprof reads ours: functions, lines, mappings, labels, events and differences" {
    needs perf
    cp "$(case_file tangle)" app
    perf record -q -e cpu-clock:u,page-faults:u -g -o perf.data ./app
    run --separate-stderr -0 bash -c 'addrsweep --perf --format=pprof --input=perf.data >long'
    lacks "$stderr" --event
    id=$(build_id_of app)
    rm app
    run -0 go tool pprof -top long
    has "$output" $'File: app\n'"Build ID: $id"$'\nType: cpu-clock:u'
    has "$output" "stir<unsigned int> (inline)"
    [[ $(go tool pprof -list=^descend long) =~ ms\ +$(line_of tangle.cc @descend):\ +stir ]]
    has "$(go tool pprof -raw long)" "samples/count cpu-clock:u/nanoseconds[dflt] page-faults:u/count"
    has "$(go tool pprof -top -sample_index=page-faults:u long)" "of $(addrsweep --perf --format=folded --event=page-faults --input=perf.data | total) total"
    has "$(addrsweep --perf --format=pprof --event=page-faults --input=perf.data | gzip -d >faults && go tool pprof -top faults)" "Type: page-faults:u"
    same "$(go tool pprof -tags long | awk '/Total/ { key = $1 } /%/ { count[key]++ } END { print count["command:"], count["process:"], count["thread:"] }')" "1 1 2"

    { stack 10 main '(anonymous)::f<int>' && stack 5 main g; } | addrsweep --perf --format=pprof >before
    { stack 3 main '(anonymous)::f<int>' && stack 5 main g && stack 2 main $'\xff'; } | addrsweep --perf --format=pprof >after
    same "$(go tool pprof -top -diff_base=before after | awk '/^ *-?[1-9]/ { print $1, $6 }')" $'-7 (anonymous)::f<int>\n2 \\xff'
}

@test "pprof's format is never written to a terminal" {
    run -64 python3 -c 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))' addrsweep --perf --format=pprof </dev/null
    has "$output" "not for a terminal"
}

@test "a flame graph is drawn without its script, and its names stay text" {
    name=$'</text><script>alert("&amp;")</script>]]>\xff\x01\xef\xbf\xbf\xc3\xa9'
    { stack 30 main "$name" && stack 10 main a b && stack 60 main; } | addrsweep --perf --format=flamegraph >graph.svg
    same "$(python3 - <<'PYTHON'
import xml.etree.ElementTree as tree
root = tree.parse("graph.svg").getroot()
print(len(root.findall(".//{*}script")))
for box in root.find("*[@id='boxes']"):
    print(box.get("x"), box.get("y"), box.get("width"), box.findtext("{*}text").encode("ascii", "namereplace").decode())
PYTHON
    )" '1
0.000% 0 100.000% all
0.000% 19 100.000% app
0.000% 38 100.000% main
0.000% 57 30.000% </text><script>alert("&amp;")</script>]]>\xff\x01\xef\xbf\xbf\N{LATIN SMALL LETTER E WITH ACUTE}
30.000% 57 10.000% a
30.000% 76 10.000% b'
}

@test "in a browser, a flame graph zooms, searches and explains" {
    needs chromium
    make_frames
    name='<img src=x onerror=alert(1)>'
    {
        stack 50 run 'parse()' lex 'parse()' && stack 20 run "$name" && stack 20 run lex && stack 5 tiny
        sample "ffffffff81000010 schedule+0x10 ([kernel.kallsyms])" "$leaf" "$caller" | sed s/cycles/cycles:u/
    } | addrsweep --perf --format=flamegraph -s >graph.svg 2>/dev/null
    text_of() { echo "print:document.getElementById('$1').innerText"; }
    # shellcheck disable=SC2016
    widths='print:[...document.querySelectorAll("#boxes svg:not(.ancestor)")].map(box => `${box.textContent} ${Math.round(parseFloat(box.getAttribute("width")))}`).join()'
    fills='print:new Set([".jit", ".kernel", ".native.inlined", ".native:not(.inlined)"].map(kind => getComputedStyle(document.querySelector("#legend " + kind + " rect")).fill)).size'
    page='print:getComputedStyle(document.getElementById("page")).fill'
    place=$(addr2line -s -e "$file" "$(address_with "$file" leaf mid top one)")
    run -0 browse graph.svg "$fills" dark "$fills" "$page" hover:leaf "$(text_of tooltip)" "hover:$name" "$(text_of tooltip)" \
        'type:/parse(' "$(text_of matched)" 'print:document.querySelectorAll(".match").length' \
        type:ESC 'type:^l.x|tiny' "$(text_of matched)" 'click:parse()' "$widths" "$(text_of matched)" \
        press:reset 'print:document.querySelectorAll(".ancestor").length'
    same "$output" '4
4
"rgb(23, 24, 28)"
"leaf\n5: 5.00% of all\nhottest at '"${place% (*}"'\ninlined in gcc-dwarf5"
"<img src=x onerror=alert(1)>\n20: 20.00% of all\nin perf-7.map"
"50.00% matches"
2
"75.00% matches"
"parse() 100,lex 100,parse() 100"
"100.00% matches"
0'
}

@test "a flame graph of 100,000 stacks draws only what can be seen, and has the rest for zooming" {
    needs chromium
    awk 'BEGIN { for (i = 0; i < 100000; i++) {
        print "app 7 1.000000: 1 cycles: "
        for (n = 100000; n >= 1; n /= 10) printf "\t%16x f%d_%d (/tmp/perf-7.map)\n", 1, n, i * n / 100000
        print "" } }' | addrsweep --perf --format=flamegraph >graph.svg
    count='print:document.querySelectorAll("#boxes svg").length'
    same "$(browse graph.svg "$count" click:f10_3 click:f100_37 click:f1000_371 click:f10000_3712 click:f100000_37125 "$count" | xargs)" "1113 8"
}
