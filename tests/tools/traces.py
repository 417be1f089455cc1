#!/usr/bin/env python3
"""usage: traces.py PROGRAM COUNT [DISTINCT]

Prints seeded traces as glog would: return addresses of an x86-64 program, at another load address each
time, among those of a library. With DISTINCT, there are only so many different ones.
"""

import random
import re
import subprocess
import sys

code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", sys.argv[1]], text=True, errors="replace")
returns = [int(address, 16) for address in re.findall(r"(?m):\s+call .*\n *(\w+):", code)]
can_move = "DYN" in subprocess.check_output(["readelf", "-h", sys.argv[1]], text=True)
generator = random.Random(1)
count = int(sys.argv[2])
crashes = [generator.sample(returns, generator.randint(6, 18)) for _ in range(int(sys.argv[-1]))]
for number in range(count):
    base = (0x555555554000 + (generator.getrandbits(28) << 12)) * can_move
    library = 0x7F0000000000 + (generator.getrandbits(24) << 12)
    frames = [library + 0x1CFE, *(base + address for address in crashes[number % len(crashes)]), library + 0x2724A]
    print(f"*** SIGABRT received by PID {number}; stack trace: ***")
    print("".join(f"    @ {frame:#18x} (unknown)\n" for frame in frames), end="")
