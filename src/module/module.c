#include "module/module.h"

#include "module/debug_file.h"
#include "module/split_files.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

struct module *module_create(struct context *context, Dwfl_Module *handle,
                             pthread_mutex_t *handle_lock, uint64_t offset)
{
    struct module *module =
        ARENA_NEW(&context->worker->lasting, struct module, .context = context,
                  .number = context->module_count++, .handle = handle, .handle_lock = handle_lock,
                  .offered_descriptor = -1, .bias = offset);
    void **userdata = NULL;
    const char *name = dwfl_module_info(handle, &userdata, NULL, NULL, NULL, NULL, NULL, NULL);
    *userdata = module;
    module->self = (struct module_ref){.name = name, .module = module};
    return module;
}

static void read_main(struct module *module, Elf *elf, uint64_t bias)
{
    struct worker *worker = module->context->worker;
    const char *path = NULL;
    dwfl_module_info(module->handle, NULL, &module->low, &module->high, NULL, NULL, &path, NULL);
    const bool has_no_type = module->is_in_core && !module->main.elf && !path;
    if (!module->main.elf)
        image_borrow(&module->main, elf, path ?: module->self.name);
    module->self.name = module->main.path;
    module->self.build_id = module->main.build_id;

    const bool is_relocatable = module->main.header.e_type == ET_REL;
    if (is_relocatable)
        dwfl_module_relocations(module->handle); /* This gives every section its address. */
    else
        module->bias = bias;
    const uint16_t type = module->main.header.e_type;
    module->type = has_no_type ? ET_NONE : type == ET_EXEC && bias ? ET_DYN : type;
    module->low -= module->bias;
    module->high -= module->bias;
    module->layout = layout_read(&module->main, is_relocatable ? -module->bias : 0,
                                 &worker->lasting, &worker->scratch);
    GElf_Phdr segment;
    for (size_t index = 0; image_next_segment(&module->main, &index, &segment);)
        VECTOR_PUSH(&worker->lasting, &module->segments, segment);
}

bool module_open(struct module *module)
{
    if (module->is_open)
        return module->main.elf != NULL;
    module->is_open = true;
    Dwarf_Addr bias = 0;
    errno = 0;
    Elf *elf = dwfl_module_getelf(module->handle, &bias);
    if (!elf && errno == ENOMEM)
        report_fatal("out of memory");
    if (elf) {
        read_main(module, elf, bias);
        return true;
    }

    const unsigned char *id = NULL;
    const int size = dwfl_module_build_id(module->handle, &id, &(GElf_Addr){0});
    module->self = (struct module_ref){
        module->self.name, {(const char *)id, (size_t)MAX(size, 0)}, NULL, MISS_NO_MODULE};
    report_hint(module->context->report, "%s: %s; see -e, --sysroot and DEBUGINFOD_URLS",
                module->self.name, dwfl_errmsg(-1));
    return false;
}

bool module_address_of_offset(const struct module *module, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; i < module->segments.count; i++) {
        const GElf_Phdr *segment = &module->segments.items[i];
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

bool module_returns_from_signal(const struct module *module, uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = dwfl_module_eh_cfi(module->handle, &bias);
    AUTO_FREE Dwarf_Frame *frame = NULL;
    bool is_signal = false;
    if (table && dwarf_cfi_addrframe(table, address + module->bias - bias, &frame) == 0)
        dwarf_frame_info(frame, NULL, NULL, &is_signal);
    return is_signal;
}

static enum code_fit judge(void *context, struct range range, enum code_kind kind,
                           struct worker *worker)
{
    struct module *module = context;
    range.start -= module->dwarf_offset;
    range.end -= module->dwarf_offset;
    return symbols_judge(module_symbols(module, worker), range, kind);
}

static struct code find_code(struct module *module)
{
    struct code code = {UINT64_MAX, 0, judge, module};
    for (size_t i = 0; i < module->layout.count; i++) {
        const struct placed_section *section = &module->layout.sections[i];
        if (section->is_code && section->end > section->start) {
            code.low = MIN(code.low, section->start);
            code.high = MAX(code.high, section->end);
        }
    }
    if (code.low < code.high) {
        code.low += module->dwarf_offset;
        code.high += module->dwarf_offset;
    }
    return code;
}

void module_prepare(struct module *module)
{
    if (module->is_prepared)
        return;
    module->is_prepared = true;
    struct context *context = module->context;
    struct arena *arena = &context->worker->lasting;
    debug_file_attach(module);
    if (!module->debug.elf || !sections_exist(&module->debug)) {
        if (!module->is_damaged)
            report_hint(context->report,
                        "%s: no debug information; build with -g, install its debug package, "
                        "or see --debuginfo-path and DEBUGINFOD_URLS",
                        module->main.path);
        return;
    }
    if (module->layout.count == 0)
        module->layout =
            layout_read(&module->debug, -module->dwarf_offset, arena, &context->worker->scratch);

    struct dwarf_sources sources = {
        .sections = sections_of(&module->debug, false, arena),
        .split_finder = split_files_create(&context->search, &module->main, &module->debug, arena),
        .code = find_code(module),
    };
    struct found found = {.descriptor = -1};
    if (search_alternate(&context->search, &module->debug, &found)) {
        close(found.descriptor);
        module->alternate = found.image;
        sources.alternate = sections_of(&module->alternate, false, arena);
    }
    module->dwarf = dwarf_create(&sources, arena);
}

/* libdwfl would pass over a table that it cannot read in silence. */
static void check_symbol_table(struct module *module)
{
    errno = 0;
    const bool has_none = dwfl_module_getsymtab(module->handle) < 0;
    if (has_none && errno == ENOMEM)
        report_fatal("out of memory");
    struct image_section table;
    if (image_find_section(&module->main, ".symtab", &table) &&
        table.header.sh_type != SHT_NOBITS &&
        (has_none || !elf_getdata(table.handle, NULL) ||
         !elf_getdata(elf_getscn(module->main.elf, table.header.sh_link), NULL)))
        report_error(module->context->report, "%s: .symtab is damaged", module->main.path);
}

const struct symbols *module_symbols(struct module *module, struct worker *worker)
{
    LOCK_SCOPE(module->handle_lock);
    if (!module->symbols) {
        check_symbol_table(module);
        module->symbols = symbols_read(module->handle, module->bias + module->symbol_error,
                                       module->main.header.e_machine, &module->layout, worker);
    }
    return module->symbols;
}

void module_watch(struct module *module)
{
    image_watch(&module->main);
    if (module->debug.elf != module->main.elf)
        image_watch(&module->debug);
}

bool module_is_intact(struct module *module)
{
    const struct image *const images[] = {&module->main, &module->debug, &module->alternate};
    for (size_t i = 0; i < COUNT_OF(images) && !module->has_changed; i++) {
        if ((i == 0 || images[i]->elf != module->main.elf) && image_has_changed(images[i])) {
            report_error(module->context->report, "%s: changed while it was in use",
                         images[i]->path);
            module->has_changed = module->is_damaged = true;
        }
    }
    return !module->has_changed;
}

void module_report_damage(struct module *module)
{
    const struct damage *damage = module->dwarf ? dwarf_damage(module->dwarf) : NULL;
    if (!damage || !damage->problem || module->is_damaged)
        return;
    module->is_damaged = true;
    report_error(module->context->report, "%s: .debug_%s is damaged at offset 0x%" PRIx64 ": %s",
                 damage->path, section_name(damage->section), damage->offset, damage->problem);
}
