#include "space/sampled.h"

#include "find/advice.h"

enum { MAX_ADDRESSES = 4 };

/* Some distinct addresses that a frame may mean. The count goes on past the room for them. */
struct address_set {
    uint64_t items[MAX_ADDRESSES];
    size_t count;
};

/* One frame, held against one candidate. */
struct trial {
    struct placer *placer;
    const struct raw_frame *frame;
    struct mapping mapping;
    struct load_evidence *evidence;
    const struct module_ref *ref;
    const struct layout *layout;
    uint16_t type;
};

enum verdict {
    FOUND,
    UNKNOWN,       /* There is nothing to be had. */
    AMBIGUOUS,     /* More fields would settle it. */
    STRANGE,       /* The file has no such symbol there, but that proves nothing. */
    NEEDS_OFFSETS, /* The IP is a file offset, and the file is a debug file. */
    REFUTED,       /* It is another build. */
};

static void add_address(struct address_set *set, uint64_t address)
{
    for (size_t i = 0; i < set->count && i < MAX_ADDRESSES; i++)
        if (set->items[i] == address)
            return;
    if (set->count++ < MAX_ADDRESSES)
        set->items[set->count - 1] = address;
}

static void add_if_code(struct address_set *set, const struct trial *trial, uint64_t address)
{
    if (layout_has_code_at(trial->layout, address))
        add_address(set, address);
}

static void add_offset(struct address_set *set, const struct trial *trial, uint64_t offset)
{
    /* A debug file has lost its offsets, but a mapping that is as long as its code shows them. */
    const struct load *load = trial->mapping.load;
    uint64_t address = 0;
    if (trial->layout->knows_offsets) {
        if (layout_address_of_offset(trial->layout, offset, &address))
            add_if_code(set, trial, address);
    } else if (offset - load->offset < load->size &&
               layout_find_code_pages(trial->layout, load->size, &address) == PAGES_FIT) {
        add_if_code(set, trial, address + offset - load->offset);
    }
}

/* What the IP may mean, going by everything but the symbol. */
static struct address_set by_number(const struct trial *trial)
{
    const struct raw_frame *frame = trial->frame;
    const struct mapping *mapping = &trial->mapping;
    const bool is_mapped = mapping->start < mapping->end;
    struct address_set set = {0};
    if (frame->task == KERNEL_TASK) {
        const struct text name = mapping->load->anchor;
        const struct symbol_match *anchor =
            is_mapped && name.size ? module_find_symbols(trial->ref->module, name) : NULL;
        if (anchor)
            add_if_code(&set, trial, frame->number + mapping->shift + anchor->address);
    } else if (frame->has_file_offset) {
        add_offset(&set, trial, frame->file_offset);
    } else {
        if (is_mapped)
            add_offset(&set, trial, frame->number + mapping->shift);
        if (frame->is_in_chain)
            add_offset(&set, trial, frame->number);
        if (trial->type == ET_EXEC)
            add_if_code(&set, trial, frame->number);
    }
    return set;
}

/* Whether the IP may differ from the address by an amount that nothing has told us. */
static bool may_be_moved(const struct trial *trial)
{
    const struct raw_frame *frame = trial->frame;
    return frame->task == KERNEL_TASK || !trial->layout->knows_offsets ||
           (trial->type == ET_DYN && !frame->has_file_offset &&
            !ref_holds(trial->ref, frame->number));
}

/* Those of SET that lie where the frame's symbol says. */
static struct address_set confirm(const struct address_set *set, const struct symbol_match *match,
                                  const struct raw_frame *frame)
{
    struct address_set confirmed = {0};
    for (; match; match = match->next) {
        for (size_t i = 0; i < set->count; i++) {
            const uint64_t offset = set->items[i] - match->address;
            if (frame->has_symbol_offset ? offset == frame->symbol_offset
                                         : offset < match->symbol->size || match->symbol->size == 0)
                add_address(&confirmed, set->items[i]);
        }
    }
    return confirmed;
}

/* Where the symbol alone puts a run-time IP. Functions may share a name, so the LIKELY address, if
 * there is one, breaks ties. */
static struct address_set by_symbol(const struct trial *trial, const struct symbol_match *match,
                                    const uint64_t *likely)
{
    const struct raw_frame *frame = trial->frame;
    /* The sections of a kernel module are moved by less than a page. */
    const uint64_t mask = trial->type == ET_REL ? 0 : IN_PAGE;
    struct address_set set = {0};
    for (; match; match = match->next) {
        const struct symbol *symbol = match->symbol;
        const uint64_t offset = frame->has_symbol_offset
                                    ? frame->symbol_offset
                                    : (frame->number - symbol->address) & IN_PAGE;
        const uint64_t address = symbol->address + offset;
        if (frame->has_symbol_offset ? (address ^ frame->number) & mask
                                     : !mask || offset >= symbol->size)
            continue;
        if (likely && address == *likely)
            return (struct address_set){{address}, 1};
        add_address(&set, address);
        if (!frame->has_symbol_offset && symbol->size - offset > IN_PAGE + 1)
            add_address(&set, address + IN_PAGE + 1);
    }
    return set;
}

/* perf's demangler is not ours, and spells a few names its own way. Once other frames have
 * borne the file out, it is enough that some symbol starts where the frame says. */
static bool is_borne_out(const struct trial *trial, const struct address_set *set)
{
    const uint64_t start = set->items[0] - trial->frame->symbol_offset;
    return trial->evidence->is_confirmed && trial->frame->has_symbol_offset && set->count == 1 &&
           symbols_next_address(module_symbols(trial->ref->module, trial->placer->worker),
                                start - 1) == start;
}

static enum verdict find_address(const struct trial *trial, uint64_t *address)
{
    const struct raw_frame *frame = trial->frame;
    struct load_evidence *evidence = trial->evidence;
    const bool has_build_id = trial->mapping.load->claim.build_id.size;
    struct address_set set = by_number(trial);

    /* Where nothing says how far the file was moved, it is likely to be as far as it was for the
     * last frame of the same process. */
    const bool is_moved = set.count == 0 && may_be_moved(trial);
    const bool has_guess = is_moved && evidence->has_bias && frame->task != NO_TASK;
    const uint64_t guess = frame->number - evidence->bias;

    /* With a build ID, there is nothing left for the symbol to prove. */
    if (frame->name.size && !(has_build_id && set.count == 1)) {
        if (text_ends_with(frame->name, TEXT("@plt")))
            return UNKNOWN;
        const struct symbol_match *match = module_find_symbols(trial->ref->module, frame->name);
        if (!match) {
            set = has_guess ? (struct address_set){{guess}, 1} : set;
            *address = set.items[0];
            return is_borne_out(trial, &set) ? FOUND : STRANGE;
        }
        set = is_moved ? by_symbol(trial, match, has_guess ? &guess : NULL)
                       : confirm(&set, match, frame);
        if (set.count == 0)
            return !frame->has_symbol_offset || has_build_id ? STRANGE : REFUTED;
        evidence->is_confirmed |= frame->has_symbol_offset;
    } else if (has_guess) {
        add_if_code(&set, trial, guess);
    }

    if (set.count == 0 && !trial->layout->knows_offsets && frame->task != KERNEL_TASK)
        return NEEDS_OFFSETS;
    if (set.count != 1)
        return set.count || is_moved ? AMBIGUOUS : UNKNOWN;
    *address = set.items[0];
    if (is_moved && trial->type != ET_REL) {
        evidence->has_bias = true;
        evidence->bias = frame->number - *address;
    }
    return FOUND;
}

static enum verdict try_candidate(struct placer *placer, const struct raw_frame *frame,
                                  struct mapping mapping, const struct module_ref *ref,
                                  uint64_t *address)
{
    struct load *load = mapping.load;
    const struct module_facts *facts = module_facts(ref->module);
    if (load_has_refuted(load, &facts->stamp))
        return REFUTED;
    if (!module_prepare(ref->module))
        return FOUND; /* Any address will do, to count the miss. */

    const struct load_evidence before = load->evidence;
    if (!load_trusts(load, &facts->stamp))
        load->evidence = (struct load_evidence){.candidate = facts->stamp};
    enum verdict verdict =
        find_address(&(struct trial){placer, frame, mapping, &load->evidence, ref,
                                     module_layout(ref->binary), facts->type},
                     address);
    /* Among several builds of one name, a frame without a symbol could be any one's. */
    if (verdict == FOUND && ref->standing == RIVAL && !load->evidence.is_confirmed)
        verdict = AMBIGUOUS;
    if (verdict == REFUTED)
        load_refute(load, &facts->stamp);
    placer->revision += verdict == REFUTED || load->evidence.bias != before.bias ||
                        load->evidence.has_bias != before.has_bias ||
                        load->evidence.is_confirmed != before.is_confirmed;
    return verdict;
}

static void explain(struct placer *placer, const struct raw_frame *frame, const struct load *load,
                    enum verdict verdict)
{
    AUTO_FREE char *name = string_format(
        "%.*s",
        TEXT_ARGUMENTS(frame->module.kind == MODULE_KERNEL ? TEXT("vmlinux") : frame->module.name));
    const struct advice advice = advise(&placer->chooser.catalog->loader.finder,
                                        SUPPLY_FILE | SUPPLY_SYMBOLS | SUPPLY_SYSROOT);
    const char *record =
        load->claim.build_id.size ? ""
        : load->is_assumed
            ? "; or use perf record --buildid-mmap and perf script --show-mmap-events"
            : "; or use perf record --buildid-mmap";
    if (verdict == AMBIGUOUS)
        message_warning_about(placer->messages, name,
                              "%s: some frames are left alone, since the text does not say which "
                              "address they mean; give perf script %s",
                              name,
                              load->is_assumed && !load->size
                                  ? "--show-mmap-events, or the fields ip,sym,symoff,dso"
                                  : "the fields pid,ip,sym,symoff,dso");
    else if (verdict == NEEDS_OFFSETS)
        message_warning(
            placer->messages,
            "%s: its debug file has lost the file offsets that some frames are given in; "
            "the binary is needed too: %s%s",
            name, advice.text, load->size ? "" : "; or give perf script --show-mmap-events");
    else if (verdict == STRANGE)
        message_warning_about(placer->messages, name,
                              "%s: has no %.*s where the profile has it, so such frames are left "
                              "alone; if it is another build, %s%s",
                              name, TEXT_ARGUMENTS(frame->name), advice.text, record);
    else
        message_warning(placer->messages,
                        "%s: no longer matches the profile, so its frames are left alone; the "
                        "build that ran is needed: %s%s",
                        name, advice.text, record);
}

struct placement place_sampled(struct placer *placer, const struct raw_frame *frame, uint64_t back)
{
    if (frame->module.kind == MODULE_FILELESS)
        return (struct placement){choose(&placer->chooser, &frame->module, 0), .outcome = UNPLACED};
    const struct mapping mapping =
        processes_load_for(&placer->processes, frame->task, &frame->module, frame->number);
    if (mapping.load->is_ambiguous) {
        message_warning(placer->messages,
                        "%.*s: the profile has several builds of it, and does not say which some "
                        "threads ran; give perf script --show-task-events",
                        TEXT_ARGUMENTS(frame->module.name));
        return (struct placement){.outcome = UNPLACED};
    }

    const struct module_ref *ref = NULL;
    uint64_t address = 0;
    enum verdict verdict = UNKNOWN;
    for (size_t rank = 0; (ref = choose(&placer->chooser, &mapping.load->claim, rank))->module;
         rank++) {
        address = ref->low + back;
        if ((verdict = try_candidate(placer, frame, mapping, ref, &address)) != REFUTED)
            break;
    }
    /* Without debug information there is no more to say of a frame that has its name. */
    const bool has_source = ref->module && module_source_size(ref->module);
    if (verdict == REFUTED || (verdict > UNKNOWN && (has_source || frame->name.size == 0)))
        explain(placer, frame, mapping.load, verdict);
    return (struct placement){ref, address, address, verdict == FOUND ? PLACED : UNPLACED};
}
