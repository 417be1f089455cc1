# What every test file shares. Each test runs in a directory of its own.
# shellcheck shell=bash
bats_require_minimum_version 1.8.0

: "${ADDRSWEEP:?must name the executable to test}"
tests=$BATS_TEST_DIRNAME
cases=${ADDRSWEEP_CASES:-$BATS_SUITE_TMPDIR/cases}
# Other versions of programs than the system's, which ./bootstrap check-all fetches.
peers=${ADDRSWEEP_PEERS:-$tests/../build/peers}
# shellcheck source=tests/cases/compilers.bash
. "$tests/cases/compilers.bash"
export LC_ALL=C DEBUGINFOD_URLS='' TSAN_OPTIONS=suppressions=$tests/tools/races.supp

# needs WHAT...: the test takes more than the quick check's few packages, or more than a moment.
# A file says so for all its tests by setting $file_needs.
needs() {
    [[ ${ADDRSWEEP_TESTS-} != quick ]] || skip "needs $*"
}

setup() {
    background=()
    [[ -z ${file_needs-} ]] || needs "$file_needs"
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    mkdir bin
    ln -s "$ADDRSWEEP" bin/addrsweep
    PATH=$PWD/bin:$PATH
    export XDG_CACHE_HOME=$PWD/xdg-cache PERF_BUILDID_DIR=$PWD/perf-cache DEBUGINFOD_CACHE_PATH=$PWD/debuginfod-cache
}

teardown() {
    ((${#background[@]} == 0)) || kill "${background[@]}" 2>/dev/null || true
}

# Runs a command until the test ends.
start() {
    "$@" 3>&- &
    background+=($!)
}

# Runs a command again and again until it succeeds, for up to ten seconds.
eventually() {
    local tries
    for ((tries = 0; tries < 200; tries++)); do
        "$@" && return
        sleep 0.05
    done
    return 1
}

# once NAME COMMAND...: runs the command, unless any test has done so under that name.
once() {
    mkdir -p "$cases"
    {
        flock 7
        [[ -e $cases/$1.built ]] || { "${@:2}" >&2 && touch "$cases/$1.built"; }
    } 7>"$cases/$1.lock"
}

# Prints the path of a case from cases/build, building it the first time.
case_file() {
    once sources cp -rT "$tests/cases" "$cases/src" && once "$1" "$tests/cases/build" "$cases" "$1" && echo "$cases/$1"
}

# Every address in the code of a linked file, and a few on either side.
code_addresses() {
    local start size
    readelf -SW "$1" | sed -nE 's/.*(PROGBITS|NOBITS) +(\w+) \w+ (\w+) \w+ +\w*X.*/\2 \3/p' |
        while read -r start size; do
            python3 -c "for a in range(max(0x$start - 2, 0), 0x$start + 0x$size + 2): print(hex(a))"
        done
}

# address_of FILE SYMBOL [OFFSET]
address_of() {
    printf '%#x\n' $((0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1; exit }') + ${3:-0}))
}

size_of() {
    printf '%#x\n' "0x$(nm -S "$1" | awk -v name="$2" '$4 == name { print $2; exit }')"
}

build_id_of() {
    readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# line_of SOURCE TEXT: the number of the first line of a case's source that holds TEXT.
line_of() {
    grep -n -m1 -F -- "$2" "$tests/cases/$1" | cut -d: -f1
}

# The first address at which GNU addr2line finds the stack FUNCTIONS, innermost first.
address_with() {
    code_addresses "$1" | addr2line -afi -e "$1" |
        awk -v wanted=" ${*:2}" '/^0x/ { if (stack == wanted && !found++) print address; address = $0; stack = ""; row = 0; next }
                                 row++ % 2 == 0 { stack = stack " " $0 }' | sed 's/0x0*/0x/'
}

# Puts the version of a program that the manual names first on PATH, if that has been fetched.
prefer_promised() {
    [[ ${ADDRSWEEP_TESTS-} == quick || ! -x $peers/conda/bin/$1 ]] || ln -sf "$peers/conda/bin/$1" "$BATS_TEST_TMPDIR/bin/"
    hash -r
}

# The value of a line of --stats in a file.
statistic() {
    sed -n "s/^ *$1: //p" "$2"
}

# same GOT WANTED
same() {
    [[ $1 == "$2" ]] || { diff <(echo "$2") <(echo "$1") && false; }
}

# has TEXT PART
has() {
    [[ $1 == *"$2"* ]] || { printf 'expected: %s\nin: %s\n' "$2" "$1" && false; }
}

lacks() {
    [[ $1 != *"$2"* ]] || { printf 'did not expect: %s\nin: %s\n' "$2" "$1" && false; }
}

# Prints every subset of its arguments, one to a line.
subsets() {
    local mask bit words
    for ((mask = 0; mask < 1 << $#; mask++)); do
        words=()
        for ((bit = 1; bit <= $#; bit++)); do
            ((mask >> (bit - 1) & 1)) && words+=("${!bit}")
        done
        echo "${words[*]}"
    done
}

generate() {
    mkdir -p "$1.src" && python3 "$tests/tools/generate.py" program "$2" "$1.src" && (cd "$1.src" && "${@:3}" -g -w ./*.c -o "$1")
}

# generated SEED COMMAND...: a seeded program of some size, built by the command; prints its path.
generated() {
    local name="generated-$*"
    name=${name// /}
    once "$name" generate "$cases/$name" "$@" && echo "$cases/$name"
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

needs_debuginfod() {
    needs debuginfod
    [[ ${HAS_DEBUGINFOD:-1} == 1 ]] || skip "configured --without-debuginfod"
}

# serve DIRECTORY BUILD-ID: starts debuginfod on loopback, and waits until it has that file.
serve() {
    local port
    port=$(free_port)
    start debuginfod -p "$port" -d :memory: -F "$1" >server.log 2>&1
    eventually curl -sf --noproxy '*' -o /dev/null "http://127.0.0.1:$port/buildid/$2/debuginfo"
    export DEBUGINFOD_URLS=http://127.0.0.1:$port
}

# Starts addrsweep, to be asked through descriptor 8 and answer through 9.
converse() {
    rm -f in out && mkfifo in out
    env --default-signal=INT addrsweep "$@" <in >out 2>messages 3>&- &
    pid=$!
    exec 8>in 9<out
}

# Sets $answer to its next line.
hear() {
    # shellcheck disable=SC2034
    read -r -t 20 answer <&9
}

ask() {
    echo "$1" >&8
    hear
}

ends_with() {
    exec 8>&-
    local status=0
    wait "$pid" || status=$?
    same "$status" "$1"
}

# The peak memory of a command, in megabytes.
peak() {
    python3 "$tests/tools/peak.py" "$@"
}

# A server that misbehaves in the given way.
mock() {
    start python3 "$tests/tools/bad_server.py" "$@" >port
    eventually test -s port
    DEBUGINFOD_URLS=http://127.0.0.1:$(<port)
    export DEBUGINFOD_URLS
}

# How many instructions a command runs, which unlike its time is always the same.
instructions() {
    valgrind --tool=callgrind --callgrind-out-file=/dev/null --smc-check=all "$@" 2>&1 >/dev/null | sed -n 's/.*Collected : //p'
}

# Drops the hints about this machine's libraries, in which any real profile may have a sample.
without_system_hints() {
    grep -vE '^addrsweep: (/usr)?/lib.*: no debug information' || true
}
