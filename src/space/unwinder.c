#include "space/unwinder.h"

#include "base/console.h"
#include "base/cursor.h"
#include "base/range_map.h"
#include "space/tracee.h"

/* As DWARF numbers them. No machine unwinds with more. */
enum { X86_64_STACK_POINTER = 7, MAX_REGISTERS = 160 };

struct unwinder {
    struct module_set *set;
    Dwfl_Callbacks callbacks;
    Dwfl *handle; /* Null until it is needed. */
    uint32_t word_size;
    struct cursor core;
    struct range_map segments; /* To their numbers in that. */
    struct arena arena;

    /* For the thread that is being started. */
    Dwfl_Frame *state;
    uint64_t pc, popped;
};

struct unwinder *unwinder_create(struct module_set *set, uint32_t word_size)
{
    struct unwinder *unwinder = MEMORY_NEW(struct unwinder, set, .word_size = word_size);
    if (!set->core)
        return unwinder;
    size_t size = 0;
    const char *bytes = elf_rawfile(set->core, &size);
    unwinder->core = cursor_of(bytes, size, elf_is_big_endian(set->core));
    range_vector ranges = {};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(set->core, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_vaddr + segment.p_filesz > segment.p_vaddr)
            VECTOR_PUSH(
                &unwinder->arena, &ranges,
                (struct range){segment.p_vaddr, segment.p_vaddr + segment.p_filesz, (uint64_t)i});
    unwinder->segments = range_map_of(ranges.items, ranges.count);
    struct arena scratch = {};
    range_map_flatten(&unwinder->segments, &unwinder->arena, &scratch);
    arena_destroy(&scratch);
    return unwinder;
}

void unwinder_forget(struct unwinder *unwinder)
{
    dwfl_end(unwinder->handle);
    unwinder->handle = nullptr;
}

void unwinder_destroy(struct unwinder *unwinder)
{
    unwinder_forget(unwinder);
    arena_destroy(&unwinder->arena);
    free(unwinder);
}

static bool read_word(const struct unwinder *unwinder, uint64_t address, uint64_t *word)
{
    if (!unwinder->set->core)
        return tracee_read(unwinder->set->process, address, unwinder->word_size, word);
    const uint64_t number = range_map_find(&unwinder->segments, address, &(uint64_t){UINT64_MAX});
    GElf_Phdr segment;
    if (number == RANGE_NONE || !gelf_getphdr(unwinder->set->core, (int)number, &segment))
        return false;
    struct cursor cursor = unwinder->core;
    cursor_skip(&cursor, segment.p_offset + (address - segment.p_vaddr));
    *word = cursor_unsigned(&cursor, unwinder->word_size);
    return !cursor.failed;
}

static pid_t next_thread(Dwfl *, void *unwinder, void **thread)
{
    const bool is_first = !*thread;
    *thread = unwinder;
    return is_first;
}

static bool read_memory(Dwfl *, Dwarf_Addr address, Dwarf_Word *word, void *unwinder)
{
    return read_word(unwinder, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const struct unwinder *unwinder = context;
    for (int number = 0; number < MAX_REGISTERS; number++) {
        Dwarf_Word value = 0;
        if (dwfl_frame_reg(unwinder->state, (unsigned)number, &value) != 0)
            continue;
        value += number == X86_64_STACK_POINTER ? unwinder->popped : 0;
        dwfl_thread_state_registers(thread, number, 1, &value);
    }
    dwfl_thread_state_register_pc(thread, unwinder->pc);
    return true;
}

static int lend_file(Dwfl_Module *, void **userdata, const char *, Dwarf_Addr, char **, Elf **elf)
{
    Elf *own = dwfl_module_getelf(((struct set_member *)*userdata)->handle, &(GElf_Addr){});
    *elf = own ? elf_begin(-1, ELF_C_READ, own) : nullptr;
    return -1;
}

static void begin(struct unwinder *unwinder)
{
    static const Dwfl_Thread_Callbacks thread = {next_thread, .memory_read = read_memory,
                                                 set_registers};
    struct module_set *set = unwinder->set;
    unwinder->callbacks =
        (Dwfl_Callbacks){lend_file, .find_debuginfo = set->callbacks.find_debuginfo};
    Dwfl *handle = unwinder->handle = dwfl_begin(&unwinder->callbacks);
    if (!handle)
        fatal("out of memory");
    for (struct set_member *member = set->members; member < set->members + set->count; member++) {
        Dwfl_Module *twin = dwfl_report_module(handle, member->name, member->low, member->high);
        void **userdata = nullptr;
        if (!dwfl_module_info(twin, &userdata, nullptr, nullptr, nullptr, nullptr, nullptr,
                              nullptr))
            fatal("out of memory");
        *userdata = member;
    }
    dwfl_report_end(handle, nullptr, nullptr);
    dwfl_attach_state(handle, set->core, 1, &thread, unwinder);
}

static int start(struct unwinder *unwinder, Dwfl_Frame *state, uint64_t pc, uint64_t popped,
                 frame_callback *callback, void *context)
{
    if (!unwinder->handle)
        begin(unwinder);
    unwinder->state = state;
    unwinder->pc = pc;
    unwinder->popped = popped;
    return dwfl_getthread_frames(unwinder->handle, 1, callback, context);
}

int unwinder_take_over(struct unwinder *unwinder, Dwfl_Frame *state, uint64_t pc,
                       frame_callback *callback, void *context)
{
    return start(unwinder, state, pc, 0, callback, context);
}

uint64_t unwinder_return_address(const struct unwinder *unwinder, Dwfl_Frame *state)
{
    Dwarf_Word top = 0;
    uint64_t word = 0;
    return dwfl_frame_reg(state, X86_64_STACK_POINTER, &top) == 0 && read_word(unwinder, top, &word)
               ? word
               : 0;
}

int unwinder_return(struct unwinder *unwinder, Dwfl_Frame *state, frame_callback *callback,
                    void *context)
{
    return start(unwinder, state, unwinder_return_address(unwinder, state) - 1, sizeof(uint64_t),
                 callback, context);
}
