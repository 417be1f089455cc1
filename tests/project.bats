#!/usr/bin/env bats
# The package: its installation, its manual, its completions, its recipes and its layout.
# bats file_tags=project
load helpers

top=$BATS_TEST_DIRNAME/..

install_here() {
    make -s -C "$(dirname "$ADDRSWEEP")" "$1" prefix=/usr/local DESTDIR="$PWD/stage" >/dev/null
}

@test "it installs under DESTDIR, runs from there under each name, and uninstalls" {
    needs "clang and LLVM"
    install_here install
    file=$(case_file gcc-dwarf5)
    address=$(address_of "$file" main)
    same "$(stage/usr/local/bin/addrsweep -e "$file" main)" "$(addrsweep -e "$file" main)"
    same "$(stage/usr/local/libexec/addrsweep/addr2line -e "$file" "$address")" "$(addr2line -e "$file" "$address")"
    same "$(stage/usr/local/libexec/addrsweep/llvm-symbolizer -e "$file" "$address")" "$(llvm-symbolizer-22 -e "$file" "$address")"
    same "$(ls stage/usr/local/bin)" addrsweep
    ls stage/usr/local/share/{man/man1/addrsweep.1,bash-completion/completions/addrsweep,zsh/site-functions/_addrsweep,fish/vendor_completions.d/addrsweep.fish}
    install_here uninstall
    same "$(find stage ! -type d)" ""
}

@test "the manual is clean" {
    needs mandoc
    same "$(mandoc -T lint "$top"/man/* 2>&1)" ""
}

options_in() {
    grep -oP -- '(?<![\w-])(--[a-z][a-z-]+|-[a-zA-Z])(?![\w])' | sort -u
}

@test "the parser, --help, the manual and the completions have the same options" {
    parser=$top/src/cli/own_options.c
    {
        sed -nE 's/^ *\{"([a-z-]+)", \w+_argument.*/--\1/p' "$parser"
        sed -nE 's/.*short_options\[\] = "(.*)";/\1/p' "$parser" | grep -o '[a-zA-Z]' | sed 's/^/-/'
    } | sort >wanted
    (($(wc -l <wanted) > 50))
    addrsweep --help | sed -nE 's/^ +((-., )?--[a-z-]+).*/\1/p' | options_in | diff wanted -
    grep '^\.It Fl' "$top/man/addrsweep.1" | sed 's/Fl /-/g' | options_in | diff wanted -
    sed -n "/local options=/,/'\$/p" "$top/completions/bash/addrsweep" | options_in | diff wanted -
    sed -n '4,$s/\[.*//p' "$top/completions/zsh/_addrsweep" | options_in | diff wanted -
    sed -E "s/'.*//; s/^complete -c addrsweep( -f\$)?//; s/ -(x|xa|rF|d)\b//g; s/ -s / -/; s/ -l / --/" "$top/completions/fish/addrsweep.fish" | options_in | diff wanted -
}

@test "completion in each shell" {
    needs "zsh and fish"
    touch my-binary
    for pair in "--form:--format" "--format=j:json" "-e my-b:my-binary"; do
        typed="addrsweep ${pair%:*}"
        has "$(fish -c "source $top/completions/fish/addrsweep.fish; complete -C '$typed'")" "${pair#*:}"
        has "$(python3 "$tests/tools/press_tab.py" "source $top/completions/bash/addrsweep" "$typed" bash --norc)" "${pair#*:}"
        has "$(python3 "$tests/tools/press_tab.py" "fpath+=($top/completions/zsh); autoload compinit; compinit -uD" "$typed" zsh -f)" "${pair#*:}"
    done
}

@test "the README's recipes print what it says they do" {
    needs_debuginfod
    install_here install
    cp "$(case_file busy)" "$(case_file crash)" . && cp "$(case_file kernel)" vmlinux && ln -s "$peers/scripts" .
    mkdir served && cp crash served/
    serve served "$(build_id_of crash)"
    # shellcheck disable=SC2016
    sed -n '/^```console/,/^```$/{/^```/!p}' "$top/README.md" >session
    sed -n "s|/usr/local/|$PWD/stage&|; s/^\\$ //p" session >commands
    (($(wc -l <commands) > 10))
    blur() { sed -E 's/0x[0-9a-f]+/0x/g'; }
    # perf would take a pipe for the place of its recording.
    HOME=$PWD bash commands </dev/null >printed 2>&1
    diff <(grep -v '^\$ ' session | blur) <(without_system_hints <printed | blur)

    # Each of the programs that start a symbolizer has started this one.
    link=stage/usr/local/libexec/addrsweep/addr2line
    rm $link && printf '#!/bin/sh\ntouch %s/started\nexec addrsweep --dialect=gnu "$@"\n' "$PWD" >$link && chmod +x $link
    # shellcheck disable=SC2016
    grep '$links' commands >drivers
    (($(wc -l <drivers) == 5))
    while read -r driver; do
        HOME=$PWD bash -c "$(grep ^links= commands); $driver" </dev/null
        rm started
    done <drivers
}

@test "the README's first command finds a line" {
    command=$(sed -n 's|^    ./bootstrap && ||p' "$top/README.md")
    read -ra words <<<"${command//build\/addrsweep/$ADDRSWEEP}"
    has "$("${words[@]}")" "range_map_find at range_map.c:"
}

# Prints "FROM TO" for each include. A source file and its header count as one.
includes() {
    (cd "$top/src" && grep -r --include='*.[ch]' '^#include "' .) | sed -E 's|^\./(.*)\.[ch]:#include "(.*)\.h"|\1 \2|'
}

@test "a folder includes only folders below it, and no files include each other in a circle" {
    # HACKING.md lists the folders from the top down.
    # shellcheck disable=SC2016
    sed -nE 's/^\| `(\w+)\/` \|.*/\1/p' "$top/HACKING.md" >folders
    same "$(sort folders)" "$(find "$top/src" -mindepth 1 -maxdepth 1 -type d ! -name .deps -printf '%f\n' | sort)"
    includes >edges
    (($(wc -l <edges) > 100))
    same "$(awk -F'[/ ]' 'NR == FNR { rank[$1] = FNR; next } rank[$1] > rank[$(NF - 1)] && rank[$(NF - 1)] { print }' folders <(sed -E 's| (\w+)/\w+/| \1/|' edges))" ""
    tsort edges >/dev/null
}

@test "readers and reports see nothing of a module's files" {
    same "$(includes | grep '^input/' | grep -vE ' (base/|input/|resolve/batch$|space/(place|raw_frame)$)' || true)" ""
    same "$(includes | grep '^output/' | grep -vE ' (base|frame|resolve|output)/' || true)" ""
    same "$(includes | grep -vE '^(dwarf|module)/' | grep -E ' (dwarf/|module/(binary|debug_info)$)' || true)" ""
}

@test "the formats are held against the versions that the manual names" {
    needs conda-forge
    [[ -d $peers/conda ]] || skip "needs micromamba"
    manual=$(cat "$top"/man/*)
    prefer_promised eu-addr2line && prefer_promised addr2line
    has "$manual" "elfutils $(eu-addr2line --version | grep -om1 '0\.[0-9]*')."
    has "$manual" "binutils $(addr2line --version | grep -om1 ' 2\.[0-9]*' | xargs)"
    has "$manual" "LLVM $(llvm-symbolizer-22 --version | grep -oP 'version \K[0-9]+'),"
}
