# For the tests of profiles.
# shellcheck shell=bash disable=SC2034,SC2154

perf() {
    command perf --buildid-dir "$PERF_BUILDID_DIR" "$@"
}

# record CASE OPTION...: profiles a copy of the case, called $app.
record() {
    cp "$(case_file "$1")" "${app:=$PWD/app}"
    perf record -q -e cpu-clock:u -F 2000 -o perf.data "${@:2}" -- "$app"
}

hottest() {
    awk '$NF + 0 > most { most = $NF + 0; line = $0 } END { sub(/ [0-9]+$/, "", line); print line }'
}

stack="main;app::relay;app::hot;app::spin"

# The folders of the system's perf and of a newer one, to go on PATH.
perf_versions() {
    dirname "$(type -P perf)"
    ls -d "$peers/perf/usr/bin"
}

# sample FRAME...
sample() {
    echo "app 7 1.000000:          5 cycles: "
    printf '\t%s\n' "$@"
    echo
}

# The weights of folded stacks, added up.
total() {
    awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}
