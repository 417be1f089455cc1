#include "find/advice.h"

struct advice advise(const struct finder *finder, uint32_t ways)
{
    static const char *const names[] = {"-e", "--symbols", "--sysroot", "DEBUGINFOD_URLS"};
    ways &= ~finder->supplies_tried;
    struct advice advice;
    char *end = stpcpy(advice.text, ways ? "see " : "add it to the files that are given");
    while (ways) {
        end = stpcpy(end, names[__builtin_ctz(ways)]);
        ways &= ways - 1;
        end = stpcpy(end, !ways ? "" : ways & (ways - 1) ? ", " : " or ");
    }
    return advice;
}
