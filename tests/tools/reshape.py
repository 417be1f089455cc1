#!/usr/bin/env python3
"""Stores a 64-bit little-endian ELF file in another way that is just as valid.

usage: reshape.py streams FILE SEED   compresses each debug section as several zlib streams
       reshape.py far FILE            moves the units of a .dwp package past 4 GiB, over a hole
       reshape.py unloaded FILE       drops the program headers, as mold does in a debug file
"""

import random
import struct
import sys
import zlib

SHF_COMPRESSED = 0x800


def sections(file):
    """The name, the offset of the header and the contents of each."""
    image = file.read()
    (table,), (count, index) = struct.unpack_from("<Q", image, 0x28), struct.unpack_from("<HH", image, 0x3c)
    (names,) = struct.unpack_from("<Q", image, table + 64 * index + 24)
    for header in range(table, table + 64 * count, 64):
        name, start, size = struct.unpack_from("<I20xQQ", image, header)
        yield image[names + name:].partition(b"\0")[0].decode(), header, image[start:start + size]


def put(file, offset, layout, *values):
    file.seek(offset)
    file.write(struct.pack(layout, *values))


def replace(file, header, contents, hole=0):
    start = -(-file.seek(0, 2) // 8) * 8
    file.seek(start + hole)
    file.write(contents)
    put(file, header + 24, "<QQ", start, hole + len(contents))


def streams(file, seed):
    generator = random.Random(int(seed))
    for name, header, data in sections(file):
        if name.startswith(".debug_"):
            cuts = [0, *sorted(generator.choices(range(len(data)), k=generator.randint(1, 9))), len(data)]
            parts = (zlib.compress(data[a:b], generator.randrange(10)) for a, b in zip(cuts, cuts[1:]))
            replace(file, header, struct.pack("<IIQQ", 1, 0, len(data), 1) + b"".join(parts))
            put(file, header + 8, "<Q", SHF_COMPRESSED)


def far(file):
    for name, header, data in sections(file):
        if name == ".debug_info.dwo":
            replace(file, header, data, hole=1 << 32)


def unloaded(file):
    put(file, 0x20, "<Q", 0)
    put(file, 0x38, "<H", 0)


if __name__ == "__main__":
    with open(sys.argv[2], "r+b") as opened:
        {"streams": streams, "far": far, "unloaded": unloaded}[sys.argv[1]](opened, *sys.argv[3:])
