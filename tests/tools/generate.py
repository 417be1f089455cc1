#!/usr/bin/env python3
"""Writes seeded test programs.

usage: generate.py program SEED DIRECTORY   C units, with nested inlining and cold paths
       generate.py symbols SEED             assembly whose symbols overlap in every way
       generate.py bulky NUMBER [FILE]      assembly of a unit with a megabyte of DWARF; if that is
                                            from FILE, the unit is listed in .debug_aranges too
"""

import random
import sys
from pathlib import Path

UNITS, HELPERS, FUNCTIONS = 12, 10, 8


def statements(generator, callees, depth=0):
    for _ in range(generator.randint(1, 3)):
        choice = generator.randrange(6 if depth < 2 else 3)
        if choice < 2 and callees:
            yield f"x += {generator.choice(callees)}(x ^ {generator.randrange(99)});"
        elif choice < 3:
            yield f"sink = x * {generator.randrange(2, 99)};"
        elif choice == 3:
            yield f"if (x == {generator.randrange(999)}) {{\ncomplain(x);"
            yield from statements(generator, callees, depth + 1)
            yield "}"
        else:
            yield f"for (int i{depth} = 0; i{depth} < sink; i{depth}++) {{\nint local = sink;"
            yield from statements(generator, callees, depth + 1)
            yield "x ^= local;\n}"


def function(generator, head, callees):
    return "\n".join([f"{head}(int x)", "{", *statements(generator, callees), "return x;", "}\n"])


def program(generator, directory):
    helpers = [f"helper{i}" for i in range(HELPERS)]
    header = ["extern volatile int sink;\n__attribute__((cold)) void complain(int);\n"]
    header += [function(generator, f"static inline __attribute__((always_inline)) int {name}",
                        helpers[:i][:3 + i // 4]) for i, name in enumerate(helpers)]
    (directory / "helpers.h").write_text("".join(header))
    for unit in range(UNITS):
        functions = [function(generator, f"int unit{unit}_{i}", helpers) for i in range(FUNCTIONS)]
        (directory / f"unit{unit}.c").write_text('#include "helpers.h"\n' + "".join(functions))
    (directory / "main.c").write_text(
        "volatile int sink;\nvoid complain(int x) { sink = x; }\nint main(void) { return sink; }\n")


def symbols(generator):
    print(".globl _start\n.text\n_start:")
    for number, section in enumerate([".text", '.section .other, "ax"', ".data"]):
        print(f"{section}\n.Lbase{number}:\n.skip 256")
        for index in range(60):
            name = f"s{number}_{index}"
            print(f".set {name}, .Lbase{number} + {generator.randrange(64) * 4}")
            print(f"{generator.choice(['.globl', '.weak', '.local', '.local'])} {name}")
            print(f".size {name}, {generator.choice([0, 0, 1, 2, 4, 4, 8, 24])}")
    print(f".globl absolute\n.set absolute, {0x401000 + generator.randrange(256)}")


def bulky(generator, number, file=None):
    noise = ", ".join(str(generator.getrandbits(64)) for _ in range(512))
    bulk = f'.incbin "{file}", {generator.randrange(1 << 21)}, 1 << 20' if file else f".rept 256; .quad {noise}; .endr"
    print(f""".file 1 "/bulky/unit{number}.c"
.text
.globl function{number}
function{number}:
.Lstart: .loc 1 {number}
    nop
.size function{number}, 1
.section .debug_abbrev
.Labbrev:
.byte 1, 0x11, 1, 0x10, 0x17, 0x11, 0x01, 0x12, 0x0b, 0, 0  # unit: lines, low_pc, high_pc
.byte 2, 0x34, 0, 0x1c, 0x04, 0, 0                          # variable: a block as its value
.byte 3, 0x2e, 0, 0x03, 0x08, 0x11, 0x01, 0x12, 0x0b, 0, 0  # function: name, low_pc, high_pc
.byte 0
.section .debug_line
.Llines:
.section .debug_info
.Lunit: .long .Lend - .Lbody
.Lbody: .short 4; .long .Labbrev; .byte 8
.byte 1; .long .Llines; .quad .Lstart; .byte 1
.byte 2; .long 256 * 4096
{bulk}
.byte 3; .string "described{number}"; .quad .Lstart; .byte 1
.byte 0
.Lend:
.section .note.GNU-stack""")
    if file:
        print(".section .debug_aranges\n.long 44; .short 2; .long .Lunit; .byte 8, 0; .long 0; .quad .Lstart, 1, 0, 0")


if __name__ == "__main__":
    kind, seed = sys.argv[1], int(sys.argv[2])
    if kind == "program":
        program(random.Random(seed), Path(sys.argv[3]))
    elif kind == "symbols":
        symbols(random.Random(seed))
    else:
        bulky(random.Random(seed), seed, *sys.argv[3:])
