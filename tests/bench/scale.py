"""Generated extremes, each at two sizes, and the same program built in several ways."""

import random
import subprocess
from pathlib import Path

import corpus
import measure

ABBREVIATIONS = """.section .debug_abbrev
.byte 1, 0x11, 1, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, 0, 0
.byte 2, 0x2e, 1, 0x03, 0x08, 0x11, 0x01, 0x12, 0x06, 0, 0
.byte 3, 0x1d, 0, 0x03, 0x08, 0x11, 0x01, 0x12, 0x06, 0x58, 0x0b, 0x59, 0x0b, 0, 0, 0
"""


def assembly(count, dies="", aranges="", symbols=False):
    """COUNT pieces of code, each of four bytes and with a line of its own."""
    yield '.file 1 "big.c"\n.text\n.Lcode:'
    for index in range(count):
        yield (f"f{index}: .size f{index}, 4\n" if symbols else f".loc 1 {index + 1}\n") + "nopl 1(%rax)"
    yield f"""{ABBREVIATIONS}.section .debug_info
.long .Lend - .Lbody
.Lbody: .short 4; .long 0; .byte 8, 1; .long 0; .quad .Lcode; .long {4 * count}
{dies}
.byte 0
.Lend:
.section .debug_line"""
    if aranges:
        yield f".section .debug_aranges\n.long .Llast - .Lfirst\n.Lfirst: .short 2; .long 0; .byte 8, 0; .long 0\n{aranges}\n.quad 0, 0\n.Llast:"


def each(count, pattern):
    return "\n".join(pattern.format(index=index, at=f".Lcode + {4 * index}") for index in random.Random(1).sample(range(count), count))


EXTREMES = {
    "unit ranges": (475_000, lambda count: assembly(count, aranges=each(count, ".quad {at}, 3"))),
    "functions in one unit": (200_000, lambda count: assembly(count, each(count, '.byte 2; .string "f{index}"; .quad {at}; .long 4; .byte 0'))),
    "calls inlined in one function": (100_000, lambda count: assembly(
        count, f'.byte 2; .string "f"; .quad .Lcode; .long {4 * count}\n'
        + each(count, '.byte 3; .string "g{index}"; .quad {at}; .long 4; .byte 1, 1') + "\n.byte 0")),
    "symbols": (1_000_000, lambda count: (line for line in assembly(count, symbols=True) if ".debug" not in line)),
}


def extreme_rows(bench):
    binary, base = bench.home / "extreme", 0x10000
    for title, (full, make) in EXTREMES.items():
        times = []
        for count in full // 10, full:
            source = corpus.write(bench.home / "extreme.s", make(count))
            subprocess.run(["gcc", "-nostdlib", "-static", f"-Wl,-Ttext={base:#x},-e0,-z,noexecstack", source, "-o", binary], check=True)
            addresses = corpus.write_addresses(bench.home / "addresses", corpus.sample([(base, 4 * count, "")], count))
            command = [bench.program, "-afi", "-e", binary]
            times.append(measure.median(command, addresses, measure.ROUNDS))
        memory = measure.trial(command, addresses)[1]
        few = corpus.write_addresses(bench.home / "addresses", corpus.sample([(base, 4 * count, "")], 1000))
        yield [f"{full:,} {title}", *map(measure.milliseconds, times), f"{memory:.0f}", measure.milliseconds(measure.lockstep(command, few)[0])]


def long_list_row(bench):
    name = "python" if "python" in bench.binaries else next(iter(bench.binaries))
    command = [bench.program, "-afiC", "-e", bench.binaries[name]]
    million = corpus.write_addresses(bench.home / "addresses", corpus.sample(corpus.functions(bench.binaries[name]), 1_000_000))
    many = bench.home / "many"
    many.write_text(million.read_text() * 10)
    return [f"10,000,000 addresses in {name}", *(measure.milliseconds(measure.median(command, source, measure.ROUNDS)) for source in (million, many)),
            f"{measure.trial(command, many)[1]:.0f}", ""]


BUILDS = {"plain": [], "dwz": [], "LTO": ["-flto=auto"], "split DWARF": ["-gsplit-dwarf"]}


def build_rows(bench):
    """GoogleTest and its own tests, which Debian has as source in the package googletest."""
    root = Path("/usr/src/googletest")
    sources = [root / "googletest/src/gtest-all.cc", root / "googlemock/src/gmock-all.cc", root / "googlemock/src/gmock_main.cc",
               *sorted(root.glob("googletest/samples/sample[1-5].cc")), *sorted(root.glob("googletest/samples/sample[1-8]_unittest.cc"))]
    includes = [f"-I{root / part}{tail}" for part in ("googletest", "googlemock") for tail in ("", "/include")]
    plain = None
    for title, flags in BUILDS.items() if root.exists() else ():
        folder = bench.home / "builds" / title
        if not (folder / "app").exists():
            folder.mkdir(parents=True, exist_ok=True)
            if title == "dwz":
                subprocess.run(["dwz", "-o", "app", "../plain/app"], cwd=folder, check=True)
            else:
                subprocess.run(["g++", "-O2", "-g", *flags, *includes, *sources, "-o", "app"], cwd=folder, check=True)
        addresses = corpus.write_addresses(bench.home / "addresses", corpus.sample(corpus.functions(folder / "app"), 100_000))
        time_taken = measure.median([bench.program, "-afiC", "-e", folder / "app"], addresses)
        plain = plain or time_taken
        yield [title, measure.milliseconds(time_taken), f"{time_taken / plain:.2f}x"]


def report(bench):
    return (measure.table(["As many addresses as", "A tenth, ms", "All, ms", "MB", "1,000 one at a time, ms"], [*extreme_rows(bench), long_list_row(bench)])
            + "\n" + measure.table(["GoogleTest built by g++", "100,000 addresses, ms", "Over plain"], build_rows(bench)))
