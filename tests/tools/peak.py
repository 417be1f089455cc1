#!/usr/bin/env python3
"""Runs COMMAND with its output discarded, and prints its peak memory in megabytes.

usage: peak.py COMMAND...
"""

import resource
import subprocess
import sys

subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
