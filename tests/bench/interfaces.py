"""Every other way in and out, beside the plain job on the same addresses."""

import re
import shlex
import statistics
import subprocess

import corpus
import measure

COUNT = 100_000


def core_of(bench, binary):
    """A core dump of BINARY as it starts, if it is a program that cannot be moved."""
    core = bench.home / "core"
    core.unlink(missing_ok=True)
    if re.search(rb"(?s)EXEC .*INTERP", subprocess.check_output(["readelf", "-l", binary], stderr=subprocess.DEVNULL)):
        subprocess.run(["gdb", "-q", "-batch", "-readnever", "-ex", "starti", "-ex", f"gcore {core}", binary], capture_output=True)
    return core if core.exists() else None


def variants(bench, binary, pairs):
    home, program = bench.home, bench.program
    addresses = corpus.write_addresses(home / "addresses", pairs)
    plain = [program, "-afiC", "-e", binary]
    yield "`-afiC`", plain, addresses
    yield "`--jobs=1`", [*plain, "--jobs=1"], addresses
    yield "through a pipe", f"cat | {shlex.join(map(str, plain))}", addresses
    yield "addresses that all miss", plain, corpus.write_misses(home / "misses", pairs)
    yield "`-x`", [*plain, "-x"], addresses
    yield "JSON", [*plain, "--format=json"], addresses
    yield "GNU dialect", [program, "--dialect=gnu", *plain[1:]], addresses
    yield "LLVM dialect", [program, "--dialect=llvm", "-e", binary], addresses
    yield "LLVM dialect, JSON", [program, "--dialect=llvm", "--output-style=JSON", "-e", binary], addresses
    yield "`symbol+offset`", plain, corpus.write(home / "symbols", (f"{name}+{offset:#x}" for (_, _, name), offset in pairs))
    frames = [(start + offset, name, offset) for (start, _, name), offset in pairs]
    moved = 0x555500000000 if b"DYN" in subprocess.check_output(["readelf", "-h", binary], stderr=subprocess.DEVNULL) else 0
    dso = "[kernel.kallsyms]" if frames[0][0] >> 63 else binary
    yield "`--perf`", [program, "--perf", "-e", binary], corpus.write(home / "perf", (
        ("\napp 7 1.500000: 1 cycles: \n" if index % 10 == 0 else "") + f"\t{address + moved:16x} {name}+{offset:#x} ({dso})"
        for index, (address, name, offset) in enumerate(frames)))
    # These are no return addresses, so only a build ID can vouch for them.
    build_id = subprocess.check_output(["readelf", "-n", binary], stderr=subprocess.DEVNULL, text=True).split("Build ID: ")[1].split()[0]
    yield "`--annotate`", [program, "--annotate"], corpus.write(home / "log", (
        f"    #{index % 10} {address:#x}  ({binary}+{address:#x}) (BuildId: {build_id})" for index, (address, _, _) in enumerate(frames)))
    if core := core_of(bench, binary):
        yield "`--core`", [*plain, "--core", core], addresses


def module_row(bench):
    """The largest module of the kernel, beside a linked file with the same code."""
    modules = [path for binary in bench.binaries.values() for path in binary.resolve().parent.glob("../lib/modules/*/kernel/fs/xfs/xfs.ko")]
    for module in modules[:1]:
        linked = bench.home / "xfs"
        subprocess.run(["ld", "--unresolved-symbols=ignore-all", "--noinhibit-exec", "-e0", module, "-o", linked], capture_output=True)
        names = corpus.write(bench.home / "symbols", (f"{name}+{offset:#x}" for (_, _, name), offset in corpus.sample(corpus.functions(linked), COUNT)))
        plain, relocated = (measure.median([bench.program, "-afiC", "-e", file], names) for file in (linked, module))
        return f"\nThe kernel module xfs.ko takes {measure.milliseconds(relocated)} ms, {relocated / plain:.1f}x the same code linked.\n"
    return ""


def report(bench):
    names = [name for name in ("python", "vmlinux", "ceph-osd") if name in bench.binaries] or list(bench.binaries)[:1]
    cells = {}
    for name in names:
        binary = bench.binaries[name].resolve()
        jobs = list(variants(bench, binary, corpus.sample(corpus.functions(binary), COUNT)))
        # In turns, so that no job has the cold start to itself.
        turns = [[measure.seconds(command, source) for _, command, source in jobs] for _ in range(measure.QUICK_ROUNDS)]
        times = [statistics.median(column) for column in zip(*turns)]
        for (title, _, _), time_taken in zip(jobs, times):
            cells.setdefault(title, {})[name] = f"{measure.milliseconds(time_taken)} ({time_taken / times[0]:.2f}x)"
    return measure.table(["100,000 addresses, ms", *names],
                         ([title, *(row.get(name, "") for name in names)] for title, row in cells.items())) + module_row(bench)
