#include "find/download.h"

#if HAVE_DEBUGINFOD

#include "base/build_id.h"
#include "base/clock.h"
#include "base/console.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <sys/param.h>

/* libdebuginfod's own defaults would wait three times 90 seconds for each file. */
#define DEFAULT_TIMEOUT "10"
#define DEFAULT_RETRY_LIMIT "0"

/* After so many time-outs in a row, the servers are left alone for four times as long as the last
 * one took. Each further one doubles that, up to a limit. */
enum { MAX_TIMEOUTS = 2, MAX_DOUBLINGS = 4 };

struct downloader {
    debuginfod_client *client; /* NULL if the library is unusable. */
    typeof(debuginfod_find_executable) *find[ARTIFACT_DEBUG_FILE + 1];
    double patience;
    uint32_t timeouts; /* In a row. */
    struct retry pause;

    /* A search may ask for both files of one build ID. If the first fails, so would the second. */
    struct build_id_hex last_failure;
    struct retry last_failure_retry;

    /* The download under way. */
    const char *owner;
    long received;
    double started, last_heard;
    bool stalled;
};

/* For the callback. It could ask the client for its user data, but would need this
 * to find the function that does so. */
static _Thread_local struct downloader *downloading;

static int on_progress(debuginfod_client *client, long received, long total)
{
    (void)client;
    struct downloader *downloader = downloading;
    const double now = clock_seconds();
    if (received != downloader->received)
        downloader->last_heard = now;
    downloader->received = received;
    if (now - downloader->started > 0.2) {
        if (total > 0)
            console_progress("downloading for %s: %.1f of %.1f MB", downloader->owner,
                             (double)received / 1e6, (double)total / 1e6);
        else
            console_progress("downloading for %s", downloader->owner);
    }
    /* The library's time-out does not cover connecting. */
    downloader->stalled =
        downloader->patience > 0 && now - downloader->last_heard > downloader->patience + 2;
    return downloader->stalled;
}

#define LOAD(library, function) ((typeof(function) *)dlsym(library, #function))

/* Loading the library, and the thirty that it needs, takes longer than most runs. */
static struct downloader *connect_once(struct finder *finder)
{
    if (finder->downloader)
        return finder->downloader;
    struct downloader *downloader = finder->downloader = memory_zeros(sizeof *downloader);
    setenv("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT, false);
    setenv("DEBUGINFOD_RETRY_LIMIT", DEFAULT_RETRY_LIMIT, false);
    downloader->patience = strtod(getenv("DEBUGINFOD_TIMEOUT") ?: "", NULL);

    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (!library || !(downloader->client = LOAD(library, debuginfod_begin)())) {
        message_warning(finder->messages, "cannot use debuginfod: %s",
                        dlerror() ?: "libdebuginfod has no client");
        return downloader;
    }
    downloader->find[ARTIFACT_BINARY] = LOAD(library, debuginfod_find_executable);
    downloader->find[ARTIFACT_DEBUG_FILE] = LOAD(library, debuginfod_find_debuginfo);
    LOAD(library, debuginfod_set_progressfn)(downloader->client, on_progress);
    return downloader;
}

/* Returns a descriptor, or minus an errno. */
static int ask(struct downloader *downloader, enum artifact artifact, const char *hex,
               const char *owner, char **path)
{
    if (!retry_is_due(downloader->pause))
        return -ETIME;
    downloader->owner = owner;
    downloader->started = downloader->last_heard = clock_seconds();
    downloader->stalled = false;
    downloading = downloader;
    const int result =
        downloader->find[artifact](downloader->client, (const unsigned char *)hex, 0, path);
    console_progress_end();
    if (result >= 0 || (result != -ETIME && !downloader->stalled)) {
        downloader->timeouts = 0;
        return result;
    }
    if (++downloader->timeouts >= MAX_TIMEOUTS) {
        const double now = clock_seconds();
        const uint32_t factor = 4U << MIN(downloader->timeouts - MAX_TIMEOUTS, MAX_DOUBLINGS);
        downloader->pause.due = now + factor * (now - downloader->started);
    }
    return -ETIME;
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
    const int result = ask(downloader, artifact, hex.digits, owner, path);
    if (result < 0 && result != -ENOENT) {
        message_warning(finder->messages, "%s: debuginfod: %s", owner,
                        result == -ETIME ? "the server does not answer" : strerror(-result));
        downloader->last_failure = hex;
        downloader->last_failure_retry = retry_after(started);
    }
    return MAX(result, -1);
}

#else

int download(struct finder *finder, enum artifact artifact, struct text build_id, const char *owner,
             char **path)
{
    (void)finder, (void)artifact, (void)build_id, (void)owner, (void)path;
    return -1;
}

#endif
