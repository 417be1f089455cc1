#include "find/debuginfod.h"

#if HAVE_DEBUGINFOD

#include "base/clock.h"
#include "base/console.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>

/* libdebuginfod's own defaults would wait three times 90 seconds for each file. */
#define DEFAULT_TIMEOUT "10"
#define DEFAULT_RETRY_LIMIT "0"

struct client {
    debuginfod_client *handle;
    typeof(debuginfod_find_executable) *find[ARTIFACT_DEBUG_FILE + 1];
    typeof(debuginfod_find_source) *find_source;
    double patience;

    /* The download under way. */
    const char *owner;
    long received;
    double started, last_heard;
    bool stalled;
};

/* For the callback. It could ask the handle for its user data, but would need this
 * to find the function that does so. */
static thread_local struct client *asking;

static int on_progress(debuginfod_client *, long received, long total)
{
    struct client *client = asking;
    const double now = clock_seconds();
    if (received != client->received)
        client->last_heard = now;
    client->received = received;
    if (client->owner && now - client->started > 0.2) {
        if (total > 0)
            console_progress("downloading for %s: %.1f of %.1f MB", client->owner,
                             (double)received / 1e6, (double)total / 1e6);
        else
            console_progress("downloading for %s", client->owner);
    }
    /* The library's time-out does not cover connecting. */
    client->stalled = client->patience > 0 && now - client->last_heard > client->patience + 2;
    return client->stalled;
}

#define LOAD(library, function) ((typeof(function) *)dlsym(library, #function))

/* Loading the library, and the thirty that it needs, takes longer than most runs. */
struct client *client_create(const char **problem)
{
    setenv("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT, false);
    setenv("DEBUGINFOD_RETRY_LIMIT", DEFAULT_RETRY_LIMIT, false);
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    debuginfod_client *handle = library ? LOAD(library, debuginfod_begin)() : nullptr;
    if (!handle) {
        *problem = dlerror() ?: "libdebuginfod has no client";
        return nullptr;
    }
    LOAD(library, debuginfod_set_progressfn)(handle, on_progress);
    return MEMORY_NEW(struct client, handle,
                      {[ARTIFACT_BINARY] = LOAD(library, debuginfod_find_executable),
                       [ARTIFACT_DEBUG_FILE] = LOAD(library, debuginfod_find_debuginfo)},
                      LOAD(library, debuginfod_find_source),
                      .patience = strtod(getenv("DEBUGINFOD_TIMEOUT") ?: "", nullptr));
}

int client_ask(struct client *client, enum artifact artifact, const char *build_id,
               const char *owner, char **path)
{
    client->owner = owner;
    client->started = client->last_heard = clock_seconds();
    client->stalled = false;
    asking = client;
    const unsigned char *id = (const unsigned char *)build_id;
    const int result = artifact == ARTIFACT_SOURCE
                           ? client->find_source(client->handle, id, 0, owner, path)
                           : client->find[artifact](client->handle, id, 0, path);
    if (owner)
        console_progress_end();
    return result < 0 && client->stalled ? -ETIME : result;
}

#else

#include <errno.h>

struct client *client_create(const char **problem)
{
    *problem = nullptr;
    return nullptr;
}

int client_ask(struct client *, enum artifact, const char *, const char *, char **)
{
    return -ENOSYS;
}

#endif
