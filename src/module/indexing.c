#include "module/indexing.h"

#include "base/console.h"
#include "index/build.h"
#include "module/signals.h"
#include "module/skeleton.h"

#include <sys/param.h>

enum { PIECE_SIZE = 256 * KIB };

struct gathering {
    struct debug_info *info;
    struct index_contents contents;
    range_vector pieces;   /* Of the code, */
    address_vector *calls; /* and those in each. */
};

static void list_calls(void *context, size_t index, struct worker *worker)
{
    const struct gathering *gathering = context;
    instructions_list_calls(gathering->info->binary, gathering->pieces.items[index],
                            &gathering->calls[index],
                            shared_arena_part(&gathering->info->memory, worker));
}

static void gather_calls(struct gathering *gathering, struct worker *worker)
{
    const struct binary *binary = gathering->info->binary;
    struct arena *home = shared_arena_part(&gathering->info->memory, worker);
    for (size_t i = 0; i < binary->layout.segments.count; i++) {
        const GElf_Phdr *segment = &binary->layout.segments.items[i];
        const uint64_t size =
            segment->p_flags & PF_X ? MIN(segment->p_filesz, image_bytes(&binary->image).size) : 0;
        for (uint64_t done = 0; done < size; done += PIECE_SIZE)
            VECTOR_PUSH(home, &gathering->pieces,
                        (struct range){segment->p_vaddr + done,
                                       segment->p_vaddr + MIN(done + PIECE_SIZE, size), 0});
    }
    gathering->calls = ARENA_ZEROS(home, address_vector, gathering->pieces.count);
    pool_for(worker, gathering->pieces.count, list_calls, gathering);
    for (size_t i = 0; i < gathering->pieces.count; i++)
        for (size_t at = 0; at < gathering->calls[i].count; at++)
            VECTOR_PUSH(home, &gathering->contents.calls, gathering->calls[i].items[at]);
}

/* All that does not come from the DWARF. */
static void gather_binary(struct gathering *gathering, struct worker *worker)
{
    struct debug_info *info = gathering->info;
    struct index_contents *contents = &gathering->contents;
    struct arena *home = shared_arena_part(&info->memory, worker);
    const struct symbols *symbols = debug_info_symbols(info, worker);
    contents->symbols = (struct symbol_list){symbols->all, symbols->count};
    contents->symbol_spans =
        symbols_list_spans(symbols, &contents->symbol_span_count, home, &worker->scratch);
    if (!info->binary->layout.knows_offsets)
        return;
    contents->flags =
        INDEX_HAS_CODE | (instructions_are_known(info->binary) ? INDEX_HAS_CALLS : 0U);
    contents->stubs = debug_info_stubs(info, worker);
    signals_list_edges(info->binary, &contents->signal_edges, home, &worker->scratch);
    gather_calls(gathering, worker);
}

static void gather_half(void *context, size_t half, struct worker *worker)
{
    struct gathering *gathering = context;
    struct source *source = gathering->info->source;
    if (half == 0)
        gathering->contents.survey = source->methods->survey(source, worker);
    else
        gather_binary(gathering, worker);
}

static struct text refuse(const struct debug_info *info, const char *what, const char *problem)
{
    message_error(info->finder->messages, "%s: cannot be indexed: %s%s", info->binary->image.path,
                  what, problem);
    return TEXT("");
}

struct text indexing_make(struct debug_info *info, const struct module_facts *facts,
                          struct worker *worker)
{
    if (debug_info_is_index(info))
        return refuse(info, "", "it is an index");
    if (!info->source)
        return refuse(info, "", "it has no debug information");
    if (info->lacks == LACKS_ALTERNATE)
        return refuse(info, "", "the file that dwz moved part of it to is missing");
    if (facts->build_id.size > MAX_BUILD_ID_SIZE)
        return refuse(info, "", "its build ID is longer than 64 bytes");

    struct gathering gathering = {.info = info};
    struct index_contents *contents = &gathering.contents;
    pool_for(worker, 2, gather_half, &gathering);
    console_progress_end();
    if (info->source->methods->damage(info->source).problem)
        return TEXT("");
    if (contents->survey.missing)
        return refuse(info, contents->survey.missing, " is missing");
    if (info->symbol_table.is_damaged)
        return TEXT("");

    contents->build_id.size = facts->build_id.size;
    if (facts->build_id.size)
        memcpy(contents->build_id.bytes, facts->build_id.data, facts->build_id.size);
    contents->skeleton =
        skeleton_make(info->binary, facts, shared_arena_part(&info->memory, worker));
    image_give_back(&info->binary->image);
    image_give_back(info->file);
    return index_build(contents, &info->memory, worker);
}
