#include "space/run_time.h"

#include "base/sort.h"
#include "space/load_address.h"

#include <math.h>

/* How likely a fit may be by chance, if nothing says whose the frames are; and if a name does. */
static constexpr double MAX_CHANCE = 0.001;
static constexpr double MAX_NAMED_CHANCE = 0.05;

/* More numbers than this in a row, and nothing to say that they are a trace, are a table. */
enum { MAX_UNMARKED = 128 };

/* Its candidates are the files that the options name, each with any others of its build ID. */
static const struct module_claim any_program = {BY_LOG, .kind = MODULE_UNNAMED};

struct lead {
    const struct module_ref *ref;     /* If that is settled; */
    const struct module_claim *claim; /* else if a module is named. */
    bool has_bias, has_base;
    uint64_t value; /* That bias, or where the module starts. */
};

struct finding {
    struct lead lead;
    const struct module_ref *ref;
    struct load_fit fit;
    bool is_wanted, is_ambiguous;
};

struct inquiry {
    struct placer *placer;
    struct raw_frame *frames;
    struct finding *findings;
    size_t count;
    bool is_evident;
    double caution; /* What the chances above are divided by. */
    struct arena *scratch;
};

/* Some frames, by number. Each pair is a number and the index of a frame. */
struct frame_set {
    struct pair *members;
    size_t count;
    struct distinct_pc *pcs;
    size_t *starts; /* For each pc, its first member; and then the count. */
    size_t pc_count;
    bool has_bare;
};

static struct frame_set frame_set_of(const struct inquiry *inquiry, struct pair *members,
                                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        members[i].key = inquiry->frames[members[i].value].number;
    sort_pairs(members, count, inquiry->scratch);
    struct frame_set set = {members,
                            count,
                            ARENA_ARRAY(inquiry->scratch, struct distinct_pc, count),
                            ARENA_ARRAY(inquiry->scratch, size_t, count + 1),
                            0,
                            false};
    for (size_t i = 0; i < count; i++) {
        const struct raw_frame *frame = &inquiry->frames[members[i].value];
        if (i == 0 || members[i].key != members[i - 1].key) {
            const bool is_first = members[i].value == 0;
            set.starts[set.pc_count] = i;
            set.pcs[set.pc_count++] =
                (struct distinct_pc){frame->number, is_first ? 0 : frame[-1].number,
                                     .is_return = frame->is_return == RETURN_YES};
        }
        set.has_bare |= frame->is_bare;
        set.pcs[set.pc_count - 1].is_exact |= frame->is_return == RETURN_NO;
    }
    set.starts[set.pc_count] = count;
    return set;
}

/* The first candidate to fit has a frame, unless it fits in two ways, or a rival does too. */
static bool record(const struct inquiry *inquiry, const struct frame_set *set,
                   const struct module_ref *ref, load_fit_vector fits)
{
    for (const struct load_fit *fit = fits.items; fits.count && fit < fits.items + fits.count;
         fit++) {
        for (size_t i = set->starts[fit->first]; i < set->starts[fit->end]; i++) {
            struct finding *finding = &inquiry->findings[set->members[i].value];
            if (finding->ref)
                finding->is_ambiguous |= finding->ref == ref || ref->standing == RIVAL;
            else
                finding->ref = ref, finding->fit = *fit;
        }
    }
    return fits.count > 0;
}

/* Returns whether any of the SET fit REF. It IS_NAMED if more than the options say that they are
 * that module's. */
static bool try_module(const struct inquiry *inquiry, const struct frame_set *set,
                       const struct module_ref *ref, struct lead lead, bool is_named)
{
    if (ref->is_relocatable || !module_is_sound(ref->binary))
        return false;
    const bool can_move = module_facts(ref->module)->type != ET_EXEC;
    const bool is_located = lead.has_bias || lead.has_base;
    struct load_query query = {ref,
                               set->pcs,
                               set->pc_count,
                               .has_bias = true,
                               .bias = lead.value - (lead.has_base ? ref->low : 0),
                               .are_all_in = lead.claim && !is_located,
                               .is_evident = is_located ? inquiry->is_evident || !set->has_bare
                                                        : inquiry->is_evident && !can_move,
                               .max_chance =
                                   (is_named ? MAX_NAMED_CHANCE : MAX_CHANCE) / inquiry->caution};
    if (is_named && query.is_evident)
        query.max_chance = INFINITY;
    if (record(inquiry, set, ref, load_address_find(inquiry->placer, &query, inquiry->scratch)))
        return true;
    query.has_bias = false;
    query.is_evident = inquiry->is_evident;
    return can_move && !is_located &&
           record(inquiry, set, ref, load_address_find(inquiry->placer, &query, inquiry->scratch));
}

static void follow(const struct inquiry *inquiry, const struct frame_set *set, struct lead lead)
{
    struct chooser *chooser = &inquiry->placer->chooser;
    const struct module_ref *ref = nullptr;
    if (lead.ref) {
        try_module(inquiry, set, lead.ref, lead, true);
    } else if (lead.claim) {
        for (size_t rank = 0; (ref = choose(chooser, lead.claim, rank))->module; rank++)
            if (try_module(inquiry, set, ref, lead, ref->standing != STRANGER) &&
                ref->standing != RIVAL)
                break;
    } else {
        for (size_t rank = 0;
             chooser->programs.count && (ref = choose(chooser, &any_program, rank))->module; rank++)
            try_module(inquiry, set, ref, lead, false);
    }
}

static struct lead lead_from_map(const struct inquiry *inquiry, const struct raw_frame *frame)
{
    struct placer *placer = inquiry->placer;
    const struct mapping *mapping =
        processes_mapping_at(&placer->processes, frame->task, frame->number);
    const struct module_claim *claim = mapping ? &mapping->load->claim : nullptr;
    if (!claim || !(inquiry->is_evident || chooser_can_find(&placer->chooser, claim)))
        return (struct lead){};
    const struct module_ref *ref = choose(&placer->chooser, claim, 0);
    uint64_t address = 0;
    return ref->module && ref->standing != STRANGER && ref_has_code(ref) &&
                   layout_address_of_offset(module_layout(ref->binary),
                                            frame->number + mapping->shift, &address)
               ? (struct lead){ref, .has_bias = true, .value = frame->number - address}
               : (struct lead){};
}

static struct lead lead_for(const struct inquiry *inquiry, const struct raw_frame *frame)
{
    struct placer *placer = inquiry->placer;
    const struct module_ref *program = chooser_program(&placer->chooser);
    if (placer->chooser.named && !program) {
        uint64_t address = frame->number;
        const struct module_ref *holder = space_find(placer->chooser.named, &address);
        return (struct lead){ref_module(holder) ? holder : nullptr, .has_bias = true,
                             .value = frame->number - address};
    }
    if (program && placer->load_address.is_known &&
        frame->number - placer->load_address.value <= program->high - program->low)
        return (struct lead){choose(&placer->chooser, &any_program, 0), .has_base = true,
                             .value = placer->load_address.value};
    const struct module_ref *ref = nullptr;
    for (size_t rank = 0; placer->load_at_cut.is_known && placer->chooser.programs.count &&
                          (ref = choose(&placer->chooser, &any_program, rank))->module;
         rank++)
        if (stamps_share_inode(&module_facts(ref->module)->stamp, &placer->file_at_cut) &&
            ref_holds(ref, frame->number - placer->load_at_cut.value))
            return (struct lead){ref, .has_bias = true, .value = placer->load_at_cut.value};
    const struct lead mapped = lead_from_map(inquiry, frame);
    if (mapped.ref)
        return mapped;
    /* The word beside a bare address may be no module at all. */
    const struct text name = frame->module.name;
    const bool is_likely = inquiry->is_evident && (!frame->is_bare || text_find(name, TEXT("/")) ||
                                                   text_find(name, TEXT(".so")));
    const bool is_named = name.size && frame->module.kind == MODULE_FILE &&
                          (is_likely || ((inquiry->is_evident || !frame->is_bare) &&
                                         chooser_can_find(&placer->chooser, &frame->module)));
    return (struct lead){.claim = is_named ? &frame->module : nullptr,
                         .has_base = frame->base != 0,
                         .value = frame->base};
}

static bool is_wanted(const struct placer *placer, const struct raw_frame *frame)
{
    const struct module_ref *program = chooser_program(&placer->chooser);
    if (frame->is_bare || frame->module.build_id.size)
        return frame->is_bare;
    if (placer->chooser.named && !program)
        return false;
    /* What was taken for an address in the program may be from when it ran. */
    return frame->kind == NUMBER_RUN_TIME ||
           (frame->kind == NUMBER_ADDRESS && frame->module.kind == MODULE_UNNAMED &&
            !ref_holds(program, frame->number));
}

static uint64_t hash_of(struct lead lead)
{
    return (uintptr_t)lead.ref + 3 * lead.value + (lead.claim ? text_hash(lead.claim->name) : 0);
}

static void follow_leads(const struct inquiry *inquiry)
{
    struct pair *members = ARENA_ARRAY(inquiry->scratch, struct pair, inquiry->count);
    size_t count = 0;
    for (size_t i = 0; i < inquiry->count; i++) {
        struct finding *finding = &inquiry->findings[i];
        if (!finding->is_wanted || finding->ref)
            continue;
        finding->lead = lead_for(inquiry, &inquiry->frames[i]);
        members[count++] = (struct pair){hash_of(finding->lead), i};
    }
    sort_pairs(members, count, inquiry->scratch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].key == members[first].key)
            end++;
        const struct lead lead = inquiry->findings[members[first].value].lead;
        const struct frame_set set = frame_set_of(inquiry, members + first, end - first);
        follow(inquiry, &set, lead);
    }
}

/* A number that lands outside the code was let off, but is no frame there. */
static void settle(struct raw_frame *frame, const struct finding *finding)
{
    const uint64_t address = frame->number - finding->fit.bias;
    if (!finding->ref || finding->is_ambiguous ||
        module_call_end(finding->ref->binary, address) == NOT_AFTER_CODE)
        return;
    frame->module.pinned = finding->ref;
    frame->kind = NUMBER_ADDRESS;
    frame->number = address;
    if (frame->is_return == RETURN_UNKNOWN ||
        (frame->is_return != RETURN_NO && finding->fit.is_less_one))
        frame->is_return = finding->fit.is_less_one ? RETURN_LESS_ONE : RETURN_UNLESS_INTERRUPTED;
}

static void locate(struct placer *placer, struct raw_frame *frames, size_t count, bool is_evident)
{
    struct arena *scratch = &placer->run_time_memory;
    ARENA_SCOPE(scratch);
    size_t first = 0;
    while (first < count && !is_wanted(placer, &frames[first]))
        first++;
    if (first == count || (!is_evident && count > MAX_UNMARKED))
        return;
    /* A hex dump has a run of numbers every few lines, and some would fit by chance. So each that
     * has come to nothing makes it harder for the next, and the chances for all of them add up to
     * little. */
    const double caution = is_evident ? 1 : 1 + (double)placer->idle_runs;
    struct inquiry inquiry = {placer, frames,     ARENA_ZEROS(scratch, struct finding, count),
                              count,  is_evident, caution,
                              scratch};
    for (size_t i = first; i < count; i++)
        inquiry.findings[i].is_wanted = is_wanted(placer, &frames[i]);
    follow_leads(&inquiry);

    /* Once some of them fit, they are a trace, and the rest need not prove that again. */
    for (size_t i = first; i < count && !inquiry.is_evident; i++)
        inquiry.is_evident = inquiry.findings[i].ref;
    placer->idle_runs += !inquiry.is_evident && count > 1;
    if (inquiry.is_evident && !is_evident)
        follow_leads(&inquiry);
    for (size_t i = first; i < count; i++) {
        settle(&frames[i], &inquiry.findings[i]);
        if (frames[i].module.pinned) {
            placer->load_at_cut = (struct maybe){true, inquiry.findings[i].fit.bias};
            placer->file_at_cut = module_facts(frames[i].module.pinned->module)->stamp;
        }
    }
}

void run_time_locate(struct placer *placer, struct raw_frame *frames, size_t count,
                     struct trace_state state)
{
    locate(placer, frames, count, state.is_evident);
    placer->load_at_cut.is_known &= !state.is_over;
}
