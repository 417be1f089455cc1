#include "resolve/resolve.h"

#include "module/catalog.h"
#include "resolve/answers.h"
#include "resolve/distinct.h"
#include "resolve/recursion.h"

enum {
    /* Below this many addresses, looking up symbols is quicker than waking a thread. */
    FEW_ADDRESSES = 1024,
    SYMBOLS_AT_ONCE = 4 * 1024,
};

/* A batch that is being resolved. */
struct resolution {
    struct batch *batch;
    const struct group *group; /* For the two halves of one. */
    const struct symbols *symbols;
};

static bool asks_extras(const struct group *group)
{
    return group->asks_locals || group->asks_data;
}

/* An index has neither variables nor sources. */
static bool needs_dwarf(const struct batch *batch, const struct group *group)
{
    return group->asks_locals || batch->needs.sources;
}

static bool has_indexed_symbols(const struct batch *batch, const struct group *group)
{
    return batch->needs.symbols && module_has_indexed_symbols(group->module);
}

static void find_locations(const struct resolution *resolution, struct worker *worker)
{
    const struct batch *batch = resolution->batch;
    const struct group *group = resolution->group;
    const struct source_query query = {
        resolution->batch->addresses + group->first,
        group->count,
        batch->locations + group->first,
        batch->needs.detail,
        batch->needs.wording,
        has_indexed_symbols(batch, group) ? batch->symbols + group->first : nullptr};
    (batch->is_last && !asks_extras(group) ? module_consume : module_locate)(group->module, &query,
                                                                             worker);
}

static void find_some_symbols(void *context, size_t first, size_t end, struct worker *worker)
{
    const struct resolution *resolution = context;
    const size_t slot = resolution->group->first + first;
    symbols_find_all(resolution->symbols, resolution->batch->addresses + slot, end - first,
                     resolution->batch->symbols + slot, &worker->scratch);
}

static void find_symbols(struct resolution *resolution, struct worker *worker)
{
    const struct group *group = resolution->group;
    if (resolution->batch->needs.symbols) {
        resolution->symbols = module_symbols(group->module, worker);
        pool_for_parts(worker, group->count, SYMBOLS_AT_ONCE, find_some_symbols, resolution);
    } else {
        pool_clear(worker, resolution->batch->symbols + group->first,
                   group->count * sizeof(struct symbol *));
    }
}

static void resolve_half(void *context, size_t half, struct worker *worker)
{
    if (half == 0)
        find_locations(context, worker);
    else
        find_symbols(context, worker);
}

static void resolve_group(void *context, size_t index, struct worker *worker)
{
    struct resolution own = *(const struct resolution *)context;
    const struct group *group = own.group = &own.batch->groups.items[index];
    if (group->is_lost)
        return;
    if (has_indexed_symbols(own.batch, group)) {
        find_locations(&own, worker);
    } else if (own.batch->needs.symbols &&
               (group->count > FEW_ADDRESSES || !module_has_read_symbols(group->module))) {
        pool_for(worker, 2, resolve_half, &own);
    } else {
        find_locations(&own, worker);
        find_symbols(&own, worker);
    }
    if (own.batch->needs.stubs)
        module_name_stubs(group->module, own.batch->addresses + group->first, group->count,
                          own.batch->symbols + group->first, worker);
}

static void lose(struct batch *batch, struct group *group)
{
    message_error(batch->catalog->loader.finder.messages, "%s: changed while it was in use",
                  module_changed_file(group->module));
    group->is_lost = true;
    for (size_t slot = group->first; slot < group->first + group->count; slot++) {
        batch->locations[slot] = (struct location){.damaged = true};
        batch->symbols[slot] = nullptr;
        if (batch->extras)
            batch->extras[slot] = (struct extra){};
    }
}

/* A label such as __bss_start must not hide the variable that is there. */
static void find_variable(struct extra *extra, struct module *module, const struct answer *answer,
                          struct worker *worker)
{
    struct symbol *sized = answer->symbol;
    if (sized && sized->size == 0)
        sized =
            symbols_find_sized(module_symbols(module, worker), answer->address, &worker->scratch);
    extra->variable = sized;
    extra->declaration =
        module_declaration(module, sized ? sized->address : answer->address, worker);
}

/* For the requests to one MODULE, or to all if that is null. */
static void find_extras(struct batch *batch, const struct module *module)
{
    for (size_t i = 0; i < batch->requests.count; i++) {
        const struct request *request = &batch->requests.items[i];
        struct module *own = ref_module(request->ref);
        const struct answer answer = request_answer(batch, request);
        if (!request->slot || answer.location->damaged || (module && own != module))
            continue;
        struct extra *extra = &batch->extras[request->slot];
        const struct frame *frame = level_last(&answer).frame;
        if (request->question == ASK_LOCALS)
            extra->locals = frame ? module_locals(own, frame, batch->worker) : (struct locals){};
        else if (request->question == ASK_DATA)
            find_variable(extra, own, &answer, batch->worker);
    }
}

static void resolve_again(struct batch *batch, size_t index)
{
    const struct group *group = &batch->groups.items[index];
    resolve_group(&(struct resolution){.batch = batch}, index, batch->worker);
    if (asks_extras(group)) {
        memset(batch->extras + group->first, 0, group->count * sizeof *batch->extras);
        find_extras(batch, group->module);
    }
}

/* Where an index proves damaged, the DWARF answers. */
static void review(struct batch *batch, size_t index)
{
    while (module_report_damage(batch->groups.items[index].module))
        resolve_again(batch, index);
}

void batch_resolve(struct batch *batch)
{
    struct resolution resolution = {.batch = batch};
    batch_find_distinct(batch);
    batch->locations = ARENA_ARRAY(&batch->arena, struct location, batch->slot_count);
    batch->symbols = ARENA_ARRAY(&batch->arena, struct symbol *, batch->slot_count);
    batch->locations[0] = (struct location){};
    batch->symbols[0] = nullptr;

    struct group *const groups = batch->groups.items;
    bool has_extras = false;
    for (size_t i = 0; i < batch->groups.count; i++) {
        has_extras |= asks_extras(&groups[i]);
        if (!module_prepare(groups[i].module))
            lose(batch, &groups[i]);
        else if (needs_dwarf(batch, &groups[i]))
            module_leave_index(groups[i].module);
    }
    pool_for(batch->worker, batch->groups.count, resolve_group, &resolution);
    if (has_extras) {
        batch->extras = ARENA_ZEROS(&batch->arena, struct extra, batch->slot_count);
        find_extras(batch, nullptr);
    }
    for (size_t i = 0; i < batch->groups.count; i++)
        if (!groups[i].is_lost)
            review(batch, i);
    if (batch->stacks.has_inlined_lines)
        batch_mark_inlined_recursion(batch);
}

static bool has_changed(const struct group *group)
{
    return !group->is_lost && module_changed_file(group->module);
}

bool batch_is_intact(const struct batch *batch)
{
    for (size_t i = 0; i < batch->groups.count; i++)
        if (has_changed(&batch->groups.items[i]))
            return false;
    return true;
}

const char *batch_slow_module(const struct batch *batch)
{
    for (size_t i = 0; i < batch->groups.count; i++) {
        const struct group *group = &batch->groups.items[i];
        if (!group->is_lost && module_needs_index(group->module))
            return module_facts(group->module)->path;
    }
    return nullptr;
}

size_t batch_watched_count(const struct batch *batch)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->groups.count; i++)
        count += module_watched_count(batch->groups.items[i].module);
    return count;
}

/* A debug file may have changed long before this batch, so it is worth one more try. */
static bool redo(struct batch *batch, size_t index)
{
    struct group *group = &batch->groups.items[index];
    if (group->is_redone || !module_prepare_again(group->module))
        return false;
    group->is_redone = true;
    if (needs_dwarf(batch, group))
        module_leave_index(group->module);
    resolve_again(batch, index);
    review(batch, index);
    return true;
}

void batch_mend(struct batch *batch)
{
    batch_end_head_start(batch);
    for (size_t i = 0; i < batch->groups.count; i++)
        if (has_changed(&batch->groups.items[i]) && !redo(batch, i))
            lose(batch, &batch->groups.items[i]);
}
