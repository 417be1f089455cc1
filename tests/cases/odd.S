/* One function, described by DWARF that no compiler would write. The macro that is defined
 * says what is odd about it. */
        .file 1 "odd.c"
        .text
        .globl odd
odd:    .loc 1 7
        nop
        .size odd, 1

        .section .debug_abbrev
        .byte 1, 0x11, 1, 0x10, 0x17, 0x11, 0x01, 0x12, 0x0b, 0, 0 /* unit: lines, low, high */
        .byte 2, 0x2e, 1, 0x31, 0x13, 0x11, 0x01, 0x12, 0x0b, 0, 0 /* function: origin, low, high */
        .byte 3, 0x2e, 0, 0x03, 0x08, 0, 0                         /* declaration: name */
        .byte 4, 0x2e, 0, 0x31, 0x13, 0, 0                         /* declaration: origin */
        .byte 5, 0x0b, 1, 0, 0                                     /* block */
        .byte 6, 0x3d, 0, 0x18, 0x10, 0, 0                         /* import */
        .byte 7, 0x13, 1, 0x01, 0x13, 0, 0                         /* structure: sibling */
        .byte 0xc8, 0x01, 0x34, 0, 0x03, 0x16, 0, 0                /* code 200: an indirect name */
        .byte 0

        .section .debug_line
.Llines:

        .section .debug_info
.Lunit: .long .Lend - .Lbody
.Lbody: .short 4
        .long 0
        .byte 8
.Lroot: .byte 1
        .long .Llines
        .quad odd
        .byte 2 /* One byte more than the function, so that a search goes through everything. */

        .byte 0xc8, 0x01, 0x08
        .string "indirect"
#ifdef IMPORT_CYCLE
        .byte 6
        .long .Lroot
#endif
#ifdef SIBLING_CYCLE
.Lloop: .byte 7
        .long .Lloop - .Lunit
        .byte 0
#endif

.Lname:
#if defined ORIGIN_CYCLE
        .byte 4
        .long .Lname - .Lunit
#elif defined LONG_NAME
        .byte 3
        .fill 2000000, 1, 'x'
        .byte 0
#elif defined NAME
        .byte 3
        .string NAME
#else
        .byte 3
        .string "described"
#endif

        .byte 2
        .long .Lname - .Lunit
        .quad odd
        .byte 1
#ifdef DEPTH
        .fill DEPTH, 1, 5
        .fill DEPTH, 1, 0
#endif
        .byte 0, 0
.Lend:
        .section .note.GNU-stack
