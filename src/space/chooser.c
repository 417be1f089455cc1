#include "space/chooser.h"

#include "find/store.h"
#include "find/sysroot.h"
#include "space/names.h"

#include <limits.h>

enum { MAX_CLAIMS = 16384, MAX_PATHS = 16384 };

struct regular_file {
    uint64_t epoch;
    bool is_there;
};

static void forget_choice(void *record)
{
    path_list_clear(&((struct choice *)record)->elsewhere);
}

void chooser_init(struct chooser *chooser, struct catalog *catalog, enum artifact preferred)
{
    *chooser = (struct chooser){catalog, .preferred = preferred, .epoch = 1};
    cache_init(&chooser->choices, sizeof(struct choice), MAX_CLAIMS, forget_choice);
    cache_init(&chooser->regular_files, sizeof(struct regular_file), MAX_PATHS, nullptr);
    kernel_trees_init(&chooser->kernel_trees);
}

void chooser_end_batch(struct chooser *chooser)
{
    arena_clear(&chooser->arena);
    chooser_look_afresh(chooser);
}

void chooser_name(struct chooser *chooser, struct space *space)
{
    chooser->named = chooser->named ?: space;
    if (space_only_module(space))
        VECTOR_PUSH(&chooser->program_memory, &chooser->programs, space_only_module(space));
}

const struct module_ref *chooser_program(const struct chooser *chooser)
{
    return chooser->named ? space_only_module(chooser->named) : nullptr;
}

bool program_is_called(const struct module_ref *program, struct text name)
{
    return file_is_called(text_basename(text_of(program->name)), name);
}

bool chooser_names_file(const struct chooser *chooser, struct text name)
{
    for (size_t i = 0; i < chooser->programs.count; i++)
        if (program_is_called(chooser->programs.items[i], name))
            return true;
    return false;
}

bool chooser_can_find(struct chooser *chooser, const struct module_claim *claim)
{
    if (chooser_has_file(chooser, claim->name))
        return true;
    struct path_list stored = {};
    const struct text name = claim_file_name(claim);
    store_find_name(chooser->catalog->loader.finder.store, name, file_is_called, &stored);
    const bool is_stored = stored.size > 0;
    path_list_clear(&stored);
    return is_stored || chooser_names_file(chooser, name);
}

bool chooser_has_file(struct chooser *chooser, struct text path)
{
    if (path.size >= PATH_MAX)
        return false;
    struct regular_file *file = cache_get(&chooser->regular_files, path);
    if (file->epoch != chooser->epoch) {
        AUTO_FREE char *real =
            sysroot_resolve(&chooser->catalog->loader.finder, cache_key(file).data);
        *file = (struct regular_file){chooser->epoch, file_is_regular(real)};
    }
    return file->is_there;
}
