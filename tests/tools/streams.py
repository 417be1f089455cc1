#!/usr/bin/env python3
"""usage: streams.py KIND STREAM PLAIN

Writes some megabytes to PLAIN, and the same compressed in some way to STREAM.
"""

import random
import subprocess
import sys
import zlib
from pathlib import Path


def drifting(size, seed=1, fresh=0.3):
    """Records whose vocabulary keeps changing, so that a wrong window is soon forgotten."""
    generator, data = random.Random(seed), bytearray()
    while len(data) < size:
        words = [generator.randbytes(generator.randrange(2, 24)) for _ in range(40)]
        for _ in range(generator.randrange(200, 3000)):
            data += generator.choice(words) + bytes([generator.randrange(4)] if generator.random() < fresh else [])
    return bytes(data)


def persistent(size):
    """One phrase is copied forward for ever, so that a wrong window never is."""
    generator = random.Random(2)
    return b"".join(b"the same long phrase, again and again" + generator.randbytes(3) for _ in range(size // 40))


def shards(data, size):
    return [data[start:start + size] for start in range(0, len(data), size)]


def deflate(data, flush=None, shard=1 << 30, **options):
    stream = zlib.compressobj(**options)
    return b"".join(stream.compress(part) + (stream.flush(flush) if flush else b"")
                    for part in shards(data, shard)) + stream.flush()


def zstd(data):
    return subprocess.check_output(["zstd"], input=data)


def make(kind, size):
    plain = persistent(size) if kind in ("persistent", "shards") else drifting(size)
    if kind == "decoys":  # Stored blocks that hold real ones, and what looks like a flush.
        plain = deflate(drifting(4 * size), zlib.Z_FULL_FLUSH, 100_000, level=1)
    return plain, {
        "ordinary": lambda: deflate(plain),
        "short-blocks": lambda: deflate(plain, level=1, memLevel=1),
        "fixed-codes": lambda: deflate(plain, strategy=zlib.Z_FIXED),
        "persistent": lambda: deflate(plain),
        "decoys": lambda: deflate(plain, level=0),
        "shards": lambda: deflate(plain, zlib.Z_FULL_FLUSH, 100_000, level=1),
        "flushes": lambda: deflate(plain, zlib.Z_SYNC_FLUSH, 70_000),
        "streams": lambda: b"".join(map(deflate, shards(plain, size // 5))) + bytes(3),
        "zstd-frame": lambda: zstd(plain),
        "zstd-frames": lambda: b"".join(map(zstd, shards(plain, 100_000))),
    }[kind]()


if __name__ == "__main__":
    for path, data in zip((sys.argv[3], sys.argv[2]), make(sys.argv[1], 4_000_000)):
        Path(path).write_bytes(data)
