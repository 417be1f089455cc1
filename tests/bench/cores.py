"""What stays serial however many cores there are, and the time that this allows on sixteen."""

import statistics
import subprocess

import corpus
import measure

CORES = 16
COUNT = 1_000_000


def bounds(bench, flags, sample):
    """The seconds that are serial, that one stream's lead takes, and that the longest units do."""
    with sample.open() as stdin:
        result = subprocess.run([bench.program.parent / "tests/bench/serial", f"--jobs={CORES}", *flags], stdin=stdin,
                                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
    return [float(figure) for figure in result.stderr.split()[-3:]]


def rows(bench):
    for name, binary in bench.binaries.items():
        sample = corpus.write_addresses(bench.home / "sample", corpus.sample(corpus.functions(binary), COUNT))
        flags = ["-afiC", "-e", binary]
        turns = [[measure.seconds([bench.program, "--jobs=1", *flags], sample), *bounds(bench, flags, sample)]
                 for _ in range(measure.QUICK_ROUNDS)]
        whole, serial, lead, units = map(statistics.median, zip(*turns))
        estimate = serial + max((whole - serial) / CORES, lead, units)
        yield [name, *map(measure.milliseconds, (whole, serial)), f"**{serial / whole:.1%}**",
               *map(measure.milliseconds, (lead, units, estimate)), f"{whole / estimate:.1f}x"]


def report(bench):
    return measure.table(["Binary", "One thread, ms", "Serial, ms", "Share", "Lead, ms", "Longest units, ms",
                          f"Estimate for {CORES} cores, ms", "Estimated gain"], rows(bench))
