#!/usr/bin/env python3
"""Holds addrsweep's answer for every byte of a case's code against the case's source.

usage: check_stacks.py ADDRSWEEP BINARY [--flat] [--folded] STACK...

The source says where each function is and whom it calls. So every inlined frame must be
called on the line that its caller gives, every line must be in a function that could have
been inlined there, and code that is not from the source must have no frames. Each STACK,
such as "leaf<mid<one", must also occur somewhere.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).parent.parent / "cases"
LAMBDA = "operator()"
KEYWORDS = {"if", "for", "while", "switch", "__attribute__"}


def braced_functions(text):
    heads = r"(?:\b(\w+)|\[[n]?\])\((?:[^()]|\([^()]*\))*\)(?:[\w\s:>-]|\(\(\w+\)\))*\{"
    for head in re.finditer(heads, text):
        depth, end = 1, head.end()
        while depth:
            depth += {"{": 1, "}": -1}.get(text[end], 0)
            end += 1
        if head[1] not in KEYWORDS:
            yield head[1] or LAMBDA, head.start(), end


def worded_functions(text):
    open_ones = []
    words = r"(?mi)^ *(?:(?:subroutine|program) (\w+)|procedure (\w+)(?:.*) is$|end (?!do|loop|module)\w+)"
    for word in re.finditer(words, text):
        if word[1] or word[2]:
            open_ones.append(((word[1] or word[2]).lower(), word.start()))
        else:
            yield (*open_ones.pop(), word.end())


class Source:
    def __init__(self, path):
        text = path.read_text()
        worded = path.suffix in (".f90", ".adb")
        found = worded_functions(text) if worded else braced_functions(text)
        self.lines = [""] + (text.lower() if worded else text).split("\n")
        self.functions = [(name, text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 1)
                          for name, start, end in found]

    def holders(self, line):
        return {name for name, first, last in self.functions if first <= line <= last}

    def words_in(self, wanted):
        return {word for name, first, last in self.functions if name == wanted
                for word in re.findall(r"\w+", " ".join(self.lines[first:last + 1]))}


ALL = {path.name: Source(path) for path in SOURCES.iterdir()
       if path.suffix in (".c", ".h", ".cc", ".rs", ".go", ".f90", ".adb")}


def plain(name):
    """The name as the source has it, without scope, parameters or the compiler's additions."""
    if LAMBDA in name:
        return LAMBDA
    name = re.sub(r"^main\.(?!_omp|cold)|\._omp_fn.*|\.(cold|constprop|part|isra|__part|\d).*| \[clone.*|^counter__|^_ada_|^__tally_MOD_", "", name)
    name = name.replace("(anonymous namespace)", "").replace("MAIN__", "main")
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)", "", name)) != name:
        name = shorter
    return LAMBDA if "{closure" in name else re.findall(r"\w+", name)[-1]


def reachable(name, sources):
    names, seen = [name], set()
    while names:
        if (name := names.pop()) not in seen:
            seen.add(name)
            names += [word for source in sources for word in source.words_in(name)]
    return seen | {LAMBDA}


def addresses(binary):
    if binary.endswith((".o", ".a")) or ".ko" in binary:
        members = 3 if binary.endswith(".a") else 1  # They lie 64 KiB apart, and a little more.
        return [0x10000 * member + offset for member in range(members) for offset in range(0x800)]
    if binary.endswith("/go"):
        table = subprocess.check_output(["nm", "-S", binary], text=True)
        spans = re.findall(r"(\w+) (\w+) T main\.", table)
    else:
        table = subprocess.check_output(["readelf", "-SW", binary], text=True)
        spans = re.findall(r"PROGBITS +(\w+) \w+ (\w+) \w+ +\w*X", table)
    return [int(start, 16) + offset for start, size in spans for offset in range(int(size, 16))]


def faults(answer, sources, options):
    frames = [(plain(frame["function"] or "unknown"), ALL.get(Path(frame["file"] or "").name), frame["line"])
              for frame in answer["frames"]]
    symbol = plain(answer["symbol"] or "unknown")
    is_ours = any(name == symbol for source in sources for name, _, _ in source.functions)
    if not is_ours:
        if answer["symbol"] and any(source for _, source, _ in frames):
            yield "a line for code that is not from the source"
        elif len(frames) > 1 and frames[-1][1]:
            yield "frames outside every function"
        return
    if answer["missing"]:
        # clang gives no row to the start of a block that has a section to itself, and
        # _start is from the source only in the cases without a C library.
        if "__part" not in answer["symbol"] and symbol != "_start":
            yield "no line"
        return
    if frames[-1][0] != symbol and "--folded" not in options:
        yield "the outermost frame is not the symbol"
    if "--flat" in options and len(frames) > 1:
        yield "inlined frames that cannot be known"

    _, source, line = frames[0]
    if source and line and not source.holders(line) & reachable(frames[-1][0], sources):
        yield "a line that cannot be in this function"
    for (callee, callee_source, _), (caller, source, line) in zip(frames, frames[1:]):
        if source and caller != LAMBDA and caller not in source.holders(line):
            yield f"the call of {callee} is not in {caller}"
        if source and callee_source and callee not in (LAMBDA, "main") and not re.search(rf"\b{callee}\b", source.lines[line]):
            yield f"line {line} does not call {callee}"


def main(program, binary, *arguments):
    options = {argument for argument in arguments if argument.startswith("--")}
    asked = "".join(f"{address:x}\n" for address in addresses(binary))
    run = subprocess.run([program, "--format=json", "-e", binary], input=asked, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, ""), run.stderr
    answers = [json.loads(line) for line in run.stdout.splitlines()]
    assert len(answers) == asked.count("\n")

    files = {Path(frame["file"] or "").name for answer in answers for frame in answer["frames"]}
    sources = [ALL[name] for name in files if name in ALL]
    wrong = [(fault, answer) for answer in answers for fault in faults(answer, sources, options)]
    for fault, answer in wrong[:3]:
        print(f"{fault}: {answer}")
    ours = {name for source in sources for name, _, _ in source.functions} | {LAMBDA}
    stacks = {"<".join(name for frame in answer["frames"] if (name := plain(frame["function"] or "unknown")) in ours)
              for answer in answers if not answer["missing"]}
    absent = set(arguments) - options - stacks
    if absent:
        print(f"no address has {absent}; there are {sorted(stacks)}")
    return bool(wrong or absent or not sources)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
