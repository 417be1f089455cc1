#include "module/symbol_table.h"

#include "base/console.h"
#include "base/cursor.h"

#include <errno.h>
#include <sys/param.h>

/* Marks a change of instruction set, or data in code: $a, $t.1, $d, $xrv64gc. */
static bool is_mapping_symbol(const char *name, uint16_t machine)
{
    return (machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV) && name[0] == '$' &&
           name[1] && strchr("atdx", name[1]) &&
           (!name[2] || name[2] == '.' || machine == EM_RISCV);
}

/* The assembler's own labels stay in the table on machines whose linkers relax code. */
static bool is_assembler_label(const char *name)
{
    return strncmp(name, ".L", 2) == 0 || strncmp(name, "L0\1", 3) == 0;
}

/* HWASan gives each variable a tag, in the top byte of its symbol. */
static void take_tag_off(struct symbol *symbol, const struct layout *layout)
{
    const uint64_t plain = address_untagged(symbol->address);
    if (plain != symbol->address && symbol->has_section && !layout_find(layout, symbol->address)) {
        symbol->tag = address_tag(symbol->address);
        symbol->address = plain;
    }
}

static uint8_t strength_of(uint8_t binding)
{
    return binding == STB_GLOBAL  ? STRENGTH_GLOBAL
           : binding == STB_WEAK  ? STRENGTH_WEAK
           : binding == STB_LOCAL ? STRENGTH_LOCAL
                                  : STRENGTH_OTHER;
}

/* On 64-bit PowerPC's first ABI, a function's symbol is that of a descriptor in .opd, which
 * starts with the address of the code. */
struct descriptors {
    uint64_t address;
    struct cursor bytes;
};

static struct descriptors find_descriptors(const struct binary *binary)
{
    const struct image *image = &binary->image;
    struct image_section section;
    if (image->header.e_machine != EM_PPC64 || binary->relocator ||
        !image_find_section(image, ".opd", &section))
        return (struct descriptors){};
    const struct text bytes = image_section_bytes(image, ".opd");
    return (struct descriptors){section.header.sh_addr,
                                cursor_of(bytes.data, bytes.size, elf_is_big_endian(image->elf))};
}

static bool follow_descriptor(struct descriptors descriptors, uint64_t address, uint64_t *code)
{
    cursor_skip(&descriptors.bytes, address - descriptors.address);
    *code = cursor_u64(&descriptors.bytes);
    return !descriptors.bytes.failed;
}

/* libdwfl's addresses are higher than the module's by BIAS. */
static struct symbols *read_table(Dwfl_Module *handle, uint64_t bias, const struct binary *binary,
                                  struct arena *home, struct arena *scratch)
{
    const uint16_t machine = binary->image.header.e_machine;
    const struct descriptors descriptors = find_descriptors(binary);
    const int total = MAX(dwfl_module_getsymtab(handle), 0);
    const int first_global = dwfl_module_getsymtab_first_global(handle);
    struct symbol *all =
        ARENA_ARRAY(home, struct symbol, (size_t)total * (descriptors.bytes.next ? 2 : 1));
    size_t count = 0;
    const char *file = nullptr;
    for (int i = 1; i < total; i++) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        GElf_Word section = 0;
        Dwarf_Addr table_bias = 0;
        const char *name =
            dwfl_module_getsym_info(handle, i, &entry, &address, &section, nullptr, &table_bias);
        if (!name)
            continue;
        const uint8_t type = GELF_ST_TYPE(entry.st_info);
        if (type == STT_FILE)
            file = entry.st_name ? name : nullptr;
        /* Reading every name would fault in the whole string table. */
        if (entry.st_name == 0 || entry.st_shndx == SHN_UNDEF || type == STT_SECTION ||
            type == STT_FILE || type == STT_TLS ||
            (entry.st_size == 0 &&
             (!*name || is_assembler_label(name) || is_mapping_symbol(name, machine))))
            continue;

        const bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        if (machine == EM_ARM && is_function)
            address &= ~(uint64_t)1; /* The Thumb bit. */
        struct symbol symbol = {.address = address - bias,
                                .size = entry.st_size,
                                .name.text = name,
                                .file = i < first_global ? file : nullptr,
                                .type = type,
                                .strength = strength_of(GELF_ST_BIND(entry.st_info)),
                                .is_local = i < first_global,
                                .has_section =
                                    entry.st_shndx == SHN_XINDEX || section < SHN_LORESERVE};
        take_tag_off(&symbol, &binary->layout);

        /* It names both the code and the descriptor. */
        const uint64_t descriptor = entry.st_value + table_bias - bias;
        if (descriptors.bytes.next && is_function &&
            follow_descriptor(descriptors, descriptor, &address)) {
            all[count] = symbol;
            all[count++].address = address;
            symbol.address = descriptor;
        }
        all[count++] = symbol;
    }
    return symbols_index(all, count, &binary->layout, home, scratch);
}

/* libdwfl would pass over a table that it cannot read in silence. */
static bool is_damaged(Dwfl_Module *handle, const struct image *image, struct messages *messages)
{
    errno = 0;
    const bool has_none = dwfl_module_getsymtab(handle) < 0;
    if (has_none && errno == ENOMEM)
        fatal("out of memory");
    struct image_section table;
    const bool is_unreadable =
        image_has_symbol_table(image) && image_find_section(image, ".symtab", &table) &&
        (has_none || !elf_getdata(table.handle, nullptr) ||
         !elf_getdata(elf_getscn(image->elf, table.header.sh_link), nullptr));
    if (is_unreadable && watch_is_intact(image->watch))
        message_error(messages, "%s: .symtab is damaged", image->path);
    return is_unreadable;
}

static int offer_image(Dwfl_Module *, void **userdata, const char *, Dwarf_Addr, char **, Elf **elf)
{
    *elf = elf_begin(-1, ELF_C_READ, *userdata);
    return -1;
}

/* Shows IMAGE to libdwfl as a module by itself, about BIAS from its own addresses. Unlike a
 * member of a set, that needs no descriptor and no lock, and can be closed. */
static Dwfl_Module *present(const struct image *image, uint64_t bias, Dwfl **owner)
{
    static const Dwfl_Callbacks callbacks = {offer_image, module_set_find_no_debug_file, nullptr,
                                             nullptr};
    const uint64_t start = image_first_page(image) + bias;
    *owner = dwfl_begin(&callbacks);
    Dwfl_Module *handle =
        *owner ? dwfl_report_module(*owner, image->path, start, start + 1) : nullptr;
    if (!handle)
        fatal("out of memory");
    dwfl_report_end(*owner, nullptr, nullptr);
    void **userdata = nullptr;
    dwfl_module_info(handle, &userdata, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    *userdata = image->elf;
    return handle;
}

struct symbol_table symbol_table_read(const struct binary *binary, const struct image *debug,
                                      uint64_t debug_bias, struct messages *messages,
                                      struct arena *home, struct arena *scratch)
{
    struct symbol_table table = {};
    if (binary->relocator) {
        LOCK_SCOPE(&binary->relocator->set->lock);
        table.is_damaged = is_damaged(binary->relocator->handle, &binary->image, messages);
        table.symbols = read_table(binary->relocator->handle, binary->bias, binary, home, scratch);
        return table;
    }

    const bool is_stripped =
        !image_has_symbol_table(&binary->image) && image_has_symbol_table(debug);
    const struct image *image = is_stripped ? debug : &binary->image;
    const uint64_t image_bias = is_stripped ? debug_bias : 0;
    /* It is put where the binary was loaded, since absolute symbols do not move with it. */
    Dwfl_Module *handle = present(image, binary->bias - image_bias, &table.owner);
    Dwarf_Addr bias = 0;
    dwfl_module_getelf(handle, &bias);
    table.is_damaged = is_damaged(handle, image, messages);
    table.symbols = read_table(handle, bias + image_bias, binary, home, scratch);
    return table;
}

void symbol_table_close(struct symbol_table *table)
{
    dwfl_end(table->owner);
    *table = (struct symbol_table){};
}
