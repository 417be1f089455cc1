#include "space/threads.h"

#include "base/console.h"
#include "base/cursor.h"
#include "base/processors.h"
#include "find/advice.h"
#include "module/module_set.h"
#include "space/fit.h"
#include "space/tracee.h"
#include "space/unwinder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* Past this, it is a recursion that has used up the stack. */
    MAX_FRAMES = 16384,
    /* Of pr_cursig in a note of NT_PRSTATUS, on every machine. */
    SIGNAL_OFFSET = 12,
    TRACER_STACK_SIZE = 8 * MIB,
};

struct unwinding {
    struct placer *placer;
    struct space *space;
    struct module_set *set;
    uint16_t machine;
    struct unwinder *unwinder;
    struct arena *arena;
    thread_vector threads;

    /* Finding a debug file may take a download, for which no thread is to be kept waiting. */
    bool may_start_over; /* One is being held, and so the modules are only noted. */
    enum { UNSOUGHT, NOTED, SOUGHT } * debug_files; /* For each member. */
};

static const char *keep(const struct unwinding *unwinding, char *string)
{
    AUTO_FREE char *owned = string;
    return arena_string(unwinding->arena, owned);
}

static const char *call_frames_file(const struct unwinding *unwinding, size_t index)
{
    if (unwinding->may_start_over && unwinding->debug_files[index] != SOUGHT) {
        unwinding->debug_files[index] = NOTED;
        return nullptr;
    }
    unwinding->debug_files[index] = SOUGHT;
    struct module *module = space_module(unwinding->space, index)->module;
    return module && module_prepare(module) ? module_call_frames_file(module) : nullptr;
}

/* libdwfl asks when .eh_frame has nothing for an address. It would inflate all of a debug file's
 * sections, so it gets one only if that has .debug_frame; and never a second, for dwz. */
static int offer_call_frames(Dwfl_Module *handle, void **userdata, const char *, Dwarf_Addr,
                             const char *, const char *, GElf_Word, char **name)
{
    const struct set_member *member = *userdata;
    const char *offered = nullptr;
    dwfl_module_info(handle, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &offered);
    const char *path =
        member && !offered
            ? call_frames_file(member->set->unwinding, (size_t)(member - member->set->members))
            : nullptr;
    if (path)
        *name = xstrdup(path);
    errno = 0;
    return path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static bool is_code(const struct unwinding *unwinding, uint64_t address)
{
    const struct module_ref *ref = space_find(unwinding->space, &address);
    return ref && (!ref->module || module_call_end(ref->binary, address + 1) != NOT_AFTER_CODE);
}

static bool is_wild_call(const struct unwinding *unwinding, Dwfl_Frame *state, uint64_t pc)
{
    uint64_t caller =
        is_code(unwinding, pc) ? 0 : unwinder_return_address(unwinding->unwinder, state);
    const struct module_ref *ref = caller ? space_find(unwinding->space, &caller) : nullptr;
    return ref_module(ref) && ref->machine == EM_X86_64 &&
           module_call_end(ref->binary, caller) == CALL_ENDS_HERE;
}

static int add_frame(Dwfl_Frame *state, void *context)
{
    struct unwinding *unwinding = context;
    struct thread_stack *stack = &unwinding->threads.items[unwinding->threads.count - 1];
    Dwarf_Addr pc = 0;
    bool is_exact = false;
    if (!dwfl_frame_pc(state, &pc, &is_exact))
        return -1;
    const bool is_restart = stack->frames.count && stack->frames.count == stack->wild_call;
    VECTOR_PUSH(unwinding->arena, &stack->frames,
                (struct thread_frame){pc + is_restart, is_exact && !is_restart});
    if (stack->frames.count == MAX_FRAMES)
        return DWARF_CB_ABORT;
    if (!is_exact || stack->wild_call || !is_wild_call(unwinding, state, pc))
        return DWARF_CB_OK;
    stack->wild_call = stack->frames.count;
    return unwinder_return(unwinding->unwinder, state, add_frame, unwinding) ?: DWARF_CB_ABORT;
}

static int take_over(Dwfl_Frame *state, void *context)
{
    const struct unwinding *unwinding = context;
    Dwarf_Addr pc = 0;
    return !dwfl_frame_pc(state, &pc, nullptr) ? -1
           : unwinder_take_over(unwinding->unwinder, state, pc, add_frame, context) ?: DWARF_CB_ABORT;
}

/* Returns zero, or why the thread cannot be stopped. */
static int unwind(struct unwinding *unwinding, Dwfl_Thread *thread, struct thread_stack *stack)
{
    *stack = (struct thread_stack){.id = (uint32_t)dwfl_thread_tid(thread)};
    struct tracee tracee = {};
    const int error = unwinding->set->core ? 0 : tracee_stop(&tracee, (pid_t)stack->id);
    if (error)
        return error;
    /* On AArch64 only libdwfl's own reader knows which bits of a return address are
     * its signature. */
    const bool is_ours = unwinding->machine != EM_AARCH64;
    unwinding->may_start_over = is_ours && tracee.id;
    const int result = dwfl_thread_getframes(thread, is_ours ? take_over : add_frame, unwinding);
    stack->problem =
        stack->frames.count == MAX_FRAMES ? "the rest is left out: the limit is 16,384 frames"
        : result < 0 ? keep(unwinding, string_format("the stack ends early: %s",
                                                     dwfl_errmsg(-1) ?: "it cannot be read"))
                     : nullptr;
    tracee_resume(&tracee);
    unwinding->may_start_over = false;
    return 0;
}

/* Returns whether any of them has .debug_frame. */
static bool seek_noted_files(const struct unwinding *unwinding)
{
    bool has_found = false;
    for (size_t i = 0; i < unwinding->set->count; i++)
        has_found |= unwinding->debug_files[i] == NOTED && call_frames_file(unwinding, i);
    return has_found;
}

static int add_thread(Dwfl_Thread *thread, void *context)
{
    struct unwinding *unwinding = context;
    VECTOR_PUSH(unwinding->arena, &unwinding->threads, (struct thread_stack){});
    struct thread_stack *stack = &unwinding->threads.items[unwinding->threads.count - 1];
    int error = 0;
    while (!(error = unwind(unwinding, thread, stack)) && seek_noted_files(unwinding))
        unwinder_forget(unwinding->unwinder);
    unwinding->threads.count -= error == ESRCH;
    if (error)
        stack->problem =
            keep(unwinding, string_format("it cannot be stopped: %s", strerror(error)));
    return DWARF_CB_OK;
}

static void *add_threads(void *context)
{
    const struct unwinding *unwinding = context;
    if (dwfl_getthreads(unwinding->set->handle, add_thread, context) != 0)
        message_error(unwinding->placer->messages, "cannot list every thread: %s",
                      dwfl_errmsg(-1) ?: "unknown error");
    return nullptr;
}

static bool can_unwind(const struct module_ref *ref)
{
    return ref_has_binary(ref) ||
           (ref->module && module_prepare(ref->module) && module_call_frames_file(ref->module));
}

/* Without call frame information, libdwfl takes a register for a frame pointer. What comes of that
 * is believed only as long as each address follows a call, and even then a caller may
 * be missing. */
static void review(const struct unwinding *unwinding, struct thread_stack *stack)
{
    struct placer *placer = unwinding->placer;
    const char *gap = nullptr;
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct thread_frame frame = stack->frames.items[i];
        uint64_t address = frame.pc - !frame.is_exact;
        const struct module_ref *ref = space_find(unwinding->space, &address);
        if (ref && !gap && !can_unwind(ref)) {
            const struct advice advice =
                advise(unwinding->set->finder, SUPPLY_SYMBOLS | SUPPLY_SYSROOT | SUPPLY_SERVER);
            gap = keep(
                unwinding,
                string_format(
                    "callers of #%zu may be missing, since unwinding takes the binary of %s: %s", i,
                    ref->name, advice.text));
        } else if (!ref && !gap && i + 1 != stack->wild_call) {
            gap =
                keep(unwinding,
                     string_format("callers of #%zu may be missing, since it is in no module", i));
        }
        if (!frame.is_exact && ref_module(ref) && module_prepare(ref->module) &&
            fit_caller(placer, ref, address + 1) == MISFIT_CALL) {
            stack->frames.count = i;
            stack->problem = "the stack ends early: the next address in it follows no call";
        }
    }
    stack->problem = gap ?: stack->problem;
}

/* The first thread of a core dump is the one that had the signal. */
static const char *signal_of(const struct unwinding *unwinding)
{
    Elf *core = unwinding->set->core;
    GElf_Phdr segment;
    for (int i = 0; core && gelf_getphdr(core, i, &segment); i++) {
        Elf_Data *notes = segment.p_type == PT_NOTE
                              ? elf_getdata_rawchunk(core, (int64_t)segment.p_offset,
                                                     segment.p_filesz, ELF_T_NHDR)
                              : nullptr;
        GElf_Nhdr note;
        for (size_t at = 0, name, body;
             notes && (at = gelf_getnote(notes, at, &note, &name, &body));) {
            if (note.n_type != NT_PRSTATUS)
                continue;
            struct cursor cursor = cursor_of((const char *)notes->d_buf + body, note.n_descsz,
                                             elf_is_big_endian(core));
            cursor_skip(&cursor, SIGNAL_OFFSET);
            const int number = cursor_u16(&cursor);
            return number == 0 || number == SIGSTOP ? nullptr
                   : sigabbrev_np(number)
                       ? keep(unwinding, string_format("SIG%s", sigabbrev_np(number)))
                       : keep(unwinding, string_format("%d", number));
        }
    }
    return nullptr;
}

thread_vector threads_unwind(struct placer *placer, struct arena *arena)
{
    struct space *space = placer->chooser.named;
    struct module_set *set = space_set(space);
    GElf_Ehdr header = {};
    for (size_t i = 0; !gelf_getehdr(set->core, &header) && !header.e_machine && i < set->count;
         i++)
        header.e_machine = space_module(space, i)->machine;
    struct unwinding unwinding = {
        placer,
        space,
        set,
        header.e_machine,
        unwinder_create(set, space_address_width(space) / 2),
        arena,
        .debug_files = ARENA_ZEROS(arena, typeof(*unwinding.debug_files), set->count)};
    set->unwinding = &unwinding;
    set->callbacks.find_debuginfo = offer_call_frames;
    if (set->core && dwfl_core_file_attach(set->handle, set->core) < 0)
        fatal("cannot read the threads of %s: %s", set->container.path,
              dwfl_errmsg(-1) ?: "it is cut short or damaged");
    /* A thread that could not be stopped in time is let go only when its tracer ends. */
    pthread_t tracer;
    if (set->core || !processors_start_thread(&tracer, TRACER_STACK_SIZE, add_threads, &unwinding))
        add_threads(&unwinding);
    else
        pthread_join(tracer, nullptr);
    set->callbacks.find_debuginfo = module_set_find_no_debug_file;
    set->unwinding = nullptr;
    unwinder_destroy(unwinding.unwinder);

    for (size_t i = 0; i < unwinding.threads.count; i++) {
        struct thread_stack *stack = &unwinding.threads.items[i];
        stack->signal = i == 0 ? signal_of(&unwinding) : nullptr;
        review(&unwinding, stack);
        if (stack->frames.count == 0)
            message_error(placer->messages, "a thread has no frames: %s",
                          stack->problem ?: "it has no stack");
    }
    return unwinding.threads;
}
