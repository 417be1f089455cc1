#!/usr/bin/env python3
"""usage: make_seeds.py DIRECTORY

Builds the first inputs of each harness in DIRECTORY/seeds, and the binary DIRECTORY/root/app.
It needs DIRECTORY/addrsweep.
"""

import re
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parent.parent / "tools"))
import streams

SECTIONS = "info abbrev addr aranges cu_index line line_str ranges rnglists str str_offsets".split()
CASES = """gcc-dwarf2 gcc-dwarf4 gcc-dwarf5 gcc-dwarf64 clang-no-aranges clang-dwarf4 clang-bb-sections icf-lld
lto-gcc dwz-comdat dwz-alt dwz-debug-sup dwo-gcc4 dwo-clang5 dwp-clang5 dwp-gcc4 cxx-local-gcc cxx-local-gcc-O0
nested-c gc-live-code-at-0 crash rel-zlib.o rel-zstd.o compress-zdebug""".split()

home = Path(sys.argv[1]).resolve()
cases = home / "cases"
subprocess.run([Path(__file__).parent.parent / "cases/build", cases, *CASES], check=True)
(home / "root").mkdir(exist_ok=True)
shutil.copy(cases / "crash", home / "root/app")


def write(harness, seeds):
    (home / "seeds" / harness).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (home / "seeds" / harness / str(number)).write_bytes(seed)


def sections(path):
    table = subprocess.check_output(["readelf", "-SW", path], text=True) if path else ""
    rows = re.findall(r"\.debug_(\w+)(?:\.dwo)? +PROGBITS +\w+ (\w+) (\w+)", table)
    found = {name: path.read_bytes()[int(start, 16):][:int(size, 16)] for name, start, size in rows}
    return [found.get(name, b"") for name in SECTIONS]


def dwarf_seed(number, name):
    companions = [[cases / name], cases.glob(f"aux/{name}.alt"),
                  [*cases.glob(f"{name}.dwp"), *cases.glob(f"aux/{name}-one.dwo")]]
    flags = (1 + number % 2) << 2 | (0x90 if "cxx" in name else 0x40 if number % 5 == 0 else 0) | (2 if "at-0" in name else 0)
    return bytes([flags]) + b"".join(b"\376SEC" + section for paths in companions
                                     for section in sections(next(iter(paths), None)))


write("dwarf", [dwarf_seed(number, name) for number, name in enumerate(CASES[:-3])])

subprocess.run([home / "addrsweep", "--make-index", f"--output={home}/seeds/index/",
                *(cases / name for name in ("gcc-dwarf5", "cxx-local-gcc", "clang-bb-sections", "crash"))], check=True)

plain = sections(cases / "gcc-dwarf5")[0]
zstd = subprocess.check_output(["zstd"], input=plain)
packings = [(8, 1, zlib.compress(plain)), (0, 1, zlib.compress(plain, 0)), (6, 2, zlib.compress(plain, 1) * 2),
           (9, 1, zstd), (255, 2, zstd * 2), *((255, 1, (cases / name).read_bytes()) for name in CASES[-3:])]
write("inflate", [struct.pack("<BH", choice, len(plain) * copies) + stream for choice, copies, stream in packings])

relayed = {kind: streams.make(kind, 600_000) for kind in ("ordinary", "short-blocks", "shards", "streams", "zstd-frames")}
write("relay", [bytes([2 * turns + ("zstd" in kind)]) + len(whole).to_bytes(3, "little") + stream
                for kind, (whole, stream) in relayed.items() for turns in range(4)])

symbols = subprocess.check_output(["nm", "-S", cases / "crash"], text=True)
at, size = (int(field, 16) for field in re.search(r"(\w+) (\w+) T writer", symbols).groups())
build_id = re.search(r"ID: (\w+)", subprocess.check_output(["readelf", "-n", cases / "crash"], text=True))[1]
pc = 0x55da402b0000 + at
returns = [int(site, 16) for site in re.findall(r"call .*\n *(\w+):", subprocess.check_output(["objdump", "-d", cases / "crash"], text=True))]
TEXTS = {
    "syntax": [f"{at:#x}, {at:x}\r\n# note\n", f"writer+4\nmain-0x1\nwriter+0x1/{size:#x}\n(.text)+8\n",
               f'"app" {at:x}\n/app main\nBUILDID:{build_id} {at:x}\n',
               f"CODE app {at:#x}\nDATA app 0x4060\nFRAME 'app' {at}\n,\n"],
    "perf": [f"a b 7/8 [001] 1.5: 25 cycles: \n\t{at:16x} writer+0x0 (/app)\n\t{pc + 4:16x} writer(int)+0x4 (/app+{at + 4:#x})\n\n",
             f"app 7 1.5: 25 cycles: {pc:16x} writer+0x0 (/app)\n\t{pc:16x} poke (inlined)\n  a.c:1 (inlined)\n",
             f"app 7 1.5: PERF_RECORD_MMAP2 7/7: [0x55da402b1000(0x1000) @ 0x1000 <{build_id}>]: r-xp /app\napp 7 \n\t{pc:16x} (/app)\n",
             "s 0 PERF_RECORD_MMAP -1/0: [0x1000(0x1000) @ 0x1000]: x [kernel.kallsyms]main\n\tffff0 main+0x1 ([kernel.kallsyms])\n\t10 f ([app])\n"],
    "crash": [f"x: /app(+{at:#x})[{pc:#x}]\n./app(writer+0x1) [{pc + 1:#x}]\napp[{at:#x}]\n 2: (writer(int)+0x1) [{pc + 1:#x}]\n",
              f"#0 {pc:#x} in f (/app+{at:#x}) (BuildId: {build_id})\n#01 pc {at:016x}  /app (f+1) (BuildId: {build_id})\n",
              f"Module app with build-id {build_id}\nExecutable: /app\n#1  {pc:#x} f (app + {at:#x})#012#2  {pc:#x} - 1 f - app\n [{build_id}]@0x1000+{at:#x}\n",
              f"Not tainted 6.1.0 #1\nRIP: 0010:writer+0x1/{size:#x} [app {build_id}]\n main+0x1/0x2 (P)\na[7]: segfault at 0 ip {pc:x} sp 1 error 4 in app[{at:x},55da402b1000+1000]\n",
              f"Backtrace: {at:#x} /app+{at:#x} (BuildId: {build_id})\n  {at:#x}\na[7]: segfault at 0 ip {pc:x} sp 1 error 4 in app[55da402b1000+1000]\n",
              *(layout.replace("TRACE", "".join(f"{line}{ending}" for line in lines)) for layout, ending in (("TRACE", "\n"), ('{"s":"TRACE"}', "\\n"))
                for lines in ([f"PC: @ {pc:#x}", *(f"\033[1m @ {pc - at + site:#x} (in app)" for site in returns)],
                              [f"{number}: {pc - at + site:#x} - f" for number, site in enumerate(returns)],
                              ["55da402b1000-55da402b2000 r-xp 00001000 08:01 7 /app", " ".join(hex(pc - at + site) for site in returns)])),
              f"Native frames: (J=\nC  [app+{at:#x}]\nj  x\n\n 0  app + {at:#x}\n@[\n writer+1\n]: 5\nSUMMARY: A: x (/app+{at:#x})\n",
              f'{{"b":"55DA402B0000","elfType":3,"buildId":"{build_id}"}}\n"frame":{{"a":"{pc:X}","b":"55DA402B0000"\nBinary file "/app", at +{at:#x} [{pc:#x}]\n',
              "{{{reset}}}\n{{{module:0:app:elf:%s}}}\n{{{mmap:0x55da402b1000:0x1000:load:0:rx:0x1000}}}\n{{{bt:0:%#x:ra}}}\n" % (build_id, pc)],
}
for harness, texts in TEXTS.items():
    write(harness, [bytes([choice]) + text.encode() for text in texts for choice in range(5)])
