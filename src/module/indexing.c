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
    if (image_has_symbol_table(&info->binary->image) || image_has_symbol_table(info->file))
        contents->flags = INDEX_HAS_SYMBOL_TABLE;
    if (!info->binary->layout.knows_offsets)
        return;
    contents->flags |=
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

const char *indexing_make(struct debug_info *info, const struct module_facts *facts,
                          struct text *index, struct worker *worker)
{
    if (debug_info_is_index(info))
        return "it is an index";
    if (!info->source)
        return "it has no debug information";
    if (info->lacks == LACKS_ALTERNATE)
        return "the file that dwz moved part of it to is missing";
    /* Its index would be found by a build ID that the file has in common with the original. */
    if (info->bias && facts->type != ET_REL)
        return "its code has been moved since its debug file was split off";
    if (facts->build_id.size > MAX_BUILD_ID_SIZE)
        return "its build ID is longer than 64 bytes";

    struct gathering gathering = {.info = info};
    struct index_contents *contents = &gathering.contents;
    struct arena *home = shared_arena_part(&info->memory, worker);
    pool_for(worker, 2, gather_half, &gathering);
    console_progress_end();
    if (info->source->methods->damage(info->source).problem || info->symbol_table.is_damaged)
        return "it cannot be read whole";
    if (contents->survey.missing) {
        AUTO_FREE char *problem = string_format("%s is missing", contents->survey.missing);
        return arena_string(home, problem);
    }

    contents->build_id.size = facts->build_id.size;
    if (facts->build_id.size)
        memcpy(contents->build_id.bytes, facts->build_id.data, facts->build_id.size);
    contents->skeleton = skeleton_make(info->binary, facts, home);
    image_give_back(&info->binary->image);
    image_give_back(info->file);
    *index = index_build(contents, &info->memory, worker);
    return nullptr;
}
