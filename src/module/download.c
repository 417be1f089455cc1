#include "module/download.h"

#if HAVE_DEBUGINFOD

#include "base/memory.h"
#include "base/report.h"
#include "module/build_id.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>

/* libdebuginfod's own defaults would wait three times 90 seconds for each file. */
#define DEFAULT_TIMEOUT "10"
#define DEFAULT_RETRY_LIMIT "0"

/* After so many time-outs in a row, the servers are not asked again. */
enum { MAX_TIMEOUTS = 2 };

struct connection {
    debuginfod_client *client; /* NULL if the library is unusable. */
    typeof(debuginfod_find_executable) *find[ARTIFACT_DEBUG_FILE + 1];
    double patience;
    uint32_t timeouts;
    struct build_id_hex last_failure;

    /* The download under way. */
    const char *owner;
    long received;
    double started, last_heard;
    bool stalled;
};

/* For the callback. It could ask the client for its user data, but would need this
 * to find the function that does so. */
static _Thread_local struct connection *downloading;

static int on_progress(debuginfod_client *client, long received, long total)
{
    (void)client;
    struct connection *connection = downloading;
    const double now = report_clock();
    if (received != connection->received)
        connection->last_heard = now;
    connection->received = received;
    if (now - connection->started > 0.2) {
        if (total > 0)
            report_progress("downloading for %s: %.1f of %.1f MB", connection->owner,
                            (double)received / 1e6, (double)total / 1e6);
        else
            report_progress("downloading for %s", connection->owner);
    }
    /* The library's time-out does not cover connecting. */
    connection->stalled =
        connection->patience > 0 && now - connection->last_heard > connection->patience + 2;
    return connection->stalled;
}

#define LOAD(library, function) ((typeof(function) *)dlsym(library, #function))

/* Loading the library, and the thirty that it needs, takes longer than most runs. */
static struct connection *connect_once(struct downloader *downloader)
{
    if (downloader->connection)
        return downloader->connection;
    struct connection *connection = downloader->connection = xcalloc(1, sizeof *connection);
    setenv("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT, false);
    setenv("DEBUGINFOD_RETRY_LIMIT", DEFAULT_RETRY_LIMIT, false);
    connection->patience = strtod(getenv("DEBUGINFOD_TIMEOUT") ?: "", NULL);

    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (!library || !(connection->client = LOAD(library, debuginfod_begin)())) {
        report_warning("cannot use debuginfod: %s", dlerror() ?: "libdebuginfod has no client");
        return connection;
    }
    connection->find[ARTIFACT_BINARY] = LOAD(library, debuginfod_find_executable);
    connection->find[ARTIFACT_DEBUG_FILE] = LOAD(library, debuginfod_find_debuginfo);
    LOAD(library, debuginfod_set_progressfn)(connection->client, on_progress);
    return connection;
}

int download(struct downloader *downloader, enum artifact artifact, struct text build_id,
             const char *owner, char **path)
{
    if (build_id.size == 0 || text_trim(text_of(getenv("DEBUGINFOD_URLS") ?: "")).size == 0)
        return -1;
    struct connection *connection = connect_once(downloader);
    const struct build_id_hex hex = build_id_to_hex(build_id);
    if (!connection->client || strcmp(hex.digits, connection->last_failure.digits) == 0)
        return -1;

    const char *problem = "the server does not answer";
    if (connection->timeouts < MAX_TIMEOUTS) {
        connection->owner = owner;
        connection->started = connection->last_heard = report_clock();
        connection->stalled = false;
        downloading = connection;
        const int result = connection->find[artifact](connection->client,
                                                      (const unsigned char *)hex.digits, 0, path);
        report_progress_end();
        if (result >= 0)
            return result;
        const bool timed_out = result == -ETIME || connection->stalled;
        connection->timeouts = timed_out ? connection->timeouts + 1 : 0;
        if (!timed_out && result == -ENOENT)
            return -1;
        problem = timed_out ? problem : strerror(-result);
    }
    report_warning("%s: debuginfod: %s", owner, problem);
    connection->last_failure = hex;
    return -1;
}

#else

int download(struct downloader *downloader, enum artifact artifact, struct text build_id,
             const char *owner, char **path)
{
    (void)downloader, (void)artifact, (void)build_id, (void)owner, (void)path;
    return -1;
}

#endif
