#include "module/module.h"

#include "elf/sections_find.h"
#include "find/advice.h"
#include "module/indexing.h"
#include "module/split_files.h"
#include "module/state.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <sys/param.h>

static struct module *create(struct loader *loader, struct binary binary, uint64_t low,
                             uint64_t high)
{
    const struct image *image = &binary.image;
    struct module *module =
        MEMORY_NEW(struct module, loader,
                   {image->path, watch_stamp(image->watch), image->build_id, image->header.e_type,
                    image->header.e_machine, image->header.e_ident[EI_CLASS] == ELFCLASS32 ? 8 : 16,
                    low, high, sections_exist(image) || image_index(image),
                    image_index(image) ? image_index(image)->flags & INDEX_HAS_SYMBOL_TABLE
                                       : image_has_symbol_table(image),
                    image->header.e_entry, image_index(image) != nullptr},
                   .binary = binary, .moved_type = image->header.e_type);
    struct layout *layout = &module->binary.layout;
    layout->arena = &module->arena;
    layout_read_segments(layout, image, &loader->worker->scratch);
    layout_read_sections(layout, image, binary.relocator ? -binary.bias : 0,
                         &loader->worker->scratch);
    return module;
}

struct module *module_of_image(struct loader *loader, const struct image *image)
{
    uint64_t low = 0, high = 0;
    image_extent(image, &low, &high);
    struct module *module = create(loader, (struct binary){.image = *image}, low, high);
    module->is_truncated = image_is_truncated(image);
    if (module->is_truncated)
        message_error(loader->finder.messages, "%s: truncated file", image->path);
    return module;
}

struct module *module_of_member(struct loader *loader, struct set_member *member, bool owns_set)
{
    struct binary binary = {};
    if (!set_member_load(member, &binary.image))
        return nullptr;
    const uint16_t type = binary.image.header.e_type;
    binary.bias = member->bias;
    binary.relocator = type == ET_REL ? member : nullptr;
    uint64_t low = member->low - binary.bias, high = member->high - binary.bias;
    if (type != ET_REL && member->set->is_offline)
        image_extent(&binary.image, &low, &high);
    struct module *module = create(loader, binary, low, high);
    module->own_set = owns_set ? member->set : nullptr;
    module->moved_type = set_member_is_dumped(member)     ? ET_NONE
                         : type == ET_EXEC && binary.bias ? ET_DYN
                                                          : type;
    return module;
}

static void unload(struct module *module)
{
    if (module->debug)
        debug_info_close(module->debug);
    module->debug = nullptr;
    module->is_consumed = false;
}

void module_close(struct module *module)
{
    unload(module);
    dwarf_cfi_end(module->binary.call_frames);
    image_close(&module->binary.image);
    if (module->own_set)
        module_set_close(module->own_set);
    arena_destroy(&module->arena);
    free(module);
}

bool module_is_debug_file_of(struct module *debug, struct module *binary)
{
    if (debug->facts.build_id.size || binary->facts.build_id.size ||
        debug->binary.layout.knows_offsets || !binary->binary.layout.knows_offsets ||
        !module_is_sound(binary))
        return false;
    GElf_Word linked = 0;
    if (!dwelf_elf_gnu_debuglink(binary->binary.image.elf, &linked) || debug->facts.is_index)
        return !binary->facts.has_dwarf &&
               layout_has_code_of(&debug->binary.layout, &binary->binary.layout);
    debug->checksum = debug->checksum ?: image_checksum(&debug->binary.image);
    return debug->checksum == linked;
}

const struct module_facts *module_facts(const struct module *module)
{
    return &module->facts;
}

struct layout *module_layout(struct module *module)
{
    return &module->binary.layout;
}

static void count_image(struct footprint *footprint, const struct image *image)
{
    footprint->files += image->elf != nullptr;
    if (image->elf && (!image->is_mapped || image->is_unpacked))
        footprint->memory += image_bytes(image).size;
    footprint->memory += image_index(image) ? sizeof(struct container) : 0;
}

struct footprint module_footprint(const struct module *module)
{
    struct footprint footprint = {module->arena.size, 0};
    count_image(&footprint, &module->binary.image);
    const struct debug_info *debug = module->debug;
    if (debug) {
        count_image(&footprint, &debug->separate);
        count_image(&footprint, &debug->alternate);
        footprint.memory += shared_arena_size(&debug->memory);
        footprint.files += debug->split_files ? split_files_count(debug->split_files) : 0;
    }
    return footprint;
}

void module_hold_files(struct module *module)
{
    module->holds_files = true;
    watch_hold(module->binary.image.watch);
    if (module->debug && module->debug->separate.elf)
        watch_hold(module->debug->separate.watch);
}

static const struct image *check(struct module *module, typeof(watch_is_intact) *is_intact)
{
    const struct image *changed = module->changed;
    if (changed)
        return changed;
    if (!is_intact(module->binary.image.watch))
        changed = &module->binary.image;
    else if (module->debug)
        changed = debug_info_changed_file(module->debug, is_intact);
    if (changed)
        module->changed = changed;
    return changed;
}

const char *module_changed_file(struct module *module)
{
    const struct image *changed = check(module, watch_is_intact);
    return changed ? changed->path : nullptr;
}

size_t module_watched_count(const struct module *module)
{
    const struct debug_info *debug = module->debug;
    size_t splits = 0;
    while (debug && debug->split_files && split_files_in_use(debug->split_files, splits))
        splits++;
    return 1 + splits + (debug && debug->separate.elf) + (debug && debug->alternate.elf);
}

static bool is_beyond_repair(const struct module *module)
{
    return module->changed == &module->binary.image;
}

bool module_is_spoilt(struct module *module)
{
    if (!check(module, watch_looks_intact) && module->debug)
        module->changed = debug_info_changed_file(module->debug, watch_is_intact);
    return is_beyond_repair(module);
}

static void load(struct module *module)
{
    struct loader *loader = module->loader;
    module->debug = debug_info_load(&module->binary, &loader->finder, false, loader->worker);
    if (module->holds_files)
        module_hold_files(module);
    if (!module->debug->source && !module_is_damaged(module))
        message_hint(loader->finder.messages,
                     "%s: no debug information; build with -g, or supply its debug file: %s",
                     module->facts.path,
                     advise(&loader->finder, SUPPLY_SYMBOLS | SUPPLY_SERVER).text);

    /* Sections that are to be inflated count already. What is learnt from them comes on top. */
    const size_t expected = module_footprint(module).memory + module_source_size(module) / 4;
    struct intake *intake = &loader->in_batch;
    intake->memory += expected;
    intake->largest = MAX(intake->largest, expected);
    intake->is_crowded |= intake->memory - intake->largest > MAX_MODULE_MEMORY;
}

bool module_prepare(struct module *module)
{
    if (module->batch_number == module->loader->batch_number)
        return module->debug && !is_beyond_repair(module);
    module->batch_number = module->loader->batch_number;

    /* Our own readers take any bytes, but libelf must not see a file change under it. */
    check(module, module->debug ? watch_looks_intact : watch_is_intact);
    if (is_beyond_repair(module))
        return false;
    if (module->changed || module->is_consumed ||
        (module->debug && debug_info_could_improve(module->debug, module->loader->worker))) {
        unload(module);
        module->changed = nullptr;
    }
    if (!module->debug && !check(module, watch_is_intact))
        load(module);
    else if (module->debug && module->debug->split_files)
        split_files_rest(module->debug->split_files);
    return module->debug;
}

bool module_prepare_again(struct module *module)
{
    module->batch_number = 0;
    return module_prepare(module);
}

bool module_leave_index(struct module *module)
{
    struct loader *loader = module->loader;
    struct debug_info *index = module->debug;
    /* Relocating takes the object itself. */
    const bool could = module->facts.type != ET_REL || module->binary.relocator;
    if (!debug_info_is_index(index) || !could || !retry_is_due(index->retry))
        return false;
    struct debug_info *dwarf =
        debug_info_load(&module->binary, &loader->finder, true, loader->worker);
    if (!dwarf->source) {
        index->retry = dwarf->retry;
        debug_info_close(dwarf);
        return false;
    }
    /* What the index has given out lasts to the end of the batch. */
    dwarf->replaced = index;
    module->debug = dwarf;
    module->is_consumed = false;
    if (module->holds_files)
        module_hold_files(module);
    return true;
}

bool module_has_indexed_symbols(const struct module *module)
{
    return debug_info_is_index(module->debug);
}

uint64_t module_source_size(const struct module *module)
{
    return module->debug && module->debug->source ? MAX(module->debug->source->size, 1) : 0;
}

bool module_is_damaged(const struct module *module)
{
    return module->is_truncated || (module->debug && module->debug->is_damaged);
}

bool module_report_damage(struct module *module)
{
    struct debug_info *debug = module->debug;
    const struct source_damage damage =
        debug->source ? debug->source->methods->damage(debug->source) : (struct source_damage){};
    /* A file that is being written looks damaged, but that is not what is wrong with it. */
    if (!damage.problem || module_changed_file(module))
        return false;
    const bool is_mended = module_leave_index(module);
    if (!module_is_damaged(module))
        (is_mended && !image_index(&module->binary.image) ? message_warning : message_error)(
            module->loader->finder.messages, "%s: %s is damaged at offset 0x%" PRIx64 ": %s%s",
            damage.path, damage.part, damage.offset, damage.problem,
            is_mended ? "; using the DWARF" : "");
    debug->is_damaged = true;
    return is_mended;
}

bool module_needs_index(const struct module *module)
{
    const uint64_t large = 32 * (uint64_t)MIB, many_units = 256;
    const struct source *source = module->debug->source;
    return source && module->facts.build_id.size && !module_is_damaged(module) &&
           module->debug->lacks == LACKS_NOTHING &&
           (source->backlog >= large ||
            (source->size >= large && module->units_swept >= many_units));
}

const char *module_make_index(struct module *module, struct text *index)
{
    if (!module_prepare(module))
        return "it changed while it was in use";
    module->is_consumed = true;
    const char *problem = module_is_damaged(module) ? nullptr
                                                    : indexing_make(module->debug, &module->facts,
                                                                    index, module->loader->worker);
    module_report_damage(module);
    return module_changed_file(module) ? "a file of its changed while it was in use"
           : module_is_damaged(module) ? "it cannot be read whole"
                                       : problem;
}

bool module_is_sound(struct module *module)
{
    return !check(module, watch_looks_intact) || !is_beyond_repair(module);
}
