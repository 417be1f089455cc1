"""A long run: requests over many modules, whose files keep being replaced."""

import hashlib
import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

import measure

MODULES, REQUESTS, PER_ROUND, CHANGES_PER_ROUND = 100_000, 1_000_000, 1000, 100


def resident_megabytes(pid, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


class Fleet:
    """Copies of one library, each with a build ID and a function name of its own."""

    def __init__(self, folder):
        self.folder, self.builds = folder, {}
        folder.mkdir()
        subprocess.run(["gcc", "-g", "-shared", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro,--build-id", "-xc", "-", "-o", "model"],
                       input=b"int build00000000(int x) { return x; }", cwd=folder, check=True)
        self.model = (folder / "model").read_bytes()
        self.build_id = bytes.fromhex(subprocess.check_output(["readelf", "-n", folder / "model"], text=True).split("Build ID: ")[1].split()[0])
        self.address = re.search(r"(\w+) T build", subprocess.check_output(["nm", folder / "model"], text=True))[1]
        self.count = 0

    def deploy(self, number, in_place=False):
        self.count += 1
        name = self.builds[number] = b"build%08d" % self.count
        path = self.folder / str(number)
        target = path if in_place else self.folder / "new"
        target.write_bytes(self.model.replace(b"build00000000", name).replace(self.build_id, hashlib.sha1(name).digest()))
        target.rename(path)


def report(bench):
    shutil.rmtree(bench.home / "fleet", ignore_errors=True)
    fleet, chance = Fleet(bench.home / "fleet"), random.Random(1)
    for number in range(MODULES):
        fleet.deploy(number)

    rows, busy = [], 0.0
    with subprocess.Popen([bench.program, "-f"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=fleet.folder) as child:
        for done in range(PER_ROUND, REQUESTS + 1, PER_ROUND):
            asked = [chance.randrange(MODULES) for _ in range(PER_ROUND)]
            start = time.perf_counter()
            os.write(child.stdin.fileno(), "".join(f"./{number} {fleet.address}\n" for number in asked).encode())
            for number in asked:
                assert child.stdout.readline().strip() == fleet.builds[number], "an answer from another build"
                child.stdout.readline()
            busy += time.perf_counter() - start
            # Of those that are sure to be open, half are overwritten and half replaced.
            for index, number in enumerate(asked[:CHANGES_PER_ROUND]):
                fleet.deploy(number, in_place=index % 2)
            if done * 10 in (REQUESTS * tenths for tenths in (1, 2, 5, 10)):
                rows.append([f"{done:,}", f"{busy:.1f}", *(f"{resident_megabytes(child.pid, field):.0f}" for field in ("VmRSS", "VmHWM")),
                             f"{len(Path(f'/proc/{child.pid}/maps').read_text().splitlines()):,}"])
        child.stdin.close()
    shutil.rmtree(fleet.folder)
    return measure.table(["Requests so far", "Seconds", "MB now", "MB at most", "Mappings"], rows)
