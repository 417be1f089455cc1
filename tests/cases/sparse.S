/* Four bytes of code, described as sparsely as some producers do. The unit has no ranges, the
 * inlined call has no file, and the second file is defined by the line program itself. */
        .text
        .globl outer
        .type outer, @function
outer:  .skip 4, 0x90
        .size outer, 4

        .section .debug_abbrev
        .byte 1, 0x11, 1, 0x10, 0x06, 0, 0                                     /* unit: lines */
        .byte 2, 0x2e, 1, 0x03, 0x08, 0x11, 0x01, 0x12, 0x0b, 0, 0             /* function */
        .byte 3, 0x1d, 0, 0x03, 0x08, 0x11, 0x01, 0x12, 0x0b, 0x59, 0x0b, 0, 0 /* call: its line */
        .byte 0

        .section .debug_info
        .long .Lend - .Lbody
.Lbody: .short 4
        .long 0
        .byte 8
        .byte 1
        .long 0
        .byte 2
        .string "outer"
        .quad outer
        .byte 4
        .byte 3
        .string "inner"
        .quad outer + 2
        .byte 2, 31
        .byte 0, 0
.Lend:

        .section .debug_line
        .long .Llines_end - .Lversion
.Lversion:
        .short 3
        .long .Lopcodes - .Lheader
.Lheader:
        .byte 1, 1, -5, 14, 10            /* sizes, and the special opcodes */
        .byte 0, 1, 1, 1, 1, 0, 0, 0, 1   /* the operands of the others */
        .byte 0                           /* no directories */
        .string "game.js"
        .byte 0, 0, 0, 0
.Lopcodes:
        .byte 0, 9, 2                     /* set_address */
        .quad outer
        .byte 3, 9, 1                     /* a row at line 10 */
        .byte 9, 2, 0                     /* fixed_advance_pc */
        .byte 0, 12, 3                    /* define_file */
        .string "late.js"
        .byte 0, 0, 0
        .byte 4, 2, 3, 2, 1               /* a row in that, at line 12 */
        .byte 2, 2, 0, 1, 1               /* the end */
.Llines_end:
        .section .note.GNU-stack
