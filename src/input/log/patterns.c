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
#define HEAD "\\G(?<head>.*?[^\\s()\"])"
#define PATH "/[^\\s+]*+(?:.[^\\s+]*+)*?" /* Can end only before a blank or a plus. */
#define MODULE_IN_BRACKETS "\\((?<module>" PATH "|[^\\s()]+?)(?: \\(deleted\\))?"
#define KERNEL_SYMBOL "(?<![\\w.$])(?<symbol>[a-z_][\\w.$]*+)\\+" NUMBER "/0x" HEX("size")
#define KERNEL_MODULE "(?: \\[(?<module>[\\w-]++)(?: " HEX("id") ")?\\])?"
#define FAULT                                                                                      \
    "\\bip:?(?: )?" HEX("pc") " sp\\b" NO_LATER_START ".*? in " NO_LATER_START "(?<module>.+?)"

/* No row may take time that is quadratic in the line. One that searches the rest of the line must
 * not start again further on, where it could only fail again; */
#define NO_LATER_START "(*COMMIT)"
/* or else it must search only as far as the next frame, as in a trace that syslog has joined. */
#define IN_FRAME "(?:(?!#012|#\\d++ (?:pc|0x)).)"

/* seastar's frames go on to the end of the line. The first looks ahead to see that, and finds the
 * build ID for all of them. */
#define SEASTAR_FRAME                                                                              \
    "(?<![^\\s\"])(?:(?<module>/[^\\s+\"]++(?:\\+(?!0x)[^\\s+\"]*+)*+)\\+)?" NUMBER
#define SEASTAR_OTHERS "(?: (?:/\\S+?\\+)?0x[[:xdigit:]]++)*+"
#define SEASTAR(start)                                                                             \
    "(?:\\G(?!\\A) |" start "(?<first>))" SEASTAR_FRAME                                            \
    "(?(<first>)(?:(?=" SEASTAR_OTHERS BUILD_ID "\\s*+$)|" SEASTAR_OTHERS "(*SKIP)(*FAIL)))"

// clang-format off
const struct crash_format crash_formats[] = {
    /* systemd-coredump */
    {"module", "module (?<module>[^\\s,]++)(?: from (?:(?!module )[^#])*?)?"
     "(?: with build-id:? |, build-id=)" HEX("id"),
     .meaning = TELLS_MODULE},
    {"executable:", "Executable: (?<module>/(?:\\s*+\\S++)*+)", .meaning = TELLS_MODULE},

    /* The kernel: "CPU: 1 PID: 7 Comm: sh Not tainted 6.1.0-9-amd64 #1 BUILD-ID" */
    {"tainted", "tainted" NO_LATER_START
     ".*? (?<release>\\d++\\.\\d[\\w.+~-]*+) #(?:.*\\s(?<id>[[:xdigit:]]{40})\\s*+$|.*+)",
     .meaning = TELLS_KERNEL},

    {"dumped core", "dumped core", .meaning = TELLS_CRASH},
    {"cut here", "\\[ cut here \\]", .meaning = TELLS_CRASH},

    /* gdb, and Redis */
    {"<signal", "<signal handler called>", .meaning = TELLS_INTERRUPTION},
    {"eip:", "\\bEIP:\\s*+$", .meaning = TELLS_INTERRUPTION},

    /* seastar */
    {"backtrace", "backtrace(?::|\\s*+$)", .meaning = TELLS_BACKTRACE},

    /* LLVM's symbolizer markup */
    {"{{{", "\\{{3}reset\\}{3}", .meaning = TELLS_MARKUP_RESET},
    {"{{{", "\\{{3}module:(?<index>\\w++):(?<module>[^{}]*?):elf:" HEX("id") "\\}{3}",
     .meaning = TELLS_MARKUP_MODULE},
    {"{{{", "\\{{3}mmap:0x" HEX("base") ":(?:0x)?" HEX("size")
     ":load:(?<index>\\w++):\\w*+:(?:0x)?" HEX("number") "\\}{3}",
     .meaning = TELLS_MARKUP_RANGE},
    {"{{{", "\\{{3}(?:bt:\\d++:(?:0x)?" HEX("pc") "(?::ra|(?<exact>:pc))?"
     "|pc:(?:0x)?" HEX("pc") "(?::ra|(?<exact>(?::pc)?\\}))?)\\}{2,3}",
     MEANS_IN_MARKUP, .callers = CALLERS_ALL},

    /* glibc: "./x(+0x1289)[0x55da]", "./x(main+0x19) [0x555a]", "./x[0x401279]" */
    {"[0", HEAD "\\(\\+" NUMBER "\\)" BRACKETED_PC, MEANS_LINK_ADDRESS, .callers = CALLERS_ALL},
    {"[0", HEAD "\\((?<symbol>[^\\s()+]++)\\+(?:0x)?" HEX("number") "\\)" BRACKETED_PC,
     MEANS_SYMBOL_OFFSET, .callers = CALLERS_ALL},
    {"[0", HEAD "(?:\\(\\)" BRACKETED_PC "|\\[" PC "\\])", MEANS_RUN_TIME, .callers = CALLERS_ALL},
    {"[0", "^\\s*+\\[" PC "\\]\\s*+$", MEANS_RUN_TIME, .callers = CALLERS_ALL},

    /* systemd-coredump: "#1  0x7f12 raise (libc.so.6 + 0x3bfb2)" */
    {"+ 0", FRAME "0x" HEX("pc") " " IN_FRAME "*?" MODULE_IN_BRACKETS " \\+ " NUMBER "\\)",
     MEANS_FROM_MODULE_START, CALLERS_BUT_FIRST, .uses_notes = true},

    /* Android: "#01 pc 0000a3c4  /system/lib64/libc.so (abort+164) (BuildId: 5812)" */
    {"pc ", FRAME "pc (?:0x)?" LONG_HEX("number", 8)
     " (?<module>\\S.*?)(?= \\(|\\s*+$)(?:" IN_FRAME "*\\(BuildId: " HEX("id") "\\))?",
     MEANS_LINK_ADDRESS, .callers = CALLERS_ADJUSTED},

    /* The sanitizers: "#0 0x5573 in main (/app/x+0x117850) (BuildId: 9b2f)" */
    {"#", FRAME NO_LATER_START ".*?" MODULE_IN_BRACKETS "\\+" NUMBER "\\)" BUILD_ID,
     MEANS_LINK_ADDRESS, .callers = CALLERS_LESS_ONE},

    /* ceph: " 3: (OSD::tick()+0x4d) [0x55d0]" */
    {"[0", "(?:^|[\\s\"])\\((?=[^+])" NO_LATER_START "(?<symbol>.+?)\\+" NUMBER "\\)" BRACKETED_PC,
     MEANS_SYMBOL_OFFSET, .callers = CALLERS_ALL},

    /* The kernel's pc: "RIP: 0010:f+0x1a/0x40 [xfs]", "epc   : ffff8123 f+0x1a/0x40",
     * "WARNING: CPU: 0 PID: 1 at x.c:4 f+0x1a/0x40", "--- interrupt: 300 at f+0x1a/0x40" */
    {"/0", "(?:\\b(?:[RE]?IP|NIP|e?pc|ERA):? (?:: )?|(?:PC|EIP) is at |\\bat \\S+:\\d++ "
     "|(?:WARNING:(?: CPU: \\d++ PID: \\d++| \\S++)?|--- (?:interrupt|exception): \\w++) at )"
     "(?:[[:xdigit:]]{4}:|[[:xdigit:]]{8,16} )?(?:\\[<?[[:xdigit:]]++>?\\] )*+"
     KERNEL_SYMBOL KERNEL_MODULE,
     MEANS_KERNEL_SYMBOL_OFFSET, .callers = CALLERS_NONE},
    /* Its other frames: " ? f+0x1a/0x40" */
    {"/0", KERNEL_SYMBOL KERNEL_MODULE "(?<exact> \\(P\\))?",
     MEANS_KERNEL_SYMBOL_OFFSET, .callers = CALLERS_ALL},

    /* The kernel, of a process: "segfault at 0 ip 55782f sp 7ffd error 4 in x[112f,557000+1000]" */
    {"in ", FAULT "\\[" HEX("number") ",", MEANS_FILE_OFFSET, .callers = CALLERS_NONE},
    {"in ", FAULT "\\[" HEX("base") "\\+" HEX("size") "\\]",
     MEANS_IN_SEGMENT, .callers = CALLERS_NONE},

    /* eu-stack: "#3  0x4010b6 - 1 fatal(int) - cnp", and with -b, "    [e193]@0x400000+0x10b5" */
    {"]@0", "\\[" HEX("id") "\\]@0x[[:xdigit:]]++\\+" NUMBER,
     MEANS_FROM_MODULE_START, CALLERS_ADJUSTED, .condition = IF_NOT_ANSWERED},
    {"#", FRAME "0x" LONG_HEX("pc", 8) "(?![^\\s#])(?: - 1\\b|(?<exact>\\s{5}(?=\\S)))?"
     "(?=\\s*+(?:in )?(?<symbol>__\\w++))?"
     "(?:" IN_FRAME "*\\s-\\s(?<module>\\S++)\\s*+$)?",
     MEANS_RUN_TIME, .callers = CALLERS_BUT_FIRST},

    /* seastar: "  0x5a3c1f", "/lib/libc.so.6+0x3c04f", or many on a line */
    {"0x", SEASTAR(""), MEANS_LINK_ADDRESS, CALLERS_UNKNOWN, IN_BACKTRACE, .id_is_of_program = true},
    {"0x", SEASTAR("\\A\\s*+"), MEANS_LINK_ADDRESS, CALLERS_UNKNOWN, .id_is_of_program = true},
};
// clang-format on

const size_t crash_format_count = countof(crash_formats);
static_assert(countof(crash_formats) <= 64, "a set of rows is one word");
