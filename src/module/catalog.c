#include "module/catalog.h"

#include "base/build_id.h"
#include "base/clock.h"
#include "module/module_set.h"

#include <math.h>
#include <unistd.h>

enum { MAX_FILES = 16384, MAX_LAST_PATHS = 65536 };
static constexpr double MAX_IDLE_SECONDS = 600;

/* A file that has been opened, or has failed to. */
struct catalog_entry {
    struct text build_id; /* Its key in `by_build_id`; empty if it is not there. */
    struct file_stamp stamp;
    bool is_racy, is_pinned;
    struct module *module;
    const char *problem; /* If there is none. */
    struct retry retry;

    uint64_t batch_number; /* The last that used it, */
    double used_at;        /* and when that ended. */
    struct footprint footprint;
};

static void forget_path(void *record)
{
    free(*(char **)record);
}

void catalog_init(struct catalog *catalog, const struct finder *finder, struct worker *worker)
{
    *catalog = (struct catalog){.loader = {*finder, worker, .batch_number = 1}};
    cache_init(&catalog->by_inode, sizeof(struct catalog_entry), SIZE_MAX, nullptr);
    cache_init(&catalog->last_paths, sizeof(char *), MAX_LAST_PATHS, forget_path);
}

static struct catalog_entry *entry_for(struct catalog *catalog, const struct file_stamp *stamp)
{
    const uint64_t key[] = {stamp->device, stamp->inode};
    struct catalog_entry *entry = cache_get(&catalog->by_inode, TEXT_OF_OBJECT(key));
    if (entry->batch_number != catalog->loader.batch_number)
        VECTOR_PUSH(&catalog->arena, &catalog->used, entry);
    entry->batch_number = catalog->loader.batch_number;
    return entry;
}

static void set_footprint(struct catalog *catalog, struct catalog_entry *entry,
                          struct footprint footprint)
{
    catalog->total.memory += footprint.memory - entry->footprint.memory;
    catalog->total.files += footprint.files - entry->footprint.files;
    entry->footprint = footprint;
}

/* Takes the module out of ENTRY, to be closed when the batch ends. */
static void empty(struct catalog *catalog, struct catalog_entry *entry)
{
    if (entry->build_id.size)
        table_remove(&catalog->by_build_id, text_hash(entry->build_id), entry);
    if (entry->module && !entry->is_pinned)
        VECTOR_PUSH(&catalog->arena, &catalog->outdated, entry->module);
    set_footprint(catalog, entry, (struct footprint){});
    *entry = (struct catalog_entry){.batch_number = entry->batch_number};
}

static struct module *enter(struct catalog *catalog, const struct file_stamp *stamp, bool is_racy,
                            struct opened opened, double started)
{
    struct module *module = opened.module;
    if (opened.archive)
        module_set_close(opened.archive);
    /* The path may have led to another file by the time that it was opened. */
    stamp = module ? &module_facts(module)->stamp : stamp;
    struct catalog_entry *entry = entry_for(catalog, stamp);
    empty(catalog, entry);
    entry->stamp = *stamp;
    entry->is_racy = is_racy;
    entry->module = module;
    entry->problem = opened.archive ? "holds several modules; name it with -e" : opened.problem;
    entry->retry = retry_after(started);
    catalog->loader.in_batch.is_crowded |= ++catalog->loader.in_batch.modules >= MAX_MODULES;

    const struct text id = module ? module_facts(module)->build_id : TEXT("");
    if (id.size && !table_find_text(&catalog->by_build_id, text_hash(id), id)) {
        entry->build_id = id;
        table_add(&catalog->by_build_id, text_hash(id), entry, &catalog->arena);
    }
    return module;
}

/* Whether what ENTRY says still holds of the file with this STAMP. */
static bool is_current(const struct catalog_entry *entry, const struct file_stamp *stamp)
{
    return !entry->is_racy && text_equals(TEXT_OF_OBJECT(entry->stamp), TEXT_OF_OBJECT(*stamp)) &&
           (entry->module ? !module_is_spoilt(entry->module) : !retry_is_due(entry->retry));
}

struct module *catalog_open(struct catalog *catalog, const char *path, const char **problem)
{
    struct file_stamp stamp;
    *problem = nullptr;
    if (file_stamp_at(path, &stamp) == FILE_ABSENT)
        return nullptr;
    const struct catalog_entry *entry = entry_for(catalog, &stamp);
    struct module *module = entry->module;
    if (!is_current(entry, &stamp)) {
        const double started = clock_seconds();
        const bool is_racy = stamp_is_racy(&stamp);
        module = enter(catalog, &stamp, is_racy, open_path(&catalog->loader, path), started);
    }
    *problem = entry->problem;
    return module;
}

static void remember_path(struct catalog *catalog, const struct catalog_entry *entry)
{
    char **path = cache_get(&catalog->last_paths, entry->build_id);
    free(*path);
    *path = xstrdup(module_facts(entry->module)->path);
}

static struct module *reopen(struct catalog *catalog, struct text id)
{
    char *const *path = cache_find(&catalog->last_paths, id);
    struct module *module = path ? catalog_open(catalog, *path, &(const char *){}) : nullptr;
    return module && text_equals(module_facts(module)->build_id, id) ? module : nullptr;
}

struct module *catalog_find_build_id(struct catalog *catalog, struct text id)
{
    struct catalog_entry *entry = table_find_text(&catalog->by_build_id, text_hash(id), id);
    if (!entry)
        return reopen(catalog, id);
    entry_for(catalog, &entry->stamp);
    if (module_changed_file(entry->module) && module_is_spoilt(entry->module))
        empty(catalog, entry);
    return entry->module;
}

struct module *catalog_search_build_id(struct catalog *catalog, struct text id,
                                       enum artifact preferred)
{
    const double started = clock_seconds();
    struct found found = {};
    if (!search_by_id(&catalog->loader.finder, id, preferred, &found))
        return nullptr;
    const struct file_stamp stamp = watch_stamp(found.image.watch);
    const struct catalog_entry *known = entry_for(catalog, &stamp);
    if (known->module && is_current(known, &stamp)) {
        found_close(&found);
        return known->module;
    }
    const struct opened opened = open_found(&catalog->loader, &found);
    if (opened.problem)
        message_warning(catalog->loader.finder.messages, "%s: %s", build_id_to_hex(id).digits,
                        opened.problem);
    return enter(catalog, &stamp, stamp_is_racy(&stamp), opened, started);
}

void catalog_pin(struct catalog *catalog, struct module *module)
{
    const struct file_stamp *stamp = &module_facts(module)->stamp;
    struct catalog_entry *entry = entry_for(catalog, stamp);
    if (entry->module != module)
        enter(catalog, stamp, stamp_is_racy(stamp), (struct opened){.module = module}, 0);
    entry->is_pinned = true;
    module_hold_files(module);
}

static struct catalog_entry *unpinned_from(struct catalog_entry *entry)
{
    while (entry && entry->is_pinned)
        entry = cache_newer(entry);
    return entry;
}

double catalog_deadline(const struct catalog *catalog)
{
    const struct catalog_entry *oldest = unpinned_from(cache_oldest(&catalog->by_inode));
    return oldest ? oldest->used_at + MAX_IDLE_SECONDS : INFINITY;
}

/* The one that is left out of the limits, if any is passed. */
static const struct catalog_entry *find_giant(const struct catalog *catalog)
{
    if (catalog->total.memory <= MAX_MODULE_MEMORY && catalog->total.files <= MAX_FILES)
        return nullptr;
    const bool by_memory = catalog->total.memory > MAX_MODULE_MEMORY;
    const struct catalog_entry *giant = cache_oldest(&catalog->by_inode);
    for (const struct catalog_entry *entry = giant; entry; entry = cache_newer(entry))
        if (by_memory ? entry->footprint.memory > giant->footprint.memory
                      : entry->footprint.files > giant->footprint.files)
            giant = entry;
    return giant;
}

/* Returns whether any had been idle for too long. */
static bool drop_oldest(struct catalog *catalog, double now)
{
    const struct catalog_entry *giant = find_giant(catalog);
    struct footprint exempt = giant ? giant->footprint : (struct footprint){};
    bool was_any_idle = false;
    for (struct catalog_entry *entry = unpinned_from(cache_oldest(&catalog->by_inode)), *next;
         entry; entry = next) {
        next = unpinned_from(cache_newer(entry));
        const bool is_idle = now >= entry->used_at + MAX_IDLE_SECONDS;
        if (!is_idle && catalog->by_inode.table.count <= MAX_MODULES &&
            catalog->total.memory - exempt.memory <= MAX_MODULE_MEMORY &&
            catalog->total.files - exempt.files <= MAX_FILES)
            break;
        if (entry == giant && !is_idle)
            continue;
        exempt = entry == giant ? (struct footprint){} : exempt;
        was_any_idle |= is_idle;
        if (entry->build_id.size)
            remember_path(catalog, entry);
        empty(catalog, entry);
        cache_remove(&catalog->by_inode, entry);
    }
    return was_any_idle;
}

void catalog_end_batch(struct catalog *catalog)
{
    const double now = clock_seconds();
    for (size_t i = 0; i < catalog->used.count; i++) {
        struct catalog_entry *entry = catalog->used.items[i];
        entry->used_at = now;
        if (entry->module && !entry->is_pinned)
            set_footprint(catalog, entry, module_footprint(entry->module));
    }
    const bool was_any_idle = drop_oldest(catalog, now);
    for (size_t i = 0; i < catalog->outdated.count; i++)
        module_close(catalog->outdated.items[i]);
    if (was_any_idle)
        memory_trim();

    catalog->used.count = catalog->outdated.count = 0;
    catalog->loader.in_batch = (struct intake){};
    catalog->loader.batch_number++;
}
