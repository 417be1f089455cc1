#!/usr/bin/env python3
"""Measures PROGRAM, and writes the tables into a copy of this folder's README.md."""

import argparse
import os
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import churn
import cores
import corpus
import index
import interfaces
import peers
import profiles
import reports
import scale
import triage

PARTS = {"peers": peers, "cores": cores, "index": index, "interfaces": interfaces, "scale": scale, "profiles": profiles,
         "reports": reports, "triage": triage, "churn": churn}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", type=Path)
parser.add_argument("binaries", nargs="*", type=Path, help="default: five that are fetched from Debian")
parser.add_argument("--home", type=Path, default=Path("bench"), help="for downloads and scratch files: 8 GB")
parser.add_argument("--page", type=Path, help="the page to write (default: README.md in the home)")
parser.add_argument("--only", default=",".join(PARTS), help="which tables (default: %(default)s)")
bench = parser.parse_intermixed_args()

os.environ["DEBUGINFOD_URLS"] = ""
bench.program, bench.home = bench.program.resolve(), bench.home.resolve()
bench.home.mkdir(parents=True, exist_ok=True)
os.environ["XDG_CACHE_HOME"] = str(bench.home / "cache")  # So that no index of the user's is found.
bench.page = bench.page or bench.home / "README.md"
bench.binaries = {path.name: path.absolute() for path in bench.binaries} or corpus.fetch(bench.home)

# In a copy, the tables that are not measured stay empty.
blank = re.sub(r"(?s)(<!-- \w+ -->\n).*?(<!-- end -->)", r"\1\2", (Path(__file__).parent / "README.md").read_text())
for name in bench.only.split(","):
    tables = PARTS[name].report(bench)
    page = bench.page.read_text() if bench.page.exists() else blank
    bench.page.write_text(re.sub(rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", lambda found: found[1] + tables + found[2], page))
print(f"wrote {bench.page}")
