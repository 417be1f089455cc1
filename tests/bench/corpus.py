"""The binaries to measure on, and samples of their addresses."""

import random
import re
import subprocess
from pathlib import Path

# Name, Debian package, and the pattern of which the largest match is taken.
PACKAGES = [
    ("libc", "libc6-dbg", "*.debug"),
    ("python", "python3.11-dbg", "python3.11d"),
    ("vmlinux", r"linux-image-[0-9.]+-[0-9]+-cloud-amd64-dbg", "vmlinux-*"),
    ("libjvm", "openjdk-17-dbg", "*.debug"),
    ("ceph-osd", "ceph-osd-dbg", "*.debug"),
]


def fetch(home):
    """Unpacks the packages under HOME, without installing them."""
    binaries = {}
    for name, pattern, files in PACKAGES:
        root = home / "packages" / name
        if not root.exists():
            root.parent.mkdir(parents=True, exist_ok=True)
            listed = subprocess.check_output(["apt-cache", "search", "-n", f"^{pattern}$"], text=True)
            package = max((line.split()[0] for line in listed.splitlines()),
                          key=lambda text: [int(number) for number in re.findall(r"\d+", text)])
            subprocess.run(["apt-get", "download", package], cwd=root.parent, check=True)
            archive = next(root.parent.glob(f"{package}_*.deb"))
            subprocess.run(["dpkg-deb", "-x", archive, root], check=True)
            archive.unlink()
        binaries[name] = max(root.rglob(files), key=lambda path: path.stat().st_size)
    return binaries


def functions(binary):
    """The start, size and name of each function."""
    table = subprocess.check_output(["nm", "-S", "--defined-only", binary], text=True, errors="replace")
    rows = re.findall(r"(?m)^(\w+) (\w+) [tTW] (\S+)$", table)
    return sorted({(int(start, 16), int(size, 16)): (int(start, 16), int(size, 16), name)
                   for start, size, name in rows}.values())


def sample(table, count, seed=1):
    """COUNT pairs of a function and an offset, uniform over the bytes of the functions."""
    generator = random.Random(seed)
    chosen = generator.choices(table, weights=[size for _, size, _ in table], k=count)
    return [(function, generator.randrange(function[1])) for function in chosen]


def write(path: Path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def write_addresses(path, pairs, shift=0):
    return write(path, (f"{start + offset + shift:#x}" for (start, _, _), offset in pairs))


def write_misses(path, pairs):
    """The same addresses, moved out of the module."""
    return write_addresses(path, pairs, shift=-(1 << 40) if pairs[0][0][0] >> 63 else 1 << 40)
