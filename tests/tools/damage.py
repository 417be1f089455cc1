#!/usr/bin/env python3
"""Damages ELF files.

usage: damage.py patch FILE SECTION OFFSET HEX     overwrites bytes; OFFSET may count from the end
       damage.py reseal INDEX OFFSET HEX            the same in an index's head, and mends its checksum
       damage.py spoil PROGRAM FILE INDEX COUNT     flips COUNT bits of FILE's INDEX, one at a time
       damage.py mutate PROGRAM SEED COUNT FILE...  runs PROGRAM on COUNT random mutants of each

Whatever the mutant, the program must end soon, with status 0, or with status 1 and a message;
and if it prints anything, it must print one record for each address.
"""

import json
import random
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path


def sections(path):
    table = subprocess.check_output(["readelf", "-SW", path], text=True)
    rows = re.findall(r"\] (\S+) +(?:PROGBITS|SYMTAB|RELA|NOTE) +(\w+) (\w+) (\w+)", table)
    return {name: tuple(int(field, 16) for field in fields) for name, *fields in rows}


def patch(path, section, offset, replacement):
    _, start, size = sections(path)[section]
    with open(path, "r+b") as file:
        file.seek(start + int(offset, 0) % size)
        file.write(bytes.fromhex(replacement))


def reseal(path, offset, replacement):
    index, new = bytearray(Path(path).read_bytes()), bytes.fromhex(replacement)
    index[int(offset):int(offset) + len(new)] = new
    (parts,) = struct.unpack_from("<I", index, 100)
    struct.pack_into("<I", index, 12, zlib.crc32(index[16:128 + 32 * parts]))
    Path(path).write_bytes(index)


def spoil(program, path, index, count):
    """With the DWARF at hand, no answer may change. Without, one may be lost, but not in silence."""
    start, _, size = sections(path)[".text"]
    asked = [f"{start + offset:x}" for offset in range(-64, size, 3)] + ["main+1"]

    def answers(*options):
        run = subprocess.run([program, "--format=json", *options, *asked], capture_output=True, timeout=30)
        return run, [{**json.loads(line), "module": None} for line in run.stdout.splitlines()]

    original, generator = Path(index).read_bytes(), random.Random(1)
    _, wanted = answers("--no-index", "-e", path)
    reported = 0
    for at in [*range(0, 480, 13), *generator.sample(range(len(original)), int(count))]:
        Path(index).write_bytes(original[:at] + bytes([original[at] ^ 1 << at % 8]) + original[at + 1:])
        run, got = answers("-e", path)
        assert got == wanted and run.returncode == 0, f"byte {at}: {run.stderr}"
        reported += bool(run.stderr)
        run, got = answers("-e", index)
        assert got == wanted or (run.returncode == 1 and run.stderr), f"byte {at} alone"
        assert all(ours["frames"] in (right["frames"], []) for ours, right in zip(got, wanted)), f"byte {at} alone"
    assert reported > int(count) * 3 // 4, reported


def mutate(program, seed, count, *paths):
    generator = random.Random(int(seed))
    for path in paths:
        original, table = Path(path).read_bytes(), sections(path)
        asked = [f"{table['.text'][0] + offset:x}" for offset in range(0, table[".text"][2], 7)] + ["(.text)+1"]
        targets = [(start, size) for name, (_, start, size) in table.items() if size and re.search("debug|symtab|note", name)]
        targets += [(0, 64), (len(original) - 1024, 1024)]
        for number in range(int(count)):
            mutant = bytearray(original)
            start, size = generator.choice(targets)
            for _ in range(generator.randint(1, 4)):
                mutant[start + generator.randrange(size)] = generator.choice([0, 1, 0x7f, 0x80, 0xff, generator.randrange(256)])
            Path("mutant").write_bytes(mutant)
            run = subprocess.run([program, "--format=json", "-e", "mutant", *asked], capture_output=True, timeout=30)
            records = [json.loads(line) for line in run.stdout.splitlines()]
            what = f"{path}, mutant {number}: status {run.returncode}, {len(records)} records\n{run.stderr.decode(errors='replace')}"
            assert run.returncode == 0 or (run.returncode == 1 and run.stderr), what
            assert all(line.startswith(b"addrsweep: ") for line in run.stderr.splitlines()), what
            assert len(records) == len(asked) or (run.returncode and not records), what


if __name__ == "__main__":
    {"patch": patch, "reseal": reseal, "spoil": spoil, "mutate": mutate}[sys.argv[1]](*sys.argv[2:])
