#include "cli/make_index.h"

#include "base/build_id.h"
#include "base/console.h"
#include "base/replace.h"
#include "find/advice.h"
#include "find/index_cache.h"
#include "index/file.h"
#include "module/module_set.h"
#include "module/open.h"

#include <signal.h>
#include <unistd.h>

struct indexer {
    const struct options *options;
    struct arena *arena;
    struct messages messages;
    struct loader loader;
    bool writes_to_folder;
    struct table done; /* By build ID, or else by destination. */
};

/* For the caller to free; null if there is no telling. */
static char *destination_of(struct indexer *indexer, const char *name, struct text id)
{
    const char *output = indexer->options->output;
    if (!output) {
        char *path = id.size ? index_cache_path(id) : nullptr;
        if (!path)
            message_error(&indexer->messages, "%s: %s; say where the index goes with --output",
                          name,
                          id.size ? "there is no cache without HOME or XDG_CACHE_HOME"
                                  : "has no build ID to find an index by");
        return path;
    }
    AUTO_FREE char *file = index_file_name(name, id);
    return indexer->writes_to_folder
               ? string_format("%s%s%s", output,
                               text_ends_with(text_of(output), TEXT("/")) ? "" : "/", file)
               : xstrdup(output);
}

/* Whether what is at PATH is a sound index of the same build, made from fuller files than
 * the NEW. */
static bool is_fuller(const char *path, struct text id, struct text new)
{
    struct image image;
    if (index_open(&image, path))
        return false;
    const struct container *old = image_index(&image);
    const uint32_t flags = container_peek_flags(new);
    const bool is = id.size && text_equals(id, image.build_id) && old->is_of_this_release &&
                    old->flags != flags && (old->flags & flags) == flags && container_is_sound(old);
    image_close(&image);
    return is;
}

/* A slip in the arguments must not cost the user a binary. The cache is ours. */
static bool may_replace(struct indexer *indexer, const char *path)
{
    struct file_stamp stamp;
    const enum file_kind kind = file_stamp_at(path, &stamp);
    const bool may = !indexer->options->output || kind == FILE_ABSENT ||
                     (kind == FILE_REGULAR && stamp.size == 0) ||
                     index_is_at(path, &(struct build_id){});
    if (!may)
        message_error(&indexer->messages, "%s: is not an index, so it is not replaced", path);
    return may;
}

/* Returns whether there is an index at PATH now. */
static bool write_index(struct indexer *indexer, struct module *module, const char *name,
                        const char *path)
{
    struct text index = {};
    const char *problem = module_make_index(module, &index);
    if (!problem && is_fuller(path, module_facts(module)->build_id, index)) {
        message_warning(&indexer->messages, "%s: keeping %s, which has the code or the symbols too",
                        name, path);
        return true;
    }
    const int error = problem ? 0 : replace_file(path, index);
    if (problem)
        message_error(&indexer->messages, "%s: cannot be indexed: %s", name, problem);
    else if (error)
        message_error(&indexer->messages, "%s: %s", path, strerror(error));
    else if (isatty(STDERR_FILENO))
        console_say("%s: indexed as %s", name, path);
    return !problem && !error;
}

static void index_module(struct indexer *indexer, struct module *module, const char *name)
{
    const struct text id = module_facts(module)->build_id;
    AUTO_FREE char *path = destination_of(indexer, name, id);
    if (!path)
        return;
    const struct text key = arena_text(indexer->arena, id.size ? id : text_of(path));
    if (table_find_text(&indexer->done, text_hash(key), key)) {
        if (id.size == 0)
            message_error(&indexer->messages, "%s: has no build ID, and %s is another file's", name,
                          path);
    } else if (may_replace(indexer, path) && write_index(indexer, module, name, path)) {
        table_add(&indexer->done, text_hash(key), arena_copy(indexer->arena, &key, sizeof key),
                  indexer->arena);
    }
}

static struct opened open_by_build_id(struct indexer *indexer, struct text id)
{
    struct found found = {};
    return search_by_id(&indexer->loader.finder, id, ARTIFACT_BINARY, &found)
               ? open_found(&indexer->loader, &found)
               : (struct opened){};
}

/* An index of a debug file is the better for its binary's code. */
static struct module *with_code(struct indexer *indexer, struct module *module)
{
    const struct module_facts *facts = module_facts(module);
    if (module_layout(module)->knows_offsets || facts->type == ET_REL || facts->build_id.size == 0)
        return module;
    struct module *binary = open_by_build_id(indexer, facts->build_id).module;
    const bool is_better = binary && module_layout(binary)->knows_offsets;
    if (binary)
        module_close(is_better ? module : binary);
    return is_better ? binary : module;
}

static void index_opened(struct indexer *indexer, struct opened opened, const char *name)
{
    if (opened.archive)
        module_set_close(opened.archive);
    if (!opened.module) {
        message_error(&indexer->messages, "%s: %s", name,
                      opened.archive ? "holds several modules, and an index is of one"
                                     : opened.problem);
        return;
    }
    struct module *module = with_code(indexer, opened.module);
    index_module(indexer, module, name);
    module_close(module);
    memory_trim();
}

static void index_build_id(struct indexer *indexer, const char *hex)
{
    struct build_id id;
    if (!build_id_from_hex(&id, text_of(hex)))
        fatal_usage("'%s' is not a build ID", hex);
    const struct opened opened = open_by_build_id(indexer, build_id_bytes(&id));
    if (!opened.module && !opened.problem)
        fatal("no file has the build ID %s; %s", hex,
              advise(&indexer->loader.finder, SUPPLY_SYMBOLS | SUPPLY_SERVER).text);
    AUTO_FREE char *name = xstrdup(opened.module ? module_facts(opened.module)->path : hex);
    index_opened(indexer, opened, name);
}

void make_index_run(const struct options *options, struct arena *arena)
{
    const string_vector *files = &options->addresses;
    const char *output = options->output;
    struct indexer indexer = {
        options, arena,
        .writes_to_folder =
            output && (text_ends_with(text_of(output), TEXT("/")) ||
                       file_stamp_at(output, &(struct file_stamp){}) == FILE_DIRECTORY)};
    if (output && !indexer.writes_to_folder && files->count > 1)
        fatal_usage("several indexes need a folder: --output=%s/", output);

    signal(SIGXFSZ, SIG_IGN); /* So that a half-written file is removed. */
    messages_init(&indexer.messages, true);
    struct worker *worker = pool_create(options->jobs);
    indexer.loader = (struct loader){options_finder(options, &indexer.messages, worker), worker,
                                     .batch_number = 1};

    if (files->count == 0)
        index_build_id(&indexer, options->space.argument);
    for (size_t i = 0; i < files->count; i++)
        index_opened(&indexer, open_path(&indexer.loader, files->items[i]), files->items[i]);
    exit(indexer.messages.has_failed ? EXIT_FAILURE : EXIT_SUCCESS);
}
