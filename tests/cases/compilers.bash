# Whether GCC gives what it links a build ID depends on who packaged it. Here it always does, unless
# a later option says otherwise.
# shellcheck shell=bash
with_build_id() {
    if [[ " $* " == *" -r "* ]]; then
        command "$@"
    else
        command "$1" -Wl,--build-id "${@:2}"
    fi
}
gcc() { with_build_id gcc "$@"; }
g++() { with_build_id g++ "$@"; }
