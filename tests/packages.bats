#!/usr/bin/env bats
# make deb and make bundle. .ci/fresh-root tries both on a system that has nothing else.
# bats file_tags=unsanitized
load helpers
# shellcheck disable=SC2034
file_needs="dpkg-dev and patchelf"

# Makes a package, moves it here, and prints its name.
package() {
    local name
    name=$(make -s --no-print-directory -C "$(dirname "$ADDRSWEEP")" "$1" | tail -1) && mv "$(dirname "$ADDRSWEEP")/$name" . && echo "$name"
}

# answers PREFIX: the program there answers under each of its names.
answers() {
    local file address
    file=$(case_file gcc-dwarf5)
    address=$(address_of "$file" main)
    same "$("$1/bin/addrsweep" -e "$file" main)" "$(addrsweep -e "$file" main)"
    same "$("$1/libexec/addrsweep/addr2line" -e "$file" "$address")" "$(addr2line -e "$file" "$address")"
    same "$("$1/libexec/addrsweep/llvm-symbolizer" -e "$file" "$address")" "$(llvm-symbolizer-22 -e "$file" "$address")"
}

@test "the Debian package depends on the package of each library that it needs" {
    name=$(package deb)
    same "$name" "addrsweep_$(addrsweep --version | grep -om1 '[0-9][0-9.]*')_$(dpkg --print-architecture).deb"
    dpkg-deb -x "$name" root
    answers root/usr
    ls root/usr/share/man/man1/addrsweep.1.gz
    lacks "$(readelf -d root/usr/bin/addrsweep)" PATH
    libraries=$(readelf -d root/usr/bin/addrsweep | sed -nE 's/.*NEEDED.*\[(.*)\]/\1/p')
    has "$libraries" libdw
    for library in $libraries; do
        has " $(dpkg-deb -f "$name" Depends)" " $(dpkg-query -S "/*$(uname -m)-linux-gnu/$library" | sed -n '1s/:.*//p') ("
    done
}

@test "the bundle runs wherever it is unpacked, and takes only the C library from the system" {
    needs_debuginfod
    name=$(package bundle)
    mkdir 'some where' served && tar -xf "$name" -C 'some where'
    root="$PWD/some where/${name%.tar.gz}"
    answers "$root"
    cp "$(case_file crash)" served/
    serve served "$(build_id_of served/crash)"
    has "$(LD_DEBUG=libs LD_DEBUG_OUTPUT=$PWD/loaded "$root/bin/addrsweep" --build-id="$(build_id_of served/crash)" main)" crash.c:
    sed -n 's/.*calling init: //p' loaded.* >libraries
    has "$(<libraries)" "$root/bin/../lib/addrsweep/libdebuginfod.so.1"
    same "$(grep -vF "$root/" libraries | grep -vE '/(ld-linux.*|lib(c|m|resolv)\.so.*)$' || true)" ""
}
