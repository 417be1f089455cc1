#include "output/crash.h"

#include "output/stem.h"

#include <endian.h>

/* Deeper than so many distinct functions, a stack makes no difference. */
enum { MAX_NAMES = 64 };

/* One level of a frame. */
struct step {
    const struct site *site;
    struct text stem; /* Empty if it has no name. */
    bool is_in_c_library;
};

typedef VECTOR(struct step) step_vector;

/* Each is a stem without its leading underscores; or, with a star, the start of one. */
static const char giving_up[] =
    " abort raise gsignal pthread_kill* kill tgkill assert* restore_rt kernel_rt_sigreturn"
    " libc_message* libc_fatal fortify_fail* chk_fail stack_chk_fail malloc_printerr"
    " std::terminate std::__terminate std::__throw_* gnu_cxx::__verbose_terminate_handler"
    " cxxabiv1::__terminate cxa_throw cxa_rethrow cxa_call_terminate clang_call_terminate"
    " std::__glibcxx_assert_fail core::panicking::* std::panicking::* std::sys::backtrace::*"
    " std::backtrace* std::process::abort rust_begin_unwind rustc::* rust_panic"
    " core::option::unwrap_failed core::option::expect_failed core::result::unwrap_failed"
    " sanitizer::* sanitizer_* asan::* asan_report_* ubsan::* ubsan_handle_* tsan::* msan::*"
    " google::LogMessage* absl::log_internal::* runtime.throw runtime.gopanic"
    " dump_stack* show_stack panic warn report_bug ";
static const char starting_up[] =
    " start libc_start_main* libc_start_call_main start_thread clone clone3 thread_start"
    " start_context execute_native_thread_routine std::sys::backtrace::__rust_begin_short_backtrace"
    " std::sys_common::backtrace::__rust_begin_short_backtrace runtime.main runtime.goexit"
    " ret_from_fork* ";

static bool is_listed(const char *list, struct text stem)
{
    text_take(&stem, TEXT("__GI_"));
    while (text_take(&stem, TEXT("_"))) {
    }
    const char key[] = {' ', stem.size ? stem.data[0] : '*', '\0'};
    for (const char *at = list; (at = strstr(at, key)); at++) {
        struct text word = {at + 1, strcspn(at + 1, " ")};
        if (text_drop(&word, TEXT("*")) ? text_starts_with(stem, word) : text_equals(stem, word))
            return true;
    }
    return false;
}

/* A function of the program's may be called `start` or `clone` too. */
static bool is_starting_up(const struct step *step)
{
    const bool is_common_word =
        text_equals(step->stem, TEXT("start")) || text_equals(step->stem, TEXT("clone"));
    return is_listed(starting_up, step->stem) && (!is_common_word || step->is_in_c_library);
}

/* The frames before the first that was interrupted are a handler's. */
static size_t past_handler(const struct stacks *stacks, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (stacks->frames.items[i].role == FRAME_INTERRUPTED)
            return i;
    return first;
}

/* Returns false if it has come to the last that counts. */
static bool add_steps(step_vector *steps, struct printer *printer, const struct site *site)
{
    const struct request *request = site_request(printer->batch, site);
    const struct answer answer = printer_answer(printer, request);
    struct step step = {site, .is_in_c_library = site_is_in_c_library(printer->batch, site)};
    struct level level = level_first(&answer);
    do {
        struct name *name = level.frame || answer_names_function(&answer)
                                ? readable_level_name(printer, &answer, &level, NAME_AS_LINKER)
                                : nullptr;
        const struct spelling *spelling = name ? name->memo ?: spell_name(printer, name) : nullptr;
        step.stem = stem_of(spelling ? (struct text){spelling->data, spelling->size} : site->symbol,
                            &printer->worker->scratch);
        if (is_starting_up(&step))
            return false;
        VECTOR_PUSH(&printer->worker->scratch, steps, step);
    } while (!text_equals(step.stem, TEXT("main")) && level_next(&level));
    return !text_equals(step.stem, TEXT("main"));
}

/* A frame without a name goes by its module. If none has one, they go by where they are in their
 * pages, which holds for one build. What the C library calls its own functions is not always known,
 * so those make no difference. */
static uint64_t sign(const struct batch *batch, const struct step *first, const struct step *end)
{
    bool has_names = false;
    for (const struct step *step = first; step < end; step++)
        has_names |= step->stem.size && !step->is_in_c_library;
    uint64_t parts[MAX_NAMES];
    size_t count = 0;
    for (const struct step *step = first; step < end && count < MAX_NAMES; step++) {
        const struct text name = step->stem.size ? step->stem : text_basename(step->site->module);
        if (has_names && (step->is_in_c_library || name.size == 0))
            continue;
        const bool has_place = !has_names && step->stem.size == 0;
        parts[count] =
            htole64(text_hash(name) +
                    (has_place ? site_request(batch, step->site)->address % (4 * KIB) : 0));
        size_t same = 0;
        while (parts[same] != parts[count])
            same++;
        count += same == count; /* So that the depth of a recursion makes no difference. */
    }
    return text_hash((struct text){(const char *)parts, count * sizeof *parts});
}

/* Of a trace that has been placed, a bare address in no known module is no failure: nothing says
 * what file it would take. */
static const struct site *first_unresolved(const struct batch *batch, const struct step *first,
                                           const struct step *end, bool is_placed)
{
    for (const struct step *step = first; step < end; step++) {
        const struct request *request = site_request(batch, step->site);
        if (request_miss(batch, request) != MISS_NONE && (request->ref || !is_placed))
            return step->site;
    }
    return nullptr;
}

struct crash crash_of(const struct printer *printer, size_t index)
{
    const struct batch *batch = printer->batch;
    const struct stacks *stacks = &batch->stacks;
    const size_t top = stacks->all.items[index].first_frame,
                 bottom = stacks_end_frame(stacks, index);
    bool is_placed = false;
    for (size_t i = top; i < bottom; i++)
        is_placed |= site_request(batch, stacks->frames.items[i].site)->ref != nullptr;

    struct printer own = *printer;
    ARENA_SCOPE(&own.worker->scratch);
    step_vector steps = {};
    for (size_t i = past_handler(stacks, top, bottom); i < bottom; i++)
        if (stacks->frames.items[i].role != FRAME_DOUBTFUL &&
            !add_steps(&steps, &own, stacks->frames.items[i].site))
            break;
    if (steps.count == 0)
        return (struct crash){};

    const struct step *first = steps.items, *end = steps.items + steps.count;
    while (end - 1 > first && end[-1].is_in_c_library)
        end--;
    for (const struct step *step = first; step + 1 < end; step++)
        first = is_listed(giving_up, step->stem) ? step + 1 : first;
    return (struct crash){sign(batch, first, end), first_unresolved(batch, first, end, is_placed)};
}
