#!/usr/bin/env python3
"""Sends COMMAND one line of standard input at a time, each only once the last is answered.

usage: lockstep.py COMMAND...

The command must print addresses. An all-ones address after each line shows where its answer
ends, as pprof and the sanitizers do it; that one's own answer is left out.
"""

import signal
import subprocess
import sys

END = b"0xffffffffffffffff"

signal.alarm(120)
with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
    def ask(text):
        child.stdin.write(text + END + b"\n")
        child.stdin.flush()
        return b"".join(iter(lambda: child.stdout.readline() or sys.exit("no answer"), END + b"\n"))

    ask(b"")
    after_end = ask(b"")
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(ask(line).removeprefix(after_end))
    child.stdin.close()
    child.stdout.read()
sys.exit(child.returncode)
