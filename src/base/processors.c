#include "base/processors.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_PROCESSORS = 1 << 20, MAX_FILE_SIZE = 8 * KIB };

/* The kernel refuses a mask that is shorter than its own, and does not say how long that is. */
static uint32_t count_affinity(void)
{
    for (size_t room = CPU_SETSIZE; room <= MAX_PROCESSORS; room *= 2) {
        const size_t size = CPU_ALLOC_SIZE(room);
        AUTO_FREE cpu_set_t *mask = memory_allocate(size);
        if (sched_getaffinity(0, size, mask) == 0)
            return (uint32_t)CPU_COUNT_S(size, mask);
        if (errno != EINVAL)
            break;
    }
    return 1;
}

static struct text read_text(const char *path, char *room, size_t size)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return TEXT("");
    const ssize_t got = read(descriptor, room, size);
    close(descriptor);
    return (struct text){room, (size_t)MAX(got, 0)};
}

/* A number in the file NAME of a GROUP, after SKIPPED other words. Zero for "max", -1 or
 * no file. */
static uint64_t read_number(const char *mount, struct text group, const char *name, size_t skipped)
{
    char room[64];
    AUTO_FREE char *path = string_format("%s%.*s/%s", mount, TEXT_ARGUMENTS(group), name);
    struct text text = read_text(path, room, sizeof room);
    while (skipped-- > 0)
        text_take_word(&text);
    uint64_t number = 0;
    text_take_digits(&text, 10, &number);
    return number;
}

/* In a container the mount may start below the root, so the deeper groups need not be there. */
static uint64_t lowest_quota(const char *mount, struct text group, bool is_version_2)
{
    uint64_t lowest = UINT32_MAX;
    text_drop(&group, TEXT("/"));
    for (const char *end = text_end(group); end; end = text_find_last(group, '/')) {
        group = text_between(group.data, end);
        const uint64_t quota =
            read_number(mount, group, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
        const uint64_t period = !quota         ? 0
                                : is_version_2 ? read_number(mount, group, "cpu.max", 1)
                                               : read_number(mount, group, "cpu.cfs_period_us", 0);
        if (period)
            lowest = MIN(lowest, howmany(quota, period));
    }
    return lowest;
}

static bool lists_cpu(struct text controllers)
{
    while (controllers.size)
        if (text_equals(text_take_field(&controllers, ','), TEXT("cpu")))
            return true;
    return false;
}

uint32_t processors_quota(const char *membership, const char *mount)
{
    char room[MAX_FILE_SIZE];
    struct text unified = {};
    /* "NUMBER:CONTROLLERS:GROUP". Version 2 lists none, and has those that version 1 does not. */
    for (struct text rest = read_text(membership, room, sizeof room); rest.size;) {
        struct text line = text_take_field(&rest, '\n');
        text_take_field(&line, ':');
        const struct text controllers = text_take_field(&line, ':');
        if (lists_cpu(controllers)) {
            AUTO_FREE char *own_mount = string_format("%s/cpu", mount);
            return (uint32_t)lowest_quota(own_mount, line, false);
        }
        unified = controllers.size ? unified : line;
    }
    return unified.size ? (uint32_t)lowest_quota(mount, unified, true) : UINT32_MAX;
}

uint32_t processors_count(void)
{
    const uint32_t count = count_affinity();
    const uint32_t quota = count > 1 ? processors_quota("/proc/self/cgroup", "/sys/fs/cgroup") : 1;
    return MAX(MIN(count, quota), 1);
}

bool processors_start_thread(pthread_t *id, size_t stack_size, void *(*run)(void *argument),
                             void *argument)
{
    /* The main thread's mask is never narrowed. It stays empty on a machine too large for it. */
    cpu_set_t all = {};
    sched_getaffinity(getpid(), sizeof all, &all);
    cpu_set_t others = all;
    CPU_CLR((size_t)sched_getcpu(), &others);
    const bool is_steered = CPU_COUNT(&others) > 0;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    if (is_steered)
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    const bool is_started = pthread_create(id, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    if (is_started && is_steered)
        pthread_setaffinity_np(*id, sizeof all, &all);
    return is_started;
}
