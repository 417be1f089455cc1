"""Logs, crashes that are grouped, and the threads of a core dump."""

import re
import subprocess
import sys
from pathlib import Path

import measure

LOG_SIZE = 200_000_000
TRACES, CRASHES, THREADS = 100_000, 1000, 200
WAITERS = f"""
import os, threading, time
def wait(depth):
    return sorted([depth], key=lambda left: wait(left - 1)) if depth else time.sleep(1000)
for number in range({THREADS}):
    threading.Thread(target=wait, args=(number % 10,), daemon=True).start()
time.sleep(2)
os.abort()
"""


def log_rows(bench, python):
    text = b"".join(path.read_bytes() for path in [Path("/var/log/dpkg.log"), *Path("/var/log/apt").glob("*.log")])
    log = bench.home / "log"
    log.write_bytes(text * (LOG_SIZE // len(text) + 1))
    time_taken = measure.median([bench.program, "--annotate", "-e", python], log)
    yield ["200 MB of this machine's package logs", measure.milliseconds(time_taken), f"{log.stat().st_size / time_taken / 1e6:,.0f} MB/s"]

    for name in "python", "rust":
        if name in bench.binaries:
            with log.open("w") as stdout:
                subprocess.run([sys.executable, Path(__file__).parent.parent / "tools/traces.py", bench.binaries[name],
                                str(TRACES), str(CRASHES)], stdout=stdout, check=True)
            command = [bench.program, "--annotate", "--format=top", "-e", bench.binaries[name]]
            _, memory, groups = measure.trial(command, log, pattern="^[0-9]* traces*, first")
            yield [f"100,000 bare traces of {name}, to `top`", measure.milliseconds(measure.median(command, log)),
                   f"{groups:,} crashes, in {memory:.0f} MB"]
    log.unlink()


def core_rows(bench, python):
    core = bench.home / "core"
    subprocess.run(["gdb", "-q", "-batch", "-nx", "-ex", "run", "-ex", f"gcore {core}", "--args", python, "-c", WAITERS],
                   env={"PYTHONHOME": "/usr", "PATH": "/usr/bin", "MALLOC_ARENA_MAX": "1"}, capture_output=True, check=True)
    ours = [bench.program, "--backtrace", f"--core={core}"]
    gdb = ["gdb", "-q", "-batch", "-nx", "-iex", "set auto-load off", "-ex", "set print frame-arguments none",
           "-ex", "set backtrace past-main", "-ex", "thread apply all bt", python, core]
    pcs = [set(re.findall(pattern, subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)))
           for command, pattern in ((ours, r"(?m)^#\d+ +(0x\w+)"), (gdb, r"(?m)^#\d+ +(0x\w+) in"))]
    own = measure.median(ours)
    yield [f"`--backtrace`, {THREADS} threads of Python", measure.milliseconds(own),
           f"{len(pcs[0] & pcs[1])} of gdb's {len(pcs[1])} addresses"]
    for title, command in ("`eu-stack -i -s`", ["eu-stack", "-i", "-s", "-n0", f"--core={core}"]), ("gdb", gdb):
        time_taken = measure.median(command, rounds=measure.ROUNDS)
        yield [title, measure.milliseconds(time_taken), f"{time_taken / own:.1f}x ours"]
    core.unlink()


def report(bench):
    python = bench.binaries["python"]
    return measure.table(["", "ms", ""], [*log_rows(bench, python), *core_rows(bench, python)])
