#include "space/mappings.h"

#include "base/console.h"
#include "base/memory.h"

#include <search.h>

static struct text copy_to(char **room, struct text text)
{
    const struct text copy = {*room, text.size};
    if (text.size)
        *room = mempcpy(*room, text.data, text.size);
    return copy;
}

struct load *load_create(const struct module_claim *claim, struct text anchor)
{
    struct load *load =
        memory_zeros(sizeof *load + claim->name.size + claim->build_id.size + anchor.size);
    char *room = load->texts;
    load->references = 1;
    load->claim = (struct module_claim){.producer = claim->producer, .kind = claim->kind};
    load->claim.name = copy_to(&room, claim->name);
    load->claim.build_id = copy_to(&room, claim->build_id);
    load->anchor = copy_to(&room, anchor);
    return load;
}

void load_release(struct load *load)
{
    if (--load->references == 0) {
        free(load->refuted);
        free(load);
    }
}

static bool is_same(const struct file_stamp *a, const struct file_stamp *b)
{
    return stamps_share_inode(a, b) && a->size == b->size && a->modified == b->modified;
}

bool load_has_refuted(const struct load *load, const struct file_stamp *file)
{
    for (size_t i = 0; i < load->refuted_count && i < MAX_REFUTED; i++)
        if (is_same(&load->refuted[i], file))
            return true;
    return false;
}

void load_refute(struct load *load, const struct file_stamp *file)
{
    if (!load->refuted)
        load->refuted = memory_allocate(MAX_REFUTED * sizeof *load->refuted);
    load->refuted[load->refuted_count++ % MAX_REFUTED] = *file;
}

bool load_trusts(const struct load *load, const struct file_stamp *file)
{
    return is_same(&load->evidence.candidate, file);
}

/* Mappings that overlap compare equal. No two in a tree do. */
static int compare_ranges(const void *left, const void *right)
{
    const struct mapping *a = left, *b = right;
    return a->end <= b->start ? -1 : a->start >= b->end;
}

static int compare_claims(const struct module_claim *a, const struct module_claim *b)
{
    if (a->kind != b->kind || a->name.size != b->name.size)
        return (a->kind != b->kind ? a->kind < b->kind : a->name.size < b->name.size) ? -1 : 1;
    return a->name.size ? memcmp(a->name.data, b->name.data, a->name.size) : 0;
}

static int compare_claims_indirect(const void *a, const void *b)
{
    return compare_claims(a, b);
}

bool claims_share_name(const struct module_claim *a, const struct module_claim *b)
{
    return compare_claims(a, b) == 0;
}

static struct load *load_of(const void *claim)
{
    return (struct load *)((char *)claim - offsetof(struct load, claim));
}

/* Returns the node for KEY, which holds an earlier one if that is equal. */
static void **insert(void *key, void **tree, comparison_fn_t compare)
{
    void **node = tsearch(key, tree, compare);
    if (!node)
        fatal("out of memory");
    return node;
}

static void insert_range(struct mappings *mappings, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    insert(MEMORY_NEW(struct mapping, mapping.start, mapping.end, mapping.shift,
                      load_retain(mapping.load)),
           &mappings->by_address, compare_ranges);
    mappings->count++;
}

static void release_range(void *mapping)
{
    load_release(((struct mapping *)mapping)->load);
    free(mapping);
}

static void release_name(void *claim)
{
    load_release(load_of(claim));
}

void mappings_name(struct mappings *mappings, struct load *load)
{
    void **node = insert(&load_retain(load)->claim, &mappings->by_name, compare_claims_indirect);
    if (*node == &load->claim)
        mappings->count++;
    else
        release_name(*node);
    *node = &load->claim;
}

static void replace_range(struct mappings *mappings, struct mapping mapping)
{
    for (void **node; (node = tfind(&mapping, &mappings->by_address, compare_ranges));) {
        struct mapping *old = *node;
        tdelete(old, &mappings->by_address, compare_ranges);
        mappings->count--;
        insert_range(mappings, (struct mapping){old->start, mapping.start, old->shift, old->load});
        insert_range(mappings, (struct mapping){mapping.end, old->end, old->shift, old->load});
        release_range(old);
    }
    insert_range(mappings, mapping);
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
    if (mapping.start < mapping.end)
        replace_range(mappings, mapping);
    mappings_name(mappings, mapping.load);
}

const struct mapping *mappings_at(const struct mappings *mappings, uint64_t address)
{
    const struct mapping key = {.start = address, .end = address + 1};
    void *const *node = key.end ? tfind(&key, &mappings->by_address, compare_ranges) : nullptr;
    return node ? *node : nullptr;
}

struct load *mappings_called(const struct mappings *mappings, const struct module_claim *claim)
{
    void *const *node = tfind(claim, &mappings->by_name, compare_claims_indirect);
    return node ? load_of(*node) : nullptr;
}

static void copy_range(const void *node, VISIT visit, void *copy)
{
    if (visit == postorder || visit == leaf)
        replace_range(copy, **(struct mapping *const *)node);
}

static void copy_name(const void *node, VISIT visit, void *copy)
{
    if (visit == postorder || visit == leaf)
        mappings_name(copy, load_of(*(void *const *)node));
}

void mappings_add_all(struct mappings *mappings, const struct mappings *newer)
{
    twalk_r(newer->by_address, copy_range, mappings);
    twalk_r(newer->by_name, copy_name, mappings);
}

void mappings_clear(struct mappings *mappings)
{
    tdestroy(mappings->by_address, release_range);
    tdestroy(mappings->by_name, release_name);
    *mappings = (struct mappings){};
}
