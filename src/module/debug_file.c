#include "module/debug_file.h"

#include "elf/unpack.h"

#include <errno.h>
#include <unistd.h>

int debug_file_offer(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                     const char *file_name, const char *link, GElf_Word crc, char **path)
{
    (void)handle, (void)name, (void)base, (void)file_name, (void)link, (void)crc, (void)path;
    /* A second call would be for a dwz file, which we find by ourselves. */
    struct module *module = *userdata;
    const int descriptor = module ? module->offered_descriptor : -1;
    if (module)
        module->offered_descriptor = -1;
    errno = 0;
    return descriptor;
}

static bool is_prelinked(const struct module *module)
{
    return image_section_bytes(&module->main, ".gnu.prelink_undo").size > 0;
}

static uint64_t first_segment_end(const struct image *image)
{
    GElf_Phdr segment;
    return image_next_segment(image, &(size_t){0}, &segment) ? segment.p_vaddr + segment.p_memsz
                                                             : 0;
}

/* A binary may have been moved since its debug file was split off. libdwfl goes by the
 * first segment, but tools such as patchelf put in a new one and leave the code alone. */
static void align_with_debug_file(struct module *module)
{
    const uint64_t debug_end = first_segment_end(&module->debug);
    const uint64_t by_segment = debug_end ? debug_end - first_segment_end(&module->main) : 0;
    struct image_section ours, theirs;
    const bool have_text = image_find_section(&module->main, ".text", &ours) &&
                           image_find_section(&module->debug, ".text", &theirs);
    module->dwarf_offset = have_text ? theirs.header.sh_addr - ours.header.sh_addr : by_segment;
    if (!image_find_section(&module->main, ".symtab", &ours) &&
        image_find_section(&module->debug, ".symtab", &theirs) && !is_prelinked(module))
        module->symbol_error = module->dwarf_offset - by_segment;
}

/* libdwfl inflates every section that it knows,
 * one after another, so it reads the DWARF only where it has addresses to adjust. */
static void adopt_debug_file(struct module *module, struct image debug)
{
    const bool is_separate = debug.elf != module->main.elf;
    const bool is_relocatable = module->main.header.e_type == ET_REL;
    module->debug = debug;
    if (is_separate && !is_relocatable)
        align_with_debug_file(module);
    if (!sections_exist(&debug) || !(is_relocatable || (is_separate && is_prelinked(module))))
        return;

    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(module->handle, &bias);
    if (!dwarf) {
        report_error(module->context->report, "%s: %s", debug.path, dwfl_errmsg(-1));
        module->is_damaged = true;
        module->debug.elf = NULL;
        return;
    }
    module->dwarf_offset = module->bias - bias;
    if (is_relocatable) {
        image_borrow(&module->debug, dwarf_getelf(dwarf), debug.path);
        if (is_separate)
            image_close(&debug);
    }
}

void debug_file_attach(struct module *module)
{
    struct found found = {.descriptor = -1};
    if (sections_exist(&module->main) ||
        !search_debug_file(&module->context->search, &module->main, &found)) {
        module->is_damaged |= found.met_damage;
        adopt_debug_file(module, module->main);
        return;
    }
    const int unpacked = found.image.header.e_type == ET_REL ? unpack_sections(&found.image) : -1;
    module->offered_descriptor = unpacked < 0 ? found.descriptor : unpacked;
    adopt_debug_file(module, found.image);

    /* libdwfl maps the file now, if it needs its symbols. It would then hold the descriptor
     * until dwfl_end, which never comes, and a run may meet thousands of modules. */
    dwfl_module_getsymtab(module->handle);
    module->offered_descriptor = -1;
    close(found.descriptor);
    if (unpacked >= 0)
        close(unpacked);
}
