#include "cli/tally.h"

#include "base/clock.h"
#include "base/console.h"
#include "output/crash.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_NAMED_FRAMES = 20 };

struct tally tally_start(bool counts_misses)
{
    const double now = clock_seconds();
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
        tally->misses[request_miss(batch, &batch->requests.items[i])]++;

    if (tally->shows_progress && clock_seconds() - tally->last_shown > 0.5) {
        tally->last_shown = clock_seconds();
        console_progress("%" PRIu64 " addresses in %.0f s", tally->addresses,
                         tally->last_shown - tally->started);
    }
}

void tally_clear_progress(struct tally *tally)
{
    if (tally->last_shown > tally->started)
        console_progress_end();
}

static void print_count(const char *indent, const char *name, uint64_t count)
{
    AUTO_FREE char *line = string_format("%s%s: %" PRIu64 "\n", indent, name, count);
    console_write(STDERR_FILENO, text_of(line));
}

void tally_print_stats(const struct tally *tally, const struct loader *loader)
{
    print_count("", "addresses", tally->addresses);
    print_count("", "distinct addresses", tally->distinct);
    print_count("", "files opened", loader->finder.files_opened);
    print_count("", "units swept", loader->units_swept);
    print_count("", "misses", tally->addresses - tally->misses[MISS_NONE]);
    for (enum miss miss = MISS_NONE + 1; miss < MISS_COUNT; miss++)
        if (tally->misses[miss])
            print_count("  ", miss_name(miss), tally->misses[miss]);
    AUTO_FREE char *line = string_format("time: %.3f s\n", clock_seconds() - tally->started);
    console_write(STDERR_FILENO, text_of(line));
}

bool tally_check_strict(const struct tally *tally)
{
    const uint64_t missed = tally->addresses - tally->misses[MISS_NONE];
    if (missed == 0)
        return true;
    struct arena arena = {};
    struct buffer reasons = {.arena = &arena};
    for (enum miss miss = MISS_NONE + 1; miss < MISS_COUNT; miss++)
        if (tally->misses[miss])
            buffer_add_format(&reasons, "%s%" PRIu64 " %s", reasons.count ? ", " : "",
                              tally->misses[miss], miss_name(miss));
    console_say("no source line for %" PRIu64 " of %" PRIu64 " addresses: %.*s", missed,
                tally->addresses, TEXT_ARGUMENTS(buffer_text(&reasons)));
    arena_destroy(&arena);
    return false;
}

void tally_judge_traces(struct tally *tally, const struct printer *printer)
{
    const struct batch *batch = printer->batch;
    for (size_t i = 0; i < batch->stacks.all.count; i++) {
        if (batch->stacks.all.items[i].weight == 0)
            continue;
        const struct stack_origin *origin = batch->stacks.all.items[i].origin;
        const struct site *site = crash_of(printer, i).unresolved;
        tally->traces++;
        if (!site || tally->unresolved_traces++ >= MAX_NAMED_FRAMES)
            continue;
        AUTO_FREE char *where =
            origin->source ? string_format("the trace at %s:%" PRIu64, origin->source, origin->line)
                           : string_format("thread %" PRIu64, origin->thread.value);
        console_say("no source line for %.*s in %s: %s", TEXT_ARGUMENTS(site->address), where,
                    miss_name(request_miss(batch, site_request(batch, site))));
    }
}

bool tally_check_traces(const struct tally *tally)
{
    if (tally->unresolved_traces)
        console_say("%" PRIu64 " of %" PRIu64 " stacks are not resolved", tally->unresolved_traces,
                    tally->traces);
    return tally->unresolved_traces == 0;
}
