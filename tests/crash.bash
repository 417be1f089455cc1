# For the tests that use cases/crash.c.
# shellcheck shell=bash disable=SC2034,SC2154

# The functions and lines that are added to a log, for the frames in crash.c.
added() {
    addrsweep --annotate -s "$@" | tr -d '\r' | sed -nE 's/^        (\S+: |\(inlined by\) )?(\w+) at crash\.c:([0-9]+).*/\2:\3/p' | xargs
}

at() {
    echo "$1:$(line_of crash.c "@$2")"
}

prepare() {
    faulting="$(at poke fault) $(at writer poke)"
    calling="$(at relay writer) $(at main relay)"
    file=$(case_file "${1:-crash}")
    id=$(build_id_of "$file")
    # shellcheck disable=SC2016
    fault=0x$(objdump -d "$file" | sed -nE '/<writer>:/,/ret/s/ *(\w+):.*mov.*\$0x2,.*/\1/p')
    after=0x$(objdump -d "$file" | grep -A1 'call.*<writer>' | sed -nE '2s/ *(\w+):.*/\1/p')
    before=$(printf %#x $((after - 1)))
    base=0x55da402b0000
}

hex() {
    printf %#x $(($1))
}
