/* Each row of the log's patterns must be the one for its own example, in whatever order the rows
 * come. */
#include "input/log/scanner.h"
#include "random.h"

#include <err.h>

enum { SHUFFLES = 8 };

static void check(const struct crash_format *formats)
{
    struct crash_scanner *scanner = crash_scanner_create(formats, crash_format_count);
    static struct crash_matches matches;
    for (const struct crash_format *row = formats; row < formats + crash_format_count; row++) {
        crash_scan(scanner, text_of(row->example), row->condition == IN_BACKTRACE, &matches);
        if (matches.all.count == 0)
            errx(EXIT_FAILURE, "nothing matches: %s", row->example);
        for (size_t i = 0; i < matches.all.count; i++)
            if (matches.all.items[i].format != row)
                errx(EXIT_FAILURE, "the row for '%s' takes: %s",
                     matches.all.items[i].format->example, row->example);
    }
}

int main(void)
{
    struct crash_format *formats = xmemdup(crash_formats, crash_format_count * sizeof *formats,
                                           crash_format_count * sizeof *formats);
    for (uint64_t seed = 0; seed < SHUFFLES; seed++) {
        check(formats);
        for (size_t i = crash_format_count, random = seed; i > 1; i--) {
            const size_t other = random_below(&random, i);
            const struct crash_format row = formats[other];
            formats[other] = formats[i - 1];
            formats[i - 1] = row;
        }
    }
    free(formats);
    return EXIT_SUCCESS;
}
