#include "cli/tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct tally tally_start(bool counts_misses)
{
    const double now = report_clock();
    /* Output on the terminal is progress enough. */
    return (struct tally){.started = now,
                          .last_shown = now,
                          .counts_misses = counts_misses,
                          .shows_progress = isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO)};
}

void tally_add(struct tally *tally, const struct batch *batch)
{
    tally->addresses += batch->requests.count;
    tally->distinct += batch->slot_count - 1;
    for (size_t i = 0; tally->counts_misses && i < batch->requests.count; i++)
        tally->misses[batch_miss(batch, &batch->requests.items[i])]++;

    if (tally->shows_progress && report_clock() - tally->last_shown > 0.5) {
        tally->last_shown = report_clock();
        report_progress("%" PRIu64 " addresses in %.0f s", tally->addresses,
                        tally->last_shown - tally->started);
    }
}

void tally_clear_progress(struct tally *tally)
{
    if (tally->last_shown > tally->started)
        report_progress_end();
}

void tally_print_stats(const struct tally *tally, const struct report *report)
{
    fprintf(stderr, "addresses: %" PRIu64 "\n", tally->addresses);
    fprintf(stderr, "distinct addresses: %" PRIu64 "\n", tally->distinct);
    fprintf(stderr, "files opened: %" PRIu64 "\n", (uint64_t)report->files_opened);
    fprintf(stderr, "units swept: %" PRIu64 "\n", (uint64_t)report->units_swept);
    fprintf(stderr, "misses: %" PRIu64 "\n", tally->addresses - tally->misses[MISS_NONE]);
    for (enum miss miss = MISS_NONE + 1; miss < MISS_COUNT; miss++)
        if (tally->misses[miss])
            fprintf(stderr, "  %s: %" PRIu64 "\n", miss_name(miss), tally->misses[miss]);
    fprintf(stderr, "time: %.3f s\n", report_clock() - tally->started);
}

bool tally_check_strict(const struct tally *tally)
{
    const uint64_t missed = tally->addresses - tally->misses[MISS_NONE];
    if (missed == 0)
        return true;
    char reasons[512] = "";
    for (enum miss miss = MISS_NONE + 1; miss < MISS_COUNT; miss++) {
        const size_t used = strlen(reasons);
        if (tally->misses[miss])
            snprintf(reasons + used, sizeof reasons - used, "%s%" PRIu64 " %s", used ? ", " : "",
                     tally->misses[miss], miss_name(miss));
    }
    report_warning("no source line for %" PRIu64 " of %" PRIu64 " addresses: %s", missed,
                   tally->addresses, reasons);
    return false;
}
