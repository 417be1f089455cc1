#include "input/log/patterns.h"

#include "base/base.h"

const char *const crash_field_names[FIELD_COUNT] = {
    [FIELD_MODULE] = "module", [FIELD_HEAD] = "head",       [FIELD_ID] = "id",
    [FIELD_NUMBER] = "number", [FIELD_PC] = "pc",           [FIELD_SYMBOL] = "symbol",
    [FIELD_BASE] = "base",     [FIELD_SIZE] = "size",       [FIELD_INDEX] = "index",
    [FIELD_EXACT] = "exact",   [FIELD_RELEASE] = "release",
};

/* In a pattern, a space stands for any run of blanks. Letter case is ignored. */
#define HEX(name) "(?<" name ">[[:xdigit:]]++)"
#define NUMBER "0x" HEX("number")
#define LONG_HEX(name, digits) "(?<" name ">[[:xdigit:]]{" #digits ",}+)"
#define PC "0x" LONG_HEX("pc", 4)
#define FRAME "#(?<index>\\d++) "
#define BUILD_ID "(?: \\(BuildId: " HEX("id") "\\))?"
#define BRACKETED_PC "(?: )?\\[" PC "\\]"
#define HEAD "(?:^|\\G)(?<head>.*?[^\\s()\"])"
#define PATH "/[^\\s+]*+(?:.[^\\s+]*+)*?" /* Can end only before a blank or a plus. */
#define MODULE_IN_BRACKETS "\\((?<module>" PATH "|[^\\s()]+?)(?: \\(deleted\\))?"
#define FAULT "\\bip:?(?: )?" HEX("pc") " sp\\b.*? in (?<module>.+?)"
#define KERNEL_SYMBOL "(?<![\\w.$])(?<symbol>[a-z_][\\w.$]*+)\\+" NUMBER "/0x" HEX("size")
#define KERNEL_MODULE "(?: \\[(?<module>[\\w-]++)(?: " HEX("id") ")?\\])?"
#define SEASTAR_FRAME "(?<![^\\s\"])(?:(?<module>/[^\\s+]++(?:\\+(?!0x)[^\\s+]*+)*+)\\+)?" NUMBER
#define SEASTAR_REST "(?=(?: (?:/\\S+?\\+)?0x[[:xdigit:]]++)*+" BUILD_ID "\\s*+$)"

// clang-format off
const struct crash_format crash_formats[] = {
    /* systemd-coredump */
    {"dule ", "module (?<module>[^\\s,]++)(?: from [^#]*?)?(?: with build-id:? |, build-id=)"
     HEX("id"),
     .meaning = TELLS_MODULE},
    {"xecutable: /", "Executable: (?<module>/.*?)\\s*+$", .meaning = TELLS_MODULE},

    /* The kernel: "CPU: 1 PID: 7 Comm: sh Not tainted 6.1.0-9-amd64 #1 BUILD-ID" */
    {"inted",
     "tainted.*? (?<release>\\d++\\.\\d[\\w.+~-]*+) #(?:.* (?<id>[[:xdigit:]]{40})\\s*+$)?",
     .meaning = TELLS_KERNEL},

    /* seastar */
    {"ktrace", "backtrace(?::|\\s*+$)", .meaning = TELLS_BACKTRACE},

    /* LLVM's symbolizer markup */
    {"{{{", "\\{{3}reset\\}{3}", .meaning = TELLS_MARKUP_RESET},
    {"{{{", "\\{{3}module:(?<index>\\w++):(?<module>[^}]*?):elf:" HEX("id") "\\}{3}",
     .meaning = TELLS_MARKUP_MODULE},
    {"{{{", "\\{{3}mmap:0x" HEX("base") ":(?:0x)?" HEX("size")
     ":load:(?<index>\\w++):\\w*+:(?:0x)?" HEX("number") "\\}{3}",
     .meaning = TELLS_MARKUP_RANGE},
    {"{{{", "\\{{3}(?:bt:\\d++|pc):(?:0x)?" HEX("pc") "(?::ra|(?<exact>:pc))?\\}{3}",
     MEANS_IN_MARKUP, .callers = CALLERS_ALL},

    /* glibc: "./x(+0x1289)[0x55da]", "./x(main+0x19) [0x555a]", "./x[0x401279]" */
    {"[0", HEAD "\\(\\+" NUMBER "\\)" BRACKETED_PC, MEANS_LINK_ADDRESS, .callers = CALLERS_ALL},
    {"[0", HEAD "\\((?<symbol>[^\\s()+]++)\\+(?:0x)?" HEX("number") "\\)" BRACKETED_PC,
     MEANS_SYMBOL_OFFSET, .callers = CALLERS_ALL},
    {"[0", HEAD "(?:\\(\\)" BRACKETED_PC "|\\[" PC "\\])", MEANS_RUN_TIME, .callers = CALLERS_ALL},

    /* systemd-coredump: "#1  0x7f12 raise (libc.so.6 + 0x3bfb2)" */
    {"+ 0", FRAME "0x" HEX("pc") " (?:(?!#012).)*?" MODULE_IN_BRACKETS " \\+ " NUMBER "\\)",
     MEANS_FROM_MODULE_START, .callers = CALLERS_BUT_FIRST},

    /* Android: "#01 pc 0000a3c4  /system/lib64/libc.so (abort+164) (BuildId: 5812)" */
    {"pc ", FRAME "pc (?:0x)?" LONG_HEX("number", 8)
     " (?<module>\\S.*?)(?= \\(|\\s*+$)(?:.*\\(BuildId: " HEX("id") "\\))?",
     MEANS_LINK_ADDRESS, .callers = CALLERS_NONE},

    /* The sanitizers: "#0 0x5573 in main (/app/x+0x117850) (BuildId: 9b2f)" */
    {"#", FRAME ".*?" MODULE_IN_BRACKETS "\\+" NUMBER "\\)" BUILD_ID,
     MEANS_LINK_ADDRESS, .callers = CALLERS_NONE},

    /* ceph: " 3: (OSD::tick()+0x4d) [0x55d0]" */
    {"[0", "(?:^|[\\s\"])\\((?<symbol>[^+].*?)\\+" NUMBER "\\)" BRACKETED_PC,
     MEANS_SYMBOL_OFFSET, .callers = CALLERS_ALL},

    /* The kernel: "RIP: 0010:f+0x1a/0x40 [xfs]", " ? f+0x1a/0x40" */
    {"/0", "(?:\\b(?:[RE]?IP|NIP|e?pc):? (?:: )?|PC is at |\\bat \\S+:\\d++ )(?:[[:xdigit:]]{4}:)?"
     "(?:\\[<?[[:xdigit:]]++>?\\] )*+" KERNEL_SYMBOL KERNEL_MODULE,
     MEANS_KERNEL_SYMBOL_OFFSET, .callers = CALLERS_NONE},
    {"/0", KERNEL_SYMBOL KERNEL_MODULE "(?<exact> \\(P\\))?",
     MEANS_KERNEL_SYMBOL_OFFSET, .callers = CALLERS_ALL},

    /* The kernel, of a process: "segfault at 0 ip 55782f sp 7ffd error 4 in x[112f,557000+1000]" */
    {"in ", FAULT "\\[" HEX("number") ",", MEANS_FILE_OFFSET, .callers = CALLERS_NONE},
    {"in ", FAULT "\\[" HEX("base") "\\+" HEX("size") "\\]",
     MEANS_IN_SEGMENT, .callers = CALLERS_NONE},

    /* eu-stack: "#3  0x4010b6 - 1 fatal(int) - cnp", and with -b, "    [e193]@0x400000+0x10b5" */
    {"]@0", "\\[" HEX("id") "\\]@0x[[:xdigit:]]++\\+" NUMBER,
     MEANS_FROM_MODULE_START, CALLERS_NONE, .condition = IF_NOT_ANSWERED},
    {"#", FRAME "0x" LONG_HEX("pc", 8)
     "(?![^\\s#])(?: - 1\\b|(?<exact>\\s{5}(?=\\S)))?(?:.*\\s-\\s(?<module>\\S++)\\s*+$)?",
     MEANS_RUN_TIME, .callers = CALLERS_BUT_FIRST},

    /* seastar: "  0x5a3c1f", "/lib/libc.so.6+0x3c04f", or many on a line */
    {"0", SEASTAR_FRAME SEASTAR_REST,
     MEANS_LINK_ADDRESS, CALLERS_NONE, IN_BACKTRACE, .id_is_of_program = true},
    {"0", "\\G\\s*+" SEASTAR_FRAME SEASTAR_REST,
     MEANS_LINK_ADDRESS, CALLERS_NONE, .id_is_of_program = true},
};
// clang-format on

const size_t crash_format_count = COUNT_OF(crash_formats);
_Static_assert(COUNT_OF(crash_formats) <= 64, "a set of rows is one word");
