#!/usr/bin/env python3
"""Writes COUNT copies of each FILE, as FILE.0 and so on. Each number has a build ID of its own, and
its own name in place of the function "copy00000".

usage: fleet.py COUNT BUILD-ID FILE...
"""

import hashlib
import sys
from pathlib import Path

for name in sys.argv[3:]:
    model = Path(name).read_bytes()
    for number in range(int(sys.argv[1])):
        own = b"copy%05d" % number
        Path(f"{name}.{number}").write_bytes(model.replace(b"copy00000", own).replace(bytes.fromhex(sys.argv[2]), hashlib.sha1(own).digest()))
