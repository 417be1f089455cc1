#include "space/load_address.h"

#include "space/convert.h"
#include "space/fit.h"

#include <math.h>
#include <sys/param.h>

enum {
    /* A trampoline, the frame after it, and the root of a coroutine. */
    MAX_STRAYS = 3,
    /* The code at the entry point makes its call within so many bytes. */
    ENTRY_SIZE = 64,
    FUNCTION_ALIGNMENT = 16,
    /* Among more than so many numbers, there is room for several fits. */
    NUMBERS_PER_TRY = 32,
    /* Without code, so many frames besides the entry point's must land in it. */
    MIN_COMPANY = 2,
};

/* Small programs have fewer calls, but have them in much the same places. */
static constexpr double MIN_PASS_RATE = 0.01;
/* No other fit is worth seeking for the frames of one with less of a chance than this. */
static constexpr double SURE_CHANCE = 1e-6;

struct search {
    struct placer *placer;
    const struct load_query *query;
    struct call_map *map; /* Null if the code is not known. */
    double pass_rate;
    double tries; /* How many loads the numbers get a chance at. */
    uint64_t entry;
};

/* One load, while it is being tried. */
struct trial {
    struct load_fit fit;
    double chance;
    bool reaches_entry;
    size_t strays[MAX_STRAYS], stray_count;
};

static uint64_t return_address(const struct search *search, const struct load_fit *fit,
                               uint64_t number)
{
    return instruction_address(search->query->ref, number - fit->bias + fit->is_less_one);
}

static const uint64_t *column_at(const struct search *search, uint64_t address)
{
    return search->map->columns[address % SMALLEST_PAGE]
               ?: module_call_column(search->query->ref->binary, address % SMALLEST_PAGE);
}

static bool follows_call(const struct search *search, uint64_t address)
{
    if (search->query->has_bias)
        return module_call_end(search->query->ref->binary, address) == CALL_ENDS_HERE;
    const uint64_t page = (address - search->map->start) / SMALLEST_PAGE;
    return page < search->map->page_count && column_at(search, address)[page / 64] >> page % 64 & 1;
}

/* Returns false if pc INDEX, which lands in the module, refutes the trial. */
static bool weigh(const struct search *search, struct trial *trial, size_t index)
{
    const struct distinct_pc *pc = &search->query->pcs[index];
    if (pc->is_exact)
        return true;
    const uint64_t address = return_address(search, &trial->fit, pc->number);
    const bool is_call = follows_call(search, address);
    if (is_call && address - search->entry <= ENTRY_SIZE && !search->query->has_bias) {
        trial->reaches_entry = true;
        return true;
    }
    const bool is_excused =
        !pc->is_return &&
        (!pc->before || !ref_holds(search->query->ref, pc->before - trial->fit.bias));
    /* A table of pointers has the starts of functions, many of which do follow a call. */
    const bool tells = is_call && (search->query->is_evident || address % FUNCTION_ALIGNMENT);
    /* Where either outcome will do, that is one more way for a chance fit to come about. */
    trial->chance *= (tells ? search->pass_rate : 1) * (is_excused ? 2 : 1);
    if (is_call || is_excused)
        return true;
    if (trial->stray_count == MAX_STRAYS)
        return false;
    trial->strays[trial->stray_count++] = index;
    return true;
}

static bool explains_strays(const struct search *search, const struct trial *trial)
{
    const struct module_ref *ref = search->query->ref;
    if (trial->stray_count && !module_prepare(ref->module))
        return false;
    for (size_t i = 0; i < trial->stray_count; i++) {
        const struct distinct_pc *stray = &search->query->pcs[trial->strays[i]];
        const uint64_t before = return_address(search, &trial->fit, stray->before);
        if (fit_caller(search->placer, ref, return_address(search, &trial->fit, stray->number)) !=
                FIT_NO_EVIDENCE &&
            !module_returns_from_signal(ref->binary, before))
            return false;
    }
    return true;
}

/* A symbol table, or another of pointers to functions. */
static bool is_table(const struct search *search, const struct load_fit *fit)
{
    const struct module_ref *ref = search->query->ref;
    size_t starts = 0;
    for (size_t i = fit->first; i < fit->end && module_prepare(ref->module); i++) {
        const uint64_t address = search->query->pcs[i].number - fit->bias;
        starts += fit_symbol_starting_at(search->placer, ref, address) != nullptr;
    }
    return starts > 1;
}

static bool lands(const struct load_query *query, const struct load_fit *fit, size_t index)
{
    return ref_holds(query->ref, query->pcs[index].number - fit->bias);
}

static size_t first_to_land(const struct load_query *query, uint64_t bias)
{
    size_t index = 0;
    while (index < query->count && !lands(query, &(struct load_fit){.bias = bias}, index))
        index++;
    return index;
}

/* Goes out from the pc at the fit's `first`, so that most wrong loads are soon done with. */
static bool passes(const struct search *search, struct trial *trial)
{
    const struct load_query *query = search->query;
    struct load_fit *fit = &trial->fit;
    for (fit->end = fit->first; fit->end < query->count && lands(query, fit, fit->end);)
        if (!weigh(search, trial, fit->end++))
            return false;
    while (fit->first > 0 && lands(query, fit, fit->first - 1))
        if (!weigh(search, trial, --fit->first))
            return false;
    if (fit->first == fit->end || (query->are_all_in && fit->end - fit->first < query->count))
        return false;

    /* A frame at the entry point leaves only one page to try. */
    const double pages = query->has_bias ? 1 : (double)search->map->page_count;
    trial->chance *= search->tries * (trial->reaches_entry ? search->pass_rate : pages);
    return trial->chance <= query->max_chance && explains_strays(search, trial) &&
           (query->is_evident || !is_table(search, fit));
}

/* Adds the FIT if it passes, and is new. Returns its end if it is sure, and else zero. */
static size_t try_load(const struct search *search, struct load_fit fit, load_fit_vector *fits,
                       struct arena *arena)
{
    struct trial trial = {fit, .chance = 1};
    if (!passes(search, &trial))
        return 0;
    for (size_t i = fits->count; i > 0 && fits->items[i - 1].end > trial.fit.first; i--)
        if (fits->items[i - 1].bias == fit.bias)
            return 0;
    VECTOR_PUSH(arena, fits, trial.fit);
    return trial.chance < SURE_CHANCE ? trial.fit.end : 0;
}

/* Whether enough pcs are near number INDEX for any fit to be unlikely enough. */
static bool has_company(const struct search *search, size_t index)
{
    const struct load_query *query = search->query;
    const uint64_t extent = query->ref->high - query->ref->low;
    double chance = search->tries * search->pass_rate;
    for (size_t i = index + 1; i < query->count && chance > query->max_chance &&
                               query->pcs[i].number - query->pcs[index].number <= extent;
         i++)
        chance *= search->pass_rate;
    return chance <= query->max_chance;
}

/* Some frame is the lowest of a fit to follow a call, so each is tried as that. */
static void try_pages(const struct search *search, size_t steps, load_fit_vector *fits,
                      struct arena *arena)
{
    const struct load_query *query = search->query;
    const struct call_map *map = search->map;
    for (size_t index = 0, next; index < query->count; index = next) {
        next = index + 1;
        const uint64_t number = query->pcs[index].number;
        const bool is_tried = !query->pcs[index].is_exact && has_company(search, index);
        for (size_t step = 0; is_tried && step < steps; step++) {
            const uint64_t address = instruction_address(query->ref, number + step);
            const uint64_t *column = column_at(search, address);
            for (size_t word = 0; word < howmany(map->page_count, 64); word++) {
                for (uint64_t bits = column[word]; bits; bits &= bits - 1) {
                    const uint64_t page = 64 * word + (uint64_t)__builtin_ctzll(bits);
                    const uint64_t bias =
                        address - address % SMALLEST_PAGE - map->start - page * SMALLEST_PAGE;
                    const size_t sure_end =
                        bias <= number
                            ? try_load(search, (struct load_fit){bias, step, index, index}, fits,
                                       arena)
                            : 0;
                    next = MAX(next, sure_end);
                }
            }
        }
    }
}

/* With no code to read, a load fits if all that land in the module land in code. */
static void try_blindly(const struct load_query *query, uint64_t bias, size_t least,
                        load_fit_vector *fits, struct arena *arena)
{
    struct load_fit fit = {bias, .first = first_to_land(query, bias)};
    for (fit.end = fit.first; fit.end < query->count && lands(query, &fit, fit.end); fit.end++)
        if (!layout_has_code_at(module_layout(query->ref->module),
                                query->pcs[fit.end].number - bias))
            return;
    if (fit.end - fit.first >= (query->are_all_in ? MAX(least, query->count) : least))
        VECTOR_PUSH(arena, fits, fit);
}

/* The call at the entry point never returns, so at most one instruction follows it. */
static void try_entry(const struct search *search, load_fit_vector *fits, struct arena *arena)
{
    const struct load_query *query = search->query;
    const struct symbol *start = module_prepare(query->ref->module)
                                     ? fit_symbol_at(search->placer, query->ref, search->entry)
                                     : nullptr;
    const uint64_t longest = fit_longest_step_back(query->ref);
    for (size_t i = 0; start && start->size && i < query->count; i++) {
        const uint64_t end = start->address + start->size, number = query->pcs[i].number;
        const uint64_t short_by = (end - number) % SMALLEST_PAGE;
        if (short_by <= longest && fits->count < 2)
            try_blindly(query, number + short_by - end, MIN_COMPANY + 1, fits, arena);
    }
}

load_fit_vector load_address_find(struct placer *placer, const struct load_query *query,
                                  struct arena *arena)
{
    const struct module_ref *ref = query->ref;
    const size_t steps = query->pcs[0].is_return ? 1 : 2;
    struct search search = {placer, query, module_call_map(ref->binary),
                            .tries = (double)(steps * howmany(query->count, NUMBERS_PER_TRY)),
                            .entry = module_facts(ref->binary)->entry};
    load_fit_vector fits = {};
    if (!search.map) {
        if (query->is_evident && query->has_bias)
            try_blindly(query, query->bias, 1, &fits, arena);
        else if (query->is_evident)
            try_entry(&search, &fits, arena);
        return fits;
    }

    search.pass_rate = MAX(search.map->pass_rate, MIN_PASS_RATE);
    if (!query->has_bias) {
        try_pages(&search, steps, &fits, arena);
        return fits;
    }
    const struct load_fit fit = {query->bias, .first = first_to_land(query, query->bias)};
    /* Both ways may pass, if no evidence is asked for. */
    double best = INFINITY;
    for (size_t step = 0; fit.first < query->count && step < steps; step++) {
        struct trial trial = {{fit.bias, step, fit.first, 0}, .chance = 1};
        if (passes(&search, &trial) && trial.chance < best) {
            best = trial.chance;
            fits.count = 0;
            VECTOR_PUSH(arena, &fits, trial.fit);
        }
    }
    return fits;
}
