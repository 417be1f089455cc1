"""An index beside LLVM's GSYM, and beside the DWARF that it is made of."""

import os
import shutil
import statistics

import corpus
import measure

COUNTS = [1, 1000, 100_000]


def cell(ours, theirs, show):
    return f"{show(ours)}, **{theirs / ours:.1f}x**"


def build(command):
    """The median seconds and megabytes."""
    turns = [measure.trial(command, os.devnull)[:2] for _ in range(measure.ROUNDS)]
    return [statistics.median(column) for column in zip(*turns)]


def rows(bench, gsymutil):
    index, gsym, requests = (bench.home / name for name in ("index", "gsym", "requests"))
    for name, binary in bench.binaries.items():
        ours = build([bench.program, "--make-index", f"--output={index}", binary])
        theirs = build([gsymutil, "--convert", binary, "--out-file", gsym, "--quiet"])
        row = [name, cell(ours[0], theirs[0], measure.milliseconds), cell(ours[1], theirs[1], "{:.0f}".format),
               cell(index.stat().st_size / 1e6, gsym.stat().st_size / 1e6, "{:.1f}".format)]
        functions, gains = corpus.functions(binary), []
        for count in COUNTS:
            sample = corpus.write_addresses(bench.home / "sample", corpus.sample(functions, count))
            requests.write_text("".join(f"{address} {gsym}\n" for address in sample.read_text().split()))
            runs = [([bench.program, "-afiC", "-e", index], sample), ([gsymutil, "--addresses-from-stdin"], requests),
                    ([bench.program, "-afiC", "-e", binary], sample)]
            turns = [[measure.seconds(*run) for run in runs] for _ in range(measure.QUICK_ROUNDS)]
            indexed, peer, dwarf = map(statistics.median, zip(*turns))
            row.append(cell(indexed, peer, measure.milliseconds))
            gains.append(f"{dwarf / indexed:.1f}")
        yield [*row, " / ".join(gains)]


def report(bench):
    gsymutil = shutil.which("llvm-gsymutil") or shutil.which("llvm-gsymutil-22") or exit("llvm-gsymutil is needed")
    return measure.table(["Binary", "Making it, ms", "MB", "File, MB", *(f"{count:,}, ms" for count in COUNTS), "Times the DWARF's speed"],
                         rows(bench, gsymutil))
