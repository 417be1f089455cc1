#include "find/download.h"

#include "base/clock.h"
#include "find/wishes.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/wait.h>

/* After so many time-outs in a row, the servers are left alone for four times as long as the last
 * one took. Each further one doubles that, up to a limit. */
enum { MAX_TIMEOUTS = 2, MAX_DOUBLINGS = 4 };

/* An answer that takes so many seconds is from no cache, and is worth a rehearsal. */
static constexpr double SLOW_ANSWER = 0.02;

struct downloader {
    struct client *client; /* Null if the library is unusable. */
    uint32_t timeouts;     /* In a row. */
    struct retry pause;

    /* A search may ask for both files of one build ID. If the first fails, so would the second. */
    struct build_id_hex last_failure;
    struct retry last_failure_retry;

    struct wishes *wishes; /* Null if there can be no rehearsal. */
    bool is_slow, is_rehearsal;
};

static struct downloader *connect_once(struct finder *finder)
{
    if (finder->downloader)
        return finder->downloader;
    const char *problem = nullptr;
    finder->downloader = MEMORY_NEW(struct downloader, client_create(&problem),
                                    .wishes = finder->rehearsal.fork ? wishes_create() : nullptr);
    if (problem)
        message_warning(finder->messages, "cannot use debuginfod: %s", problem);
    return finder->downloader;
}

static void note_timeout(struct downloader *downloader, double took)
{
    if (++downloader->timeouts >= MAX_TIMEOUTS) {
        const uint32_t factor = 4U << MIN(downloader->timeouts - MAX_TIMEOUTS, MAX_DOUBLINGS);
        downloader->pause.due = clock_seconds() + factor * took;
    }
}

/* Returns twice: in the child, `is_rehearsal` is set. */
static void rehearse(struct downloader *downloader, struct rehearsal rehearsal)
{
    struct wishes *wishes = downloader->wishes;
    wishes_begin_round(wishes);
    const pid_t child = rehearsal.fork(rehearsal.context);
    downloader->is_rehearsal = child == 0;
    if (child == 0)
        downloader->client = client_create(&(const char *){}); /* With no connection of ours. */
    if (child <= 0)
        return;
    waitpid(child, nullptr, 0);

    const double started = clock_seconds();
    const size_t first = wishes->fetched;
    wishes_fetch(wishes);
    const double took = clock_seconds() - started;
    downloader->is_slow = took > SLOW_ANSWER;
    for (size_t i = first; i < wishes->count && retry_is_due(downloader->pause); i++)
        if (wishes->items[i].error == ETIME)
            note_timeout(downloader, took);
}

/* Returns a descriptor, or minus an errno. */
static int ask(struct finder *finder, enum artifact artifact, const struct build_id_hex *id,
               const char *owner, char **path)
{
    struct downloader *downloader = finder->downloader;
    struct wishes *wishes = artifact == ARTIFACT_SOURCE ? nullptr : downloader->wishes;
    if (!retry_is_due(downloader->pause))
        return -ETIME;
    if (wishes && downloader->is_slow && !downloader->is_rehearsal &&
        !wishes_find_fetched(wishes, artifact, id))
        rehearse(downloader, finder->rehearsal);
    struct wish *wish = wishes ? wishes_find_fetched(wishes, artifact, id) : nullptr;
    if (downloader->is_rehearsal && wishes && !wish)
        wishes_add(wishes, artifact, id);
    if (downloader->is_rehearsal && (!wish || !downloader->client))
        return -ENOENT;
    /* A failure counts once, as if it had happened here. */
    const int error = wish ? wish->error : 0;
    if (error && !downloader->is_rehearsal)
        wish->error = 0;
    if (error)
        return -error;

    const double started = clock_seconds();
    const int result = client_ask(downloader->client, artifact, id->digits, owner, path);
    const double took = clock_seconds() - started;
    if (result == -ETIME)
        note_timeout(downloader, took);
    else
        downloader->timeouts = 0;
    if (!wish)
        downloader->is_slow = result != -ETIME && took > SLOW_ANSWER;
    return result;
}

int download(struct finder *finder, enum artifact artifact, struct text build_id, const char *owner,
             char **path)
{
    if (build_id.size == 0 || text_trim(text_of(getenv("DEBUGINFOD_URLS") ?: "")).size == 0)
        return -1;
    struct downloader *downloader = connect_once(finder);
    const struct build_id_hex hex = build_id_to_hex(build_id);
    if (!downloader->client || (strcmp(hex.digits, downloader->last_failure.digits) == 0 &&
                                !retry_is_due(downloader->last_failure_retry)))
        return -1;

    const double started = clock_seconds();
    const int result = ask(finder, artifact, &hex, owner, path);
    if (result < 0 && result != -ENOENT) {
        message_warning(finder->messages, "%s: debuginfod: %s", owner,
                        result == -ETIME ? "the server does not answer" : strerror(-result));
        downloader->last_failure = hex;
        downloader->last_failure_retry = retry_after(started);
    }
    return MAX(result, -1);
}
