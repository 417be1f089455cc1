#include "input/log/patterns.h"

#include "base/base.h"

const char *const crash_field_names[FIELD_COUNT] = {
    [FIELD_MODULE] = "module", [FIELD_HEAD] = "head",       [FIELD_ID] = "id",
    [FIELD_NUMBER] = "number", [FIELD_PC] = "pc",           [FIELD_SYMBOL] = "symbol",
    [FIELD_BASE] = "base",     [FIELD_SIZE] = "size",       [FIELD_INDEX] = "index",
    [FIELD_EXACT] = "exact",   [FIELD_RELEASE] = "release", [FIELD_DECIMAL] = "decimal",
    [FIELD_DOUBT] = "doubt",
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
/* or else it must search only as far as the next frame, as in a trace that is on one line. */
#define IN_FRAME "(?:(?!#\\d++ (?:pc|0x)).)"

/* seastar's frames go on to the end of the line, or of the brackets that they are in. The first
 * looks ahead to see that, and finds the build ID for all of them. ESP-IDF's come with a stack
 * pointer. */
#define STACK_POINTER "(?::0x[[:xdigit:]]++)?"
#define SEASTAR_FRAME                                                                              \
    "(?<![^\\s\"])(?:(?<module>/[^\\s+\"]++(?:\\+(?!0x)[^\\s+\"]*+)*+)\\+)?" NUMBER STACK_POINTER
#define SEASTAR_OTHERS "(?: (?:/\\S+?\\+)?0x[[:xdigit:]]++" STACK_POINTER ")*+"
#define SEASTAR(start, id)                                                                         \
    "(?:\\G(?!\\A) |" start "(?<first>))" SEASTAR_FRAME "(?(<first>)(?:(?=" SEASTAR_OTHERS id      \
    "(?:\\)*+| \\|<-\\w++)\\s*+$)|" SEASTAR_OTHERS "(*SKIP)(*FAIL)))"

#define STOPPED_AT MEANS_RUN_TIME, CALLERS_NONE, .goes_with_bare = true
#define QUOTED_HEX(name) "\"" HEX(name) "\""
#define PYTHON_FILE "Binary file \"(?<module>[^\"]++)\""

// clang-format off
const struct crash_format crash_formats[] = {
    {"glibc", "./app(+0x1289)[0x55da402b1289]",
     HEAD "\\(\\+" NUMBER "\\)" BRACKETED_PC, MEANS_LINK_ADDRESS, .callers = CALLERS_ALL},
    {"glibc", "[bt] (1) ./app(main+0x19) [0x55da402b1289]",
     HEAD "\\((?<symbol>[^\\s()+]++)\\+(?:0x)?" HEX("number") "\\)" BRACKETED_PC,
     MEANS_SYMBOL_OFFSET, .callers = CALLERS_ALL},
    {"glibc", "./app[0x401279]",
     HEAD "(?:\\(\\)(?: )?)?\\[" PC "\\]", MEANS_RUN_TIME, .callers = CALLERS_ALL},
    {"glibc", "[0x40162a]", "^\\s*+\\[" PC "\\]\\s*+$", MEANS_RUN_TIME, .callers = CALLERS_ALL},

    {"sanitizer", "    #0 0x55da402b1289 in __interceptor_free (/app/x+0x1289) (BuildId: 9b2f)",
     FRAME NO_LATER_START ".*?" MODULE_IN_BRACKETS "\\+" NUMBER "\\)" BUILD_ID,
     MEANS_LINK_ADDRESS, .callers = CALLERS_LESS_ONE},
    {"sanitizer", "SUMMARY: AddressSanitizer: SEGV (/app/x+0x1670) ",
     "SUMMARY: \\w++:" NO_LATER_START ".*?" MODULE_IN_BRACKETS "\\+" NUMBER "\\)" BUILD_ID,
     MEANS_LINK_ADDRESS, CALLERS_NONE, .condition = IF_NOT_REFUSED},
    {"sanitizer", "previously allocated by thread T0 here:",
     "(?:freed|allocated|created) by .*thread.*:\\s*+$", .meaning = TELLS_HISTORY},

    {"systemd", "Process 7 (app) of user 0 dumped core.", "dumped core", .meaning = TELLS_CRASH},
    {"systemd", "Module app from deb app-1.0.amd64 with build-id 9b2f",
     "module (?<module>[^\\s,]++)(?: from (?:(?!module )[^#])*?)?(?: with|,) build-id[:=]?\\s*+" HEX("id"),
     .meaning = TELLS_MODULE},
    {"systemd", "Executable: /usr/bin/app",
     "Executable: (?<module>/(?:\\s*+\\S++)*+)", .meaning = TELLS_MODULE},
    {"systemd", "#1  0x00007f123403bfb2 raise (libc.so.6 + 0x3bfb2)",
     FRAME "0x" HEX("pc") " " IN_FRAME "*?" MODULE_IN_BRACKETS " \\+ " NUMBER "\\)",
     MEANS_FROM_MODULE_START, CALLERS_BUT_FIRST, .uses_notes = true},

    {"android", "#01 pc 0000a3c4  /system/lib64/libc.so (abort+164) (BuildId: 5812)",
     FRAME "pc (?:0x)?" LONG_HEX("number", 8)
     " (?<module>\\S.*?)(?= \\(|\\s*+$)(?:" IN_FRAME "*\\(BuildId: " HEX("id") "\\))?",
     MEANS_LINK_ADDRESS, .callers = CALLERS_ADJUSTED},

    {"ceph", " 3: (OSD::tick()+0x4d) [0x55da402b1289]",
     "(?:^|[\\s\"])\\((?=[^+])" NO_LATER_START "(?<symbol>.+?)\\+" NUMBER "\\)" BRACKETED_PC,
     MEANS_SYMBOL_OFFSET, .callers = CALLERS_ALL},

    {"kernel", "------------[ cut here ]------------", "\\[ cut here \\]", .meaning = TELLS_CRASH},
    {"kernel", "CPU: 1 PID: 7 Comm: sh Not tainted 6.1.0-9-amd64 #1",
     "tainted" NO_LATER_START
     ".*? (?<release>\\d++\\.\\d[\\w.+~-]*+) #(?:.*\\s(?<id>[[:xdigit:]]{40})\\s*+$|.*+)",
     .meaning = TELLS_KERNEL},
    /* Also "epc   : ffff8123 f+0x1a/0x40", "WARNING: CPU: 0 PID: 1 at x.c:4 f+0x1a/0x40" and
     * "--- interrupt: 300 at f+0x1a/0x40". */
    {"kernel", "RIP: 0010:f+0x1a/0x40 [xfs]",
     "(?:\\b(?:[RE]?IP|NIP|e?pc|ERA):? (?:: )?|(?:PC|EIP) is at |\\bat \\S+:\\d++ "
     "|(?:WARNING:(?: CPU: \\d++ PID: \\d++| \\S++)?|--- (?:interrupt|exception): \\w++) at )"
     "(?:[[:xdigit:]]{4}:|[[:xdigit:]]{8,16} )?(?:\\[<?[[:xdigit:]]++>?\\] )*+"
     KERNEL_SYMBOL KERNEL_MODULE,
     MEANS_KERNEL_SYMBOL_OFFSET, .callers = CALLERS_NONE},
    {"kernel", " ? f+0x1a/0x40", "(?<doubt>\\? )?" KERNEL_SYMBOL KERNEL_MODULE "(?<exact> \\(P\\))?",
     MEANS_KERNEL_SYMBOL_OFFSET, .callers = CALLERS_ALL},
    {"segfault", "x[7]: segfault at 0 ip 55782f sp 7ffd error 4 in x[112f,557000+1000]",
     FAULT "\\[" HEX("number") ",", MEANS_FILE_OFFSET, .callers = CALLERS_NONE},
    {"segfault", "x[7]: segfault at 0 ip 55782f sp 7ffd error 4 in x[557000+1000]",
     FAULT "\\[" HEX("base") "\\+" HEX("size") "\\]", MEANS_IN_SEGMENT, .callers = CALLERS_NONE},

    /* gdb's are alike. */
    {"eu-stack", "#3  0x00000000004010b6 - 1 fatal(int) - app",
     FRAME "0x" LONG_HEX("pc", 8) "(?![^\\s#])(?: - 1\\b|(?<exact>\\s{5}(?=\\S)))?"
     "(?=\\s*+(?:in )?(?<symbol>__\\w++))?"
     "(?:" IN_FRAME "*\\s(?:-|from)\\s(?<module>\\S++)\\s*+$)?",
     MEANS_RUN_TIME, .callers = CALLERS_BUT_FIRST},
    {"eu-stack", "    [e193]@0x400000+0x10b5", "\\[" HEX("id") "\\]@0x[[:xdigit:]]++\\+" NUMBER,
     MEANS_FROM_MODULE_START, CALLERS_ADJUSTED, .condition = IF_NOT_ANSWERED},
    {"gdb", "#0  poke (cell=0x0) at app.c:23",
     FRAME "(?<symbol>[a-z_][^(]*?) \\(.*\\) at \\S+:\\d++\\s*+$", MEANS_NAME, .callers = CALLERS_NONE},
    {"gdb", "#2  <signal handler called>", "<signal handler called>", .meaning = TELLS_INTERRUPTION},
    {"redis", "EIP:", "\\bEIP:\\s*+$", .meaning = TELLS_INTERRUPTION},

    {"seastar", "Backtrace:", "(?<![\\w:])backtrace(?::(?!:)|\\s*+$)", .meaning = TELLS_BACKTRACE},
    {"seastar", "0x5a3c1f 0x5a3d2b", SEASTAR("", BUILD_ID),
     MEANS_LINK_ADDRESS, CALLERS_UNKNOWN, IN_BACKTRACE, .id_is_of_program = true, .goes_with_bare = true},
    {"seastar", "broke, at: 0x5a3c1f /lib/libc.so.6+0x3c04f (BuildId: 9b2f)",
     SEASTAR("", " \\(BuildId: " HEX("id") "\\)"),
     MEANS_LINK_ADDRESS, CALLERS_UNKNOWN, .id_is_of_program = true, .goes_with_bare = true},
    {"seastar", "broke, at: 0x5a3c1f /lib/libc.so.6+0x3c04f",
     SEASTAR("(?:\\A\\s*+|\\bat:? )\\K(?=(?:0x[[:xdigit:]]++ )*+/)", ""),
     MEANS_LINK_ADDRESS, CALLERS_UNKNOWN, .id_is_of_program = true, .goes_with_bare = true},

    {"markup", "{{{reset}}}", "\\{\\{\\{reset\\}{3}", .meaning = TELLS_MARKUP_RESET},
    {"markup", "{{{module:0:app:elf:9b2f}}}",
     "\\{\\{\\{module:(?<index>\\w++):(?<module>[^{}]*?):elf:" HEX("id") "\\}{3}",
     .meaning = TELLS_MARKUP_MODULE},
    {"markup", "{{{mmap:0x55da402b1000:0x1000:load:0:rx:0x1000}}}",
     "\\{\\{\\{mmap:0x" HEX("base") ":(?:0x)?" HEX("size")
     ":load:(?<index>\\w++):\\w*+:(?:0x)?" HEX("number") "\\}{3}",
     .meaning = TELLS_MARKUP_RANGE},
    {"markup", "{{{bt:1:0x55da402b1289:ra}}}",
     "\\{\\{\\{(?:bt:\\d++:(?:0x)?" HEX("pc") "(?::ra|(?<exact>:pc))?"
     "|pc:(?:0x)?" HEX("pc") "(?::ra|(?<exact>(?::pc)?\\}))?)\\}{2,3}",
     MEANS_IN_MARKUP, .callers = CALLERS_ALL},

    {"jvm", "Native frames: (J=compiled Java code)", "Native frames: \\(J=", .meaning = TELLS_INTERRUPTION},
    {"jvm", "V  [libjvm.so+0xed2f94]  Unsafe_PutLong+0x124",
     "(?<![^\\s\"])[VC] \\[(?<module>[^\\s\\]]+?)\\+" NUMBER "\\]", MEANS_FROM_MODULE_START,
     CALLERS_ALL, .goes_with_bare = true},
    {"jvm", "# V  [libjvm.so+0xed2f94]  Unsafe_PutLong+0x124",
     "# [VC] \\[(?<module>[^\\s\\]]+?)\\+" NUMBER "\\]", MEANS_FROM_MODULE_START, CALLERS_NONE,
     .condition = IF_NOT_REFUSED},

    {"breakpad", " 1  app + 0x11a5",
     "(?<![^\\s\"])(?<index>\\d++)\\s\\s(?<module>[^\\s!]++) \\+ " NUMBER "\\s*+$",
     MEANS_FROM_MODULE_START, .callers = CALLERS_UNKNOWN},

    {"mongodb", "{\"b\":\"55DA402B0000\",\"path\":\"/lib/libc.so.6\",\"elfType\":3,\"buildId\":\"9B2F\"}",
     "\\{\"b\":" QUOTED_HEX("base") ",(?:\"path\":\"(?<module>[^\"]*+)\",)?\"elfType\":\\d++,\"buildId\":"
     QUOTED_HEX("id"), .meaning = TELLS_MODULE_BASE},
    {"mongodb", "\"msg\":\"Frame\",\"attr\":{\"frame\":{\"a\":\"55DA402B1289\",\"b\":\"55DA402B0000\",\"o\":\"1289\"}}",
     "\"frame\":\\{\"a\":" QUOTED_HEX("pc") ",\"b\":" QUOTED_HEX("base"), MEANS_PAST_BASE,
     .callers = CALLERS_ALL},

    {"python", "  Binary file \"./app\", at +0x1289 [0x55da402b1289]",
     PYTHON_FILE ", at \\+" NUMBER " \\[" PC "\\]", MEANS_FROM_MODULE_START, .callers = CALLERS_ALL},
    {"python", "  Binary file \"./app\", at main+0x19 [0x55da402b1289]",
     PYTHON_FILE ", at (?<symbol>[^\\s+]++)\\+" NUMBER " \\[" PC "\\]", MEANS_SYMBOL_OFFSET,
     .callers = CALLERS_ALL},
    {"python", "  Binary file \"./app\" [0x401279]", PYTHON_FILE " \\[" PC "\\]", MEANS_RUN_TIME,
     .callers = CALLERS_ALL},

    {"bpftrace", "@stacks[", "^@\\w*+\\[[^\\]]*+$", .meaning = TELLS_SAMPLE},
    {"bpftrace", "]: 57", "^(?:,[^\\]]*+)?\\]: (?<decimal>\\d++)\\s*+$", .meaning = TELLS_COUNT},
    {"bpftrace", "        main+25", "^\\s++(?<symbol>[a-z_][^+]*+)\\+(?<decimal>\\d++)\\s*+$",
     MEANS_SYMBOL_OFFSET, CALLERS_ALL, IN_BACKTRACE, .goes_with_bare = true},
    {"bpftrace", "        55da402b1289 main+25 (/usr/bin/app)",
     "^\\s++" HEX("pc") " (?<symbol>[a-z_][^+]*+)\\+(?<decimal>\\d++) \\((?<module>.+)\\)\\s*+$",
     MEANS_SYMBOL_OFFSET, CALLERS_ALL, IN_BACKTRACE, .goes_with_bare = true},
    {"bpftrace", "        55da402b1289 0x55da402b1289 (/usr/bin/app)",
     "^\\s++[[:xdigit:]]++ " PC " \\((?:\\[unknown\\]|(?<module>.+))\\)\\s*+$",
     MEANS_RUN_TIME, CALLERS_ALL, IN_BACKTRACE, .goes_with_bare = true},

    {"glog", "PC: @           0x40115d (unknown)", "\\bPC: @ " PC, STOPPED_AT},
    {"go", "[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x45abca]",
     "\\[signal SIG" NO_LATER_START ".* pc=" PC "\\]", STOPPED_AT},
    {"go", "PC=0x45abca m=0 sigcode=1", "\\bPC=" PC " m=\\d++ sigcode=", STOPPED_AT},
    {"esp-idf", "PC      : 0x400d1a2b  PS      : 0x00060f33", "\\b(?:ME)?PC : " PC " (?:PS|RA) :", STOPPED_AT},
    {"zephyr", "<err> os: Faulting instruction address (r15/pc): 0x0000118a",
     "Faulting instruction address \\(r15/pc\\): " PC, STOPPED_AT},

    {"maps", "55da402b1000-55da402b2000 r-xp 00001000 08:01 1234   /usr/bin/app",
     "\\b" HEX("base") "-" HEX("pc") " r-xp " HEX("number") " \\w++:\\w++ \\d++ (?<module>/(?:\\s*+\\S++)*+)",
     .meaning = TELLS_MAPPING},
};
// clang-format on

const size_t crash_format_count = countof(crash_formats);
static_assert(countof(crash_formats) <= MAX_FORMATS);
