#include "filter/perf_address.h"

#include "input/symbol_names.h"

enum { MAX_READINGS = 4 };

/* Some distinct addresses. The count goes on past the room for them. */
struct readings {
    uint64_t addresses[MAX_READINGS];
    size_t count;
};

static bool has_reading(const struct readings *readings, uint64_t address)
{
    for (size_t i = 0; i < readings->count && i < MAX_READINGS; i++)
        if (readings->addresses[i] == address)
            return true;
    return false;
}

static void add_reading(struct readings *readings, uint64_t address)
{
    if (!has_reading(readings, address) && readings->count++ < MAX_READINGS)
        readings->addresses[readings->count - 1] = address;
}

static void add_if_code(struct readings *readings, const struct module *module, uint64_t address)
{
    const struct placed_section *section = layout_find(&module->layout, address);
    if (section && section->is_code)
        add_reading(readings, address);
}

static void add_offset(struct readings *readings, const struct module *module, uint64_t offset)
{
    uint64_t address = 0;
    if (module_address_of_offset(module, offset, &address))
        add_if_code(readings, module, address);
}

/* What the IP may mean, going by everything but the symbol. */
static struct readings read_ip(const struct perf_binary *binary, const struct perf_frame *frame,
                               int64_t pid, bool in_chain)
{
    struct module *module = binary->ref->module;
    const struct mapped_range *range = perf_binary_mapping(binary, pid, frame->ip);
    struct readings readings = {0};
    if (binary->is_kernel) {
        const struct namesake *anchor =
            range && binary->anchor ? symbols_named(module, text_of(binary->anchor), DEMANGLE_NONE)
                                    : NULL;
        if (anchor)
            add_if_code(&readings, module,
                        frame->ip - range->file_offset + anchor->symbol->address);
        return readings;
    }

    if (frame->has_file_offset) {
        add_offset(&readings, module, frame->file_offset);
        return readings;
    }
    if (range)
        add_offset(&readings, module, frame->ip - range->start + range->file_offset);
    if (in_chain)
        add_offset(&readings, module, frame->ip);
    if (module->main.header.e_type == ET_EXEC)
        add_if_code(&readings, module, frame->ip);
    return readings;
}

/* Whether the IP may differ from the address by an amount that nothing has told us. */
static bool may_be_moved(const struct perf_binary *binary, const struct perf_frame *frame)
{
    const struct module *module = binary->ref->module;
    /* A debug file does not know where in the binary its code was. */
    bool knows_offsets = false;
    for (size_t i = 0; i < module->segments.count; i++)
        knows_offsets |= module->segments.items[i].p_flags & PF_X &&
                         module->segments.items[i].p_filesz >= module->segments.items[i].p_memsz;
    return binary->is_kernel || !knows_offsets ||
           (module->main.header.e_type == ET_DYN && !frame->has_file_offset &&
            !module_holds(module, frame->ip));
}

/* Those of the READINGS that lie where the frame's symbol says. */
static struct readings confirm(const struct readings *readings, const struct namesake *namesake,
                               const struct perf_frame *frame)
{
    struct readings confirmed = {0};
    for (; namesake; namesake = namesake->next) {
        for (size_t i = 0; i < readings->count; i++) {
            const uint64_t offset = readings->addresses[i] - namesake->address;
            if (frame->has_offset ? offset == frame->offset
                                  : offset < namesake->symbol->size || namesake->symbol->size == 0)
                add_reading(&confirmed, readings->addresses[i]);
        }
    }
    return confirmed;
}

/* Where the symbol alone puts a run-time IP. Functions may share a name, so the bias
 * of the frame before breaks ties. */
static struct readings read_symbol(const struct perf_binary *binary,
                                   const struct namesake *namesake, const struct perf_frame *frame,
                                   const uint64_t *likely)
{
    /* The sections of a kernel module are moved by less than a page. */
    const uint64_t mask = binary->ref->module->main.header.e_type == ET_REL ? 0 : PAGE_MASK;
    struct readings readings = {0};
    for (; namesake; namesake = namesake->next) {
        const struct symbol *symbol = namesake->symbol;
        const uint64_t offset =
            frame->has_offset ? frame->offset : (frame->ip - symbol->address) & PAGE_MASK;
        const uint64_t address = symbol->address + offset;
        if (frame->has_offset ? (address ^ frame->ip) & mask : !mask || offset >= symbol->size)
            continue;
        if (likely && address == *likely)
            return (struct readings){{address}, 1};
        add_reading(&readings, address);
        if (!frame->has_offset && symbol->size - offset > PAGE_MASK + 1)
            add_reading(&readings, address + PAGE_MASK + 1);
    }
    return readings;
}

/* perf's demangler is not ours, and spells a few names its own way. Once other frames have
 * borne the binary out, it is enough that some symbol starts where the frame says. */
static enum perf_verdict by_position(const struct perf_binary *binary,
                                     const struct perf_frame *frame,
                                     const struct readings *readings, uint64_t *address)
{
    const uint64_t start = readings->addresses[0] - frame->offset;
    if (!binary->is_confirmed || !frame->has_offset || readings->count != 1 ||
        symbols_next_address(binary->ref->module->symbols, start - 1) != start)
        return PERF_STRANGE;
    *address = readings->addresses[0];
    return PERF_FOUND;
}

enum perf_verdict perf_find_address(struct perf_binary *binary, const struct perf_frame *frame,
                                    int64_t pid, bool in_chain, uint64_t *address)
{
    struct module *module = binary->ref->module;
    pid = binary->is_kernel ? -1 : pid;
    struct readings readings = read_ip(binary, frame, pid, in_chain);
    const bool is_moved = readings.count == 0 && may_be_moved(binary, frame);
    const uint64_t guess = frame->ip - binary->bias;
    const bool has_guess =
        is_moved && binary->has_bias && binary->bias_pid == pid && pid != PERF_NO_PID;

    /* With a build ID, there is nothing left for the symbol to prove. */
    if (frame->symbol.size && !(binary->build_id_hex.size && readings.count == 1)) {
        const struct namesake *namesake = symbols_named_anyhow(module, frame->symbol);
        if (text_ends_with(frame->symbol, TEXT("@plt")))
            return PERF_UNKNOWN;
        if (!namesake)
            return by_position(binary, frame,
                               has_guess ? &(struct readings){{guess}, 1} : &readings, address);
        readings = is_moved ? read_symbol(binary, namesake, frame, has_guess ? &guess : NULL)
                            : confirm(&readings, namesake, frame);
        if (readings.count == 0)
            return !frame->has_offset || binary->build_id_hex.size ? PERF_STRANGE
                                                                   : PERF_CONTRADICTION;
        binary->is_confirmed |= frame->has_offset;
    } else if (has_guess) {
        add_if_code(&readings, module, guess);
    }

    if (readings.count != 1)
        return readings.count || is_moved ? PERF_AMBIGUOUS : PERF_UNKNOWN;
    *address = readings.addresses[0];
    if (is_moved && module->main.header.e_type != ET_REL) {
        binary->has_bias = true;
        binary->bias_pid = pid;
        binary->bias = frame->ip - *address;
    }
    return PERF_FOUND;
}
