#include "module/debug_info.h"

#include "dwarf/engine.h"
#include "elf/relocations.h"
#include "elf/sections_find.h"
#include "elf/unpack.h"
#include "find/search.h"
#include "index/index.h"
#include "module/split_files.h"

#include <sys/param.h>
#include <unistd.h>

static uint64_t first_segment_end(const struct image *image)
{
    GElf_Phdr segment;
    return image_next_segment(image, &(size_t){}, &segment) ? segment.p_vaddr + segment.p_memsz : 0;
}

/* A binary may have been moved since its debug file was split off, as prelink does. The code
 * shows that best: patchelf puts in a new first segment and leaves the code alone. */
static uint64_t bias_between(const struct image *binary, const struct image *debug)
{
    struct image_section ours, theirs;
    if (image_find_section(binary, ".text", &ours) && image_find_section(debug, ".text", &theirs))
        return theirs.header.sh_addr - ours.header.sh_addr;
    const uint64_t debug_end = first_segment_end(debug);
    return debug_end ? debug_end - first_segment_end(binary) : 0;
}

/* Puts a copy that can be written to in the place of the separate file, which is behind DESCRIPTOR.
 * Returns null, or what went wrong. */
static const char *make_writable(struct image *separate, int descriptor)
{
    struct image copy;
    const int unpacked = unpack_sections(separate);
    const char *problem =
        image_map_copy(&copy, unpacked < 0 ? descriptor : unpacked,
                       &(struct origin){separate->path, watch_stamp(separate->watch)});
    if (unpacked >= 0)
        close(unpacked);
    if (!problem) {
        image_close(separate);
        *separate = copy;
    }
    return problem;
}

/* libdwfl has done what it can for the binary's own DWARF. FOUND has an image if that is in a
 * separate file. */
static void relocate(struct debug_info *info, const struct found *found)
{
    const struct image *own = &info->binary->image;
    struct set_member *member = info->binary->relocator;
    const char *problem = nullptr;
    uint32_t unsupported = 0;
    if (!found->image.elf) {
        if (!member->is_relocated)
            member->unsupported_relocation = relocations_apply(own, own);
        member->is_relocated = true;
        unsupported = member->unsupported_relocation;
    } else if (!(problem = make_writable(&info->separate, found->descriptor))) {
        unsupported = relocations_apply(&info->separate, own);
    }
    if (problem)
        message_error(info->finder->messages, "%s: %s", info->file->path, problem);
    if (unsupported)
        message_error(info->finder->messages,
                      "%s: relocation type %u of machine %u is not supported; link it first",
                      info->file->path, unsupported, own->header.e_machine);
    info->is_damaged = problem || unsupported;
    info->bias = info->binary->bias;
}

/* Sets the file and the bias. Returns whether there is DWARF to read. */
static bool attach_debug_file(struct debug_info *info)
{
    const struct image *own = info->file = &info->binary->image;
    struct found found = {};
    if (!sections_exist(own) && search_debug_file(info->finder, own, &found)) {
        info->separate = found.image;
        info->file = &info->separate;
        info->bias = info->binary->relocator ? 0 : bias_between(own, info->file);
    }
    const bool has_dwarf = sections_exist(info->file);
    if (has_dwarf && info->binary->relocator)
        relocate(info, &found);
    if (found.image.elf)
        close(found.descriptor);
    if (!has_dwarf) {
        info->lacks = found.image.elf ? LACKS_NOTHING : LACKS_DEBUG_FILE;
        info->is_damaged = found.met_damage && !found.image.elf;
    }
    return has_dwarf && !info->is_damaged;
}

static enum code_fit fit_to_symbols(void *context, struct range range,
                                    const struct function_names *function, struct worker *worker)
{
    struct debug_info *info = context;
    range.start -= info->bias;
    range.end -= info->bias;
    return symbols_fit(debug_info_symbols(info, worker), range, function, &worker->scratch);
}

static struct code find_code(struct debug_info *info)
{
    const struct layout *layout = &info->binary->layout;
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < layout->section_count; i++) {
        const struct placed_section *section = &layout->sections[i];
        if (section->is_code && section->end > section->start) {
            low = MIN(low, section->start);
            high = MAX(high, section->end);
        }
    }
    return (struct code){low + info->bias, high + info->bias, fit_to_symbols, info};
}

static struct source *create_engine(struct debug_info *info, struct worker *worker)
{
    struct layout *layout = &info->binary->layout;
    if (layout->section_count == 0)
        layout_read_sections(layout, info->file, -info->bias, &worker->scratch);

    struct arena *arena = shared_arena_part(&info->memory, worker);
    info->split_files = split_files_create(info->finder, info->binary->image.path, info->file->path,
                                           &info->memory, worker);
    struct engine_input input = {sections_of(info->file, false, arena),
                                 .split_finder = split_files_finder(info->split_files),
                                 .code = find_code(info), .bias = info->bias};
    struct found found = {};
    if (search_alternate(info->finder, info->file, &found)) {
        close(found.descriptor);
        info->alternate = found.image;
        input.alternate = sections_of(&info->alternate, false, arena);
    }
    info->lacks = found.is_missing ? LACKS_ALTERNATE : LACKS_NOTHING;
    return engine_create(&input, &info->memory, worker);
}

/* An index has addresses built in. A binary may have been moved since, and the sections of a
 * kernel module are wherever they were loaded. Its symbols take the place of the binary's, too. */
static bool index_fits(struct binary *binary, const struct image *index, struct arena *scratch)
{
    if (image_has_symbol_table(&binary->image) &&
        !(image_index(index)->flags & INDEX_HAS_SYMBOL_TABLE))
        return false;
    if (binary->layout.section_count == 0)
        layout_read_sections(&binary->layout, index, 0, scratch);
    struct arena arena = {};
    struct layout indexed = {.arena = &arena};
    layout_read_sections(&indexed, index, 0, scratch);
    const bool fits = layout_has_code_of(&binary->layout, &indexed);
    arena_destroy(&arena);
    return fits;
}

/* Returns whether there is an index that fits, and has then set the file. */
static bool attach_index(struct debug_info *info, bool of_any_release, bool *met_damage,
                         struct worker *worker)
{
    struct found found = {};
    const bool is_found = search_index(info->finder, &info->binary->image, of_any_release, &found);
    *met_damage |= found.met_damage;
    if (!is_found)
        return false;
    close(found.descriptor);
    if (!index_fits(info->binary, &found.image, &worker->scratch)) {
        image_close(&found.image);
        return false;
    }
    image_close(&info->separate);
    info->separate = found.image;
    info->file = &info->separate;
    info->bias = 0;
    info->is_damaged = false;
    info->lacks = LACKS_NOTHING;
    return true;
}

static struct source *find_source(struct debug_info *info, bool needs_dwarf, struct worker *worker)
{
    bool met_damage = false;
    info->file = &info->binary->image;
    if (needs_dwarf ||
        !(image_index(info->file) || attach_index(info, false, &met_damage, worker))) {
        if (attach_debug_file(info))
            return create_engine(info, worker);
        if (needs_dwarf || !attach_index(info, true, &met_damage, worker)) {
            info->is_damaged |= met_damage;
            if (met_damage)
                info->finder->messages->has_failed = true;
            return nullptr;
        }
    }
    return index_source_create(image_index(info->file), &info->memory, worker);
}

struct debug_info *debug_info_load(struct binary *binary, struct finder *finder, bool needs_dwarf,
                                   struct worker *worker)
{
    const double started = clock_seconds();
    struct debug_info *info =
        MEMORY_NEW(struct debug_info, binary, finder, shared_arena_create(worker->pool),
                   .symbols_lock = PTHREAD_MUTEX_INITIALIZER);
    info->source = find_source(info, needs_dwarf, worker);
    if (!debug_info_is_index(info))
        info->retry = retry_after(started);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    for (struct debug_info *next = nullptr; info; info = next) {
        next = info->replaced;
        if (info->split_files) {
            info->source->methods->close(info->source);
            split_files_close(info->split_files);
        }
        symbol_table_close(&info->symbol_table);
        image_close(&info->alternate);
        image_close(&info->separate);
        shared_arena_destroy(&info->memory);
        free(info);
    }
}

bool debug_info_could_improve(struct debug_info *info, struct worker *worker)
{
    if (info->lacks == LACKS_NOTHING || !retry_is_due(info->retry))
        return false;
    const double started = clock_seconds();
    struct found found = {};
    const bool is_index =
        search_index(info->finder, &info->binary->image, info->lacks == LACKS_DEBUG_FILE, &found);
    bool is_there = is_index && index_fits(info->binary, &found.image, &worker->scratch);
    if (is_index) {
        found_close(&found);
    }
    if (!is_there && (info->lacks == LACKS_DEBUG_FILE ? search_debug_file : search_alternate)(
                         info->finder, info->file, &found)) {
        is_there = true;
        found_close(&found);
    }
    info->retry = retry_after(started);
    return is_there;
}

const struct symbols *debug_info_symbols(struct debug_info *info, struct worker *worker)
{
    LOCK_SCOPE(&info->symbols_lock);
    struct arena *home = shared_arena_part(&info->memory, worker);
    if (info->symbol_table.symbols)
        return info->symbol_table.symbols;
    if (debug_info_is_index(info)) {
        const struct symbol_list all = index_read_symbols(info->source, worker);
        info->symbol_table.symbols =
            symbols_index(all.items, all.count, &info->binary->layout, home, &worker->scratch);
    } else {
        info->symbol_table = symbol_table_read(info->binary, info->file, info->bias,
                                               info->finder->messages, home, &worker->scratch);
    }
    return info->symbol_table.symbols;
}

struct symbol_list debug_info_stubs(struct debug_info *info, struct worker *worker)
{
    if (info->stubs.items)
        return info->stubs;
    /* An index of a debug file alone has none, and one that stands in for the binary has the only
     * ones. */
    const struct debug_info *index =
        image_index(&info->binary->image) && info->replaced ? info->replaced : info;
    if (debug_info_is_index(index) && image_index(index->file)->flags & INDEX_HAS_CODE)
        info->stubs = index_read_stubs(index->source, worker);
    else if (info->binary->layout.knows_offsets)
        info->stubs = stubs_read(info->binary, debug_info_symbols(info, worker),
                                 shared_arena_part(&info->memory, worker), &worker->scratch);
    return info->stubs;
}

const struct image *debug_info_changed_file(const struct debug_info *info,
                                            typeof(watch_is_intact) *is_intact)
{
    const struct image *const own[] = {&info->separate, &info->alternate};
    for (size_t i = 0; i < countof(own); i++)
        if (own[i]->elf && !is_intact(own[i]->watch))
            return own[i];
    const struct image *split = nullptr;
    for (size_t i = 0; info->split_files && (split = split_files_in_use(info->split_files, i)); i++)
        if (!is_intact(split->watch))
            break;
    return split;
}
