#!/usr/bin/env python3
"""usage: press_tab.py SETUP TEXT SHELL...

Starts a shell on a terminal, runs SETUP, types TEXT and a tab, and prints the completed line.
"""

import os
import pty
import re
import signal
import sys

setup, text, *shell = sys.argv[1:]
child, terminal = pty.fork()
if child == 0:
    os.execvpe(shell[0], shell, {**os.environ, "TERM": "xterm", "HISTFILE": "/dev/null"})
signal.alarm(30)


def read_until(pattern):
    seen = b""
    while not (found := re.search(pattern, seen)):
        seen += os.read(terminal, 4096)
    return found


os.write(terminal, f"{setup}; addrsweep() {{ echo \"<$((1 + 1))$*>\"; }}; echo ready$((1 + 1))\n".encode())
read_until(rb"(?s)ready2.*\x1b\[\?2004h")  # The line editor has taken the terminal.
os.write(terminal, f"{text}\t\n".encode())
print(read_until(rb"<2(.*)>")[1].decode())
os.kill(child, signal.SIGKILL)
