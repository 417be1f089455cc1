"""addrsweep beside the fastest other symbolizer, on each binary and job."""

import math
import os
import shutil
import statistics
import subprocess
import time

import corpus
import measure

NAMES = ["gimli-addr2line", "llvm-addr2line", "addr2line", "eu-addr2line"]
JOBS = {"1": 1, "1,000": 1000, "100,000": 100_000, "1,000,000": 1_000_000, "1,000, one at a time": 1000}


def least_work(bench, binary, sample, threads):
    """Seconds to inflate .debug_info on all cores or, if it is not compressed, to skim the units of SAMPLE."""
    tools = bench.program.parent / "tests/bench"
    start = time.perf_counter()
    if subprocess.run([tools / "inflate", binary]).returncode == 0:
        return (time.perf_counter() - start) / len(os.sched_getaffinity(0))
    with sample.open() as stdin:
        return float(subprocess.check_output([tools / "skim", binary], stdin=stdin)) / threads


def race(bench, binary, functions, job):
    count = JOBS[job]
    # One address costs more or less with where it lies, so each round takes another.
    samples = [corpus.write_addresses(bench.home / f"sample{seed}", corpus.sample(functions, count, seed))
               for seed in range(measure.QUICK_ROUNDS if count == 1 else 1)]
    flags = ["-afiC", "-e", binary]
    _, memory, printed = measure.trial([bench.program, *flags], samples[0])
    assert printed == count

    limit, finished = 600.0, []
    for peer in filter(shutil.which, NAMES):
        result = measure.trial([peer, *flags], samples[0], limit)
        if result and result[2] == count:
            finished.append((*result[:2], peer))
            limit = min(limit, result[0] * 1.1 + 0.02)
    _, peer_memory, peer = min(finished)

    is_lockstep = "time" in job
    run = (lambda *arguments: measure.lockstep(*arguments)[0]) if is_lockstep else measure.seconds
    if is_lockstep:
        memory, peer_memory = (measure.lockstep_memory([name, *flags], samples[0]) for name in (bench.program, peer))
    misses = corpus.write_misses(bench.home / "misses", corpus.sample(functions, count))
    threads = 1 if is_lockstep or count == 1 else len(os.sched_getaffinity(0))
    turns = []
    for turn in range(measure.QUICK_ROUNDS if count < 1_000_000 else measure.ROUNDS):
        sample = samples[turn % len(samples)]
        turns.append([run([bench.program, *flags], sample), run([peer, *flags], sample),
                      run([bench.program, *flags], misses) + least_work(bench, binary, sample, threads)])
    ours, theirs, limit = map(statistics.median, zip(*turns))
    return ours, memory, peer, theirs, peer_memory, limit


def chart(ratios):
    """Bars of the speed-up on a logarithmic scale, a group for each binary."""
    colours = dict(zip(JOBS, ["#9ecae1", "#4292c6", "#08519c", "#08306b", "#e6850e"]))
    left, row, scale = 90, 13, 110
    height = 50 + len(ratios) * (len(JOBS) + 1) * row
    parts = [f'<rect width="720" height="{height}" fill="white"/>']
    for index, (job, colour) in enumerate(colours.items()):
        x = left + index * 105
        parts.append(f'<rect x="{x}" y="6" width="10" height="10" fill="{colour}"/><text x="{x + 14}" y="15">{job}</text>')
    for power in range(6):
        x = left + power * scale
        parts.append(f'<line x1="{x}" x2="{x}" y1="24" y2="{height - 22}" stroke="#ddd"/>'
                     f'<text x="{x}" y="{height - 8}" text-anchor="middle">{2 ** power}x</text>')
    for group, (name, by_job) in enumerate(ratios.items()):
        top = 30 + group * (len(JOBS) + 1) * row
        parts.append(f'<text x="{left - 8}" y="{top + 36}" text-anchor="end">{name}</text>')
        for index, (job, ratio) in enumerate(by_job.items()):
            width, y = max(math.log2(ratio), 0) * scale, top + index * row
            parts.append(f'<rect x="{left}" y="{y}" width="{width:.0f}" height="{row - 2}" fill="{colours[job]}"/>'
                         f'<text x="{left + width + 4:.0f}" y="{y + 10}">{ratio:.1f}</text>')
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" font-family="sans-serif" font-size="11">\n'
            + "\n".join(parts) + "\n</svg>\n")


def rows(bench, ratios):
    for name, binary in bench.binaries.items():
        functions = corpus.functions(binary)
        for job in JOBS:
            ours, memory, peer, theirs, peer_memory, limit = race(bench, binary, functions, job)
            ratios.setdefault(name, {})[job] = theirs / ours
            yield [name, job, measure.milliseconds(ours), f"{memory:.0f}", peer, measure.milliseconds(theirs),
                   f"{peer_memory:.0f}", f"**{theirs / ours:.1f}x**", measure.milliseconds(limit), f"{ours / limit:.2f}x"]


def report(bench):
    ratios = {}
    text = measure.table(["Binary", "Addresses", "ms", "MB", "Fastest peer", "ms", "MB", "Speed-up", "Limit, ms", "Over it"], rows(bench, ratios))
    (bench.page.parent / "speed.svg").write_text(chart(ratios))
    return text
