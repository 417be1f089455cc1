#!/usr/bin/env bats
# The names that our own formats give where the file has none that can be printed.
load helpers

functions() {
    code_addresses "$1" | addrsweep --format=json -e "$1" | jq -r '.frames[].function // empty' | sort -u
}

@test "a function without a linkage name is qualified by what it is in" {
    lambda() { echo "{lambda at $(line_of scopes.cc "@$1"):N}::operator()"; }
    for options in '' -flto -gsplit-dwarf -fdebug-types-section dwz; do
        # shellcheck disable=SC2086
        g++ -std=c++20 -O2 -g ${options#dwz} "$tests/cases/scopes.cc" -o app
        [[ $options != dwz ]] || dwz app
        names=$(functions app | sed -E 's/(at [0-9]+):[0-9]+/\1:N/g')
        for name in "app::run::$(lambda first)" "app::run::$(lambda second)" "app::run::$(lambda second)::$(lambda third)" \
            'app::(anonymous namespace)::Worker::step' main; do
            grep -qxF "$name" <<<"$names" || { echo "$options: no $name in $names" && false; }
        done
        has "$names" $'\napp::(anonymous namespace)::{unnamed type'
    done
    # The other tools' formats keep those tools' names.
    code_addresses app >addresses
    for dialect in '' --dialect={gnu,llvm}; do
        addrsweep ${dialect:+"$dialect"} -fiC -e app <addresses >output
        grep -q '^operator()' output
        lacks "$(<output)" 'lambda at'
    done
}

@test "two lambdas stay apart in folded stacks and in a log" {
    g++ -std=c++20 -O2 -g -no-pie "$tests/cases/scopes.cc" -o app
    code_addresses app | addrsweep --format=json -e app | jq -r 'select(.frames[0].function // "" | test("lambda")) | .address' >addresses
    sed "s|0x\(.*\)|app 1 1.000000: 1 cycles:\n\t\1 app::run ($PWD/app)\n|" addresses | addrsweep --perf --format=folded >folded
    grep -qE "^app;app::run;app::run::\{lambda at $(line_of scopes.cc @first):[0-9]+\}::operator\(\) " folded
    grep -qE "\{lambda at $(line_of scopes.cc @third):[0-9]+\}::operator\(\) " folded
    has "$(echo "    #0 $(head -1 addresses)  ($PWD/app+$(head -1 addresses))" | addrsweep --annotate)" ' app::run::{lambda at '
}

@test "a name that cannot be demangled is qualified too" {
    clang++-22 -std=c++20 -O2 -g "$tests/cases/scopes.cc" -o app
    symbol=$(nm app | awk '/called/ { print $3 }')
    same "$(addrsweep -fC -e app "$symbol" | head -1)" "$symbol"
    code_addresses app >addresses
    for names in "$(functions app)" "$(addrsweep --dialect=llvm -e app <addresses)"; do
        grep -qxF 'app::Box<char>::inlined<int>' <<<"$names"
        grep -qxF 'app::Box<char>::called<int>' <<<"$names"
        lacks "$names" _ZN
    done
    same "$(addrsweep --format=json -e app "$symbol" | jq -r '.frames[0].linkage_name')" "$symbol"
    addrsweep --dialect=llvm --no-demangle -e app <addresses >output
    grep -qxF "$symbol" output
}

# stubs OBJDUMP: each stub that it names has that name, from its first byte to its fifth.
stubs() {
    "$1" -d app | sed -nE 's/^([0-9a-f]+) <([^*]*@plt)>:/\1 \2/p' | c++filt >wanted
    (($(wc -l <wanted) >= 3))
    while read -r address name; do
        same "$(addrsweep --format=json -e app "$address" "$(printf %x $((0x$address + 4)))" | jq -r '"\(.symbol) \(.symbol_offset)"')" \
            "$name 0"$'\n'"$name 4"
    done <wanted
}

@test "a stub of the PLT is named after what it calls" {
    needs "cross compilers"
    echo 'void a(void), b(void), _ZN3app1cEi(void); void *f(void) { a(); b(); _ZN3app1cEi(); return 0; } void *g(void) { return b; }' >calls.c
    for options in '' '-fcf-protection -Wl,-z,ibtplt' -Wl,-z,now -m32 '-m32 -fcf-protection -Wl,-z,ibtplt' -fuse-ld=gold; do
        echo "gcc $options"
        # shellcheck disable=SC2086
        gcc $options -shared -fPIC -nostdlib calls.c -o app
        stubs objdump
    done
    for machine in {aarch64,riscv64,s390x}-linux-gnu arm-linux-gnueabihf; do
        echo "$machine"
        "$machine-gcc" -shared -fPIC -nostdlib calls.c -o app
        stubs "$machine-objdump"
    done
    for target in x86_64 aarch64 'aarch64 -mbranch-protection=standard' armv7 riscv64; do
        echo "lld $target"
        # shellcheck disable=SC2086
        clang-22 --target=$target -fPIC -c calls.c && ld.lld-22 -shared calls.o -o app
        stubs llvm-objdump-22
    done
    # The eu format has only the file's own symbols.
    same "$(addrsweep -f -e app "$(cut -d' ' -f1 wanted | head -1)" | head -1)" '??'
}

@test "a stub that calls an indirect function is named after that" {
    echo 'static void one(void) {} static void *pick(void) { return one; }
          static void work(void) __attribute__((ifunc("pick"))); void f(void) { work(); }' >calls.c
    gcc -shared -fPIC -nostdlib calls.c -o app
    [[ $(addrsweep --format=json -e app "$(objdump -d app | awk '/^[0-9a-f]+ <\*ABS.*@plt>:/ { print $1 }')" | jq -r .symbol) == work@plt ]]
}
