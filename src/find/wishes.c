#include "find/wishes.h"

#include "base/console.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_FETCHERS = 16 };

struct wishes *wishes_create(void)
{
    void *memory = mmap(nullptr, sizeof(struct wishes), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

struct wish *wishes_find_fetched(struct wishes *wishes, enum artifact artifact,
                                 const struct build_id_hex *id)
{
    for (struct wish *wish = wishes->items; wish < wishes->items + wishes->fetched; wish++)
        if (wish->artifact == artifact && strcmp(wish->id.digits, id->digits) == 0)
            return wish;
    return nullptr;
}

void wishes_begin_round(struct wishes *wishes)
{
    if (wishes->count > MAX_WISHES / 2)
        wishes->count = wishes->fetched = 0;
}

void wishes_add(struct wishes *wishes, enum artifact artifact, const struct build_id_hex *id)
{
    for (size_t i = wishes->fetched; i < wishes->count; i++)
        if (strcmp(wishes->items[i].id.digits, id->digits) == 0)
            return;
    if (wishes->count < MAX_WISHES)
        wishes->items[wishes->count++] = (struct wish){*id, artifact, 0};
}

/* Writes a byte to REPORT for each. It stops at a time-out, or when nobody reads those any more. */
[[noreturn]] static void fetch_some(struct wishes *wishes, int report)
{
    dup2(STDERR_FILENO, STDOUT_FILENO); /* Whoever reads our output is not to wait for this. */
    struct client *client = client_create(&(const char *){});
    for (size_t index; client && (index = wishes->next++) < wishes->count;) {
        struct wish *wish = &wishes->items[index];
        AUTO_FREE char *path = nullptr;
        const int result = client_ask(client, wish->artifact, wish->id.digits, nullptr, &path);
        if (result >= 0)
            close(result);
        wish->error = MAX(-result, 0);
        if (write(report, "", 1) != 1 || wish->error == ETIME)
            break;
    }
    _exit(EXIT_SUCCESS);
}

void wishes_fetch(struct wishes *wishes)
{
    const size_t count = wishes->count - wishes->fetched;
    int reports[2];
    if (count < 2 || pipe2(reports, O_CLOEXEC) != 0) {
        wishes->count = wishes->fetched;
        return;
    }
    wishes->next = wishes->fetched;
    wishes->fetched = wishes->count;
    pid_t fetchers[MAX_FETCHERS];
    size_t started = 0;
    for (; started < MIN(count, MAX_FETCHERS) && (fetchers[started] = fork()) >= 0; started++) {
        if (fetchers[started] == 0) {
            close(reports[0]);
            fetch_some(wishes, reports[1]);
        }
    }
    close(reports[1]);
    size_t done = 0;
    do
        console_progress("downloading: %zu of %zu files", done++, count);
    while (TEMP_FAILURE_RETRY(read(reports[0], &(char){}, 1)) == 1);
    console_progress_end();
    close(reports[0]);
    while (started > 0)
        waitpid(fetchers[--started], nullptr, 0);
}
