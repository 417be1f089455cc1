#include "space/processes.h"

#include "base/build_id.h"

enum {
    MAX_TASKS = 128 * 1024,
    MAX_MAPPINGS = 512 * 1024,
    MAX_HISTORIES = 4096,
    HISTORY_LENGTH = 256,
};

/* A fork copies nothing. Parent and child share their mappings, and whichever maps something new
 * puts it in a layer of its own on top. */
struct address_space {
    uint32_t references;
    struct mappings mappings;
    struct address_space *below;
};

struct process {
    uint32_t references; /* One for each thread. */
    struct address_space *space;
    struct processes *owner;
};

/* Samples show the thread, and mappings the process; and unless the input has perf's task events,
 * nothing ties the two together. Then a frame goes by what any process has mapped. */
struct history {
    struct mapping *latest; /* A ring. */
    size_t count;
    struct build_id_hex build_id; /* The first that was given. */
    bool has_several;
};

static void release_space(struct processes *processes, struct address_space *space)
{
    while (space && --space->references == 0) {
        struct address_space *below = space->below;
        processes->mapping_count -= space->mappings.count;
        mappings_clear(&space->mappings);
        free(space);
        space = below;
    }
}

/* Merges layers until each is less than half of the one below, so that there are few. */
static void settle(struct processes *processes, struct address_space *space)
{
    for (struct address_space *below;
         (below = space->below) && 2 * space->mappings.count >= below->mappings.count;) {
        struct mappings merged = {};
        mappings_add_all(&merged, &below->mappings);
        mappings_add_all(&merged, &space->mappings);
        processes->mapping_count += merged.count - space->mappings.count;
        mappings_clear(&space->mappings);
        space->mappings = merged;
        if ((space->below = below->below))
            space->below->references++;
        release_space(processes, below);
    }
}

static const struct mapping *find_address(const struct address_space *space, uint64_t address)
{
    const struct mapping *mapping = nullptr;
    for (; space && !mapping; space = space->below)
        mapping = mappings_at(&space->mappings, address);
    return mapping;
}

static struct load *find_name(const struct address_space *space, const struct module_claim *claim)
{
    struct load *load = nullptr;
    for (; space && !load; space = space->below)
        load = mappings_called(&space->mappings, claim);
    return load;
}

static void forget_task(void *record)
{
    struct process *process = *(struct process **)record;
    if (process && --process->references == 0) {
        release_space(process->owner, process->space);
        free(process);
    }
}

static void forget_history(void *record)
{
    const struct history *history = record;
    for (size_t i = 0; i < history->count && i < HISTORY_LENGTH; i++)
        load_release(history->latest[i].load);
    free(history->latest);
}

void processes_init(struct processes *processes)
{
    processes->mapping_count = 0;
    cache_init(&processes->tasks, sizeof(struct process *), MAX_TASKS, forget_task);
    cache_init(&processes->histories, sizeof(struct history), MAX_HISTORIES, forget_history);
}

static struct address_space *empty_space(void)
{
    return MEMORY_NEW(struct address_space, .references = 1);
}

/* Takes a reference to SPACE over. */
static struct process *process_create(struct processes *processes, struct address_space *space)
{
    return MEMORY_NEW(struct process, 0, space, processes);
}

static struct process *join(struct processes *processes, int64_t task, struct process *process)
{
    process->references++;
    struct process **record = cache_get(&processes->tasks, TEXT_OF_OBJECT(task));
    forget_task(record);
    return *record = process;
}

static struct process *process_of(struct processes *processes, int64_t task)
{
    while (processes->mapping_count > MAX_MAPPINGS)
        cache_remove(&processes->tasks, cache_oldest(&processes->tasks));
    struct process *const *record = cache_find(&processes->tasks, TEXT_OF_OBJECT(task));
    return record ? *record : join(processes, task, process_create(processes, empty_space()));
}

static void remember(struct processes *processes, struct mapping mapping)
{
    const struct module_claim *claim = &mapping.load->claim;
    struct history *history = cache_get(&processes->histories, claim->name);
    const size_t count = history->count++;
    if (count >= HISTORY_LENGTH)
        load_release(history->latest[count % HISTORY_LENGTH].load);
    else if ((count & (count - 1)) == 0)
        history->latest = xrealloc(history->latest, (count ? 2 * count : 1) * sizeof mapping);
    history->latest[count % HISTORY_LENGTH] = mapping;
    load_retain(mapping.load);

    struct build_id id;
    if (!build_id_from_hex(&id, claim->build_id))
        return;
    const struct build_id_hex hex = build_id_to_hex(build_id_bytes(&id));
    if (!history->build_id.digits[0])
        history->build_id = hex;
    history->has_several |= strcmp(hex.digits, history->build_id.digits) != 0;
}

void processes_map(struct processes *processes, const struct raw_mapping *raw)
{
    struct process *process = join(processes, raw->thread, process_of(processes, raw->process));
    if (process->space->references > 1) {
        settle(processes, process->space);
        process->space = MEMORY_NEW(struct address_space, 1, .below = process->space);
    }

    /* An anchor's address is moved by as much as all the others. */
    const uint64_t end = raw->start + raw->size;
    const struct mapping mapping = {raw->start, end < raw->start ? UINT64_MAX : end,
                                    raw->anchor.size ? -raw->offset : raw->offset - raw->start,
                                    load_create(&raw->module, raw->anchor)};
    mapping.load->offset = raw->offset;
    mapping.load->size = raw->size;
    struct mappings *mappings = &process->space->mappings;
    processes->mapping_count -= mappings->count;
    mappings_add(mappings, mapping);
    processes->mapping_count += mappings->count;
    if (raw->module.producer == BY_PERF)
        remember(processes, mapping);
    load_release(mapping.load);
}

void processes_fork(struct processes *processes, int64_t process, int64_t thread, int64_t parent)
{
    struct process *own = process_of(processes, parent);
    if (process != parent) {
        own->space->references++;
        own = join(processes, process, process_create(processes, own->space));
    }
    join(processes, thread, own);
}

void processes_exec(struct processes *processes, int64_t process)
{
    struct process *own = process_of(processes, process);
    release_space(processes, own->space);
    own->space = empty_space();
}

const struct mapping *processes_mapping_at(struct processes *processes, int64_t task,
                                           uint64_t address)
{
    return find_address(process_of(processes, task)->space, address);
}

/* The mapping that holds ADDRESS, if all the processes that have one agree; or null. */
static const struct mapping *agreed_mapping(const struct history *history, uint64_t address)
{
    const struct mapping *found = nullptr;
    for (size_t i = 0; history && i < history->count && i < HISTORY_LENGTH; i++) {
        const struct mapping *mapping = &history->latest[i];
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (found && (found->shift != mapping->shift ||
                      !text_equals(found->load->claim.build_id, mapping->load->claim.build_id)))
            return nullptr;
        found = mapping;
    }
    return found;
}

static struct load *assume_load(struct processes *processes, struct mappings *mappings,
                                struct module_claim claim, const struct history *history)
{
    if (history && !history->has_several)
        claim.build_id = text_of(history->build_id.digits);
    struct load *load = load_create(&claim, TEXT(""));
    if (history && claim.build_id.size) {
        const struct load *latest = history->latest[(history->count - 1) % HISTORY_LENGTH].load;
        load->offset = latest->offset;
        load->size = latest->size;
    }
    load->is_assumed = true;
    load->is_ambiguous = history && history->has_several;
    mappings_name(mappings, load);
    processes->mapping_count++;
    load_release(load);
    return load;
}

struct mapping processes_load_for(struct processes *processes, int64_t task,
                                  const struct module_claim *claim, uint64_t address)
{
    struct address_space *space = process_of(processes, task)->space;
    const struct mapping *mapping = find_address(space, address);
    if (mapping && claims_share_name(&mapping->load->claim, claim))
        return *mapping;
    struct load *load = find_name(space, claim);
    if (load && !load->is_assumed)
        return (struct mapping){.load = load};

    const struct history *history =
        processes->histories.weight ? cache_find(&processes->histories, claim->name) : nullptr;
    if ((mapping = agreed_mapping(history, address)))
        return *mapping;
    return (struct mapping){.load =
                                load ?: assume_load(processes, &space->mappings, *claim, history)};
}
