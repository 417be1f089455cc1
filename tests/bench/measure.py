"""Timing whole processes."""

import os
import signal
import statistics
import subprocess
import tempfile
import time

END = b"0xffffffffffffffff"
ROUNDS = 3
QUICK_ROUNDS = 5  # For jobs that are short enough to run more often.


def seconds(command, source=os.devnull):
    with open(source) as stdin:
        start = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                       shell=isinstance(command, str))
        return time.perf_counter() - start


def median(command, source=os.devnull, rounds=QUICK_ROUNDS):
    return statistics.median(seconds(command, source) for _ in range(rounds))


def lockstep(command, source):
    """Sends each address only once the last is answered. Returns the time, and the longest wait."""
    start = last = time.perf_counter()
    longest = 0.0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        for address in source.read_bytes().split():
            os.write(child.stdin.fileno(), address + b"\n" + END + b"\n")
            reply = b""
            while reply.partition(END)[2].count(b"\n") < 3:
                reply += os.read(child.stdout.fileno(), 1 << 16) or exit(f"{command[0]} stopped answering")
            longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    return time.perf_counter() - start, longest


def lockstep_memory(command, source):
    """The peak megabytes of such a conversation."""
    with tempfile.NamedTemporaryFile("r") as usage:
        lockstep(["/usr/bin/time", "-f", "%M", "-o", usage.name, *command], source)
        return int(usage.read().split()[-1]) / 1024


def trial(command, source, limit=600.0, pattern="^0x"):
    """Seconds, peak megabytes and lines that match PATTERN; None if LIMIT ran out."""
    script = '/usr/bin/time -f %M -o "$0" "$@" | grep -c -e "$PATTERN"'
    with open(source) as stdin, tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        child = subprocess.Popen(["sh", "-c", script, usage.name, *command], stdin=stdin, stdout=subprocess.PIPE,
                                 stderr=subprocess.DEVNULL, start_new_session=True, env={**os.environ, "PATTERN": pattern})
        try:
            printed = int(child.communicate(timeout=limit)[0])
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            return None
        return time.perf_counter() - start, int(usage.read().split()[-1]) / 1024, printed


def milliseconds(time_taken):
    return f"{time_taken * 1e3:,.{1 if time_taken < 0.1 else 0}f}"


def table(heads, rows):
    lines = [heads, ["---"] * len(heads)]
    for row in rows:
        print(*row, sep="\t", flush=True)
        lines.append(row)
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)
