#include "space/wild_call.h"

#include "base/memory.h"
#include "space/tracee.h"

/* As DWARF numbers them. */
enum { STACK_POINTER = 7, REGISTER_COUNT = 16 };

struct restart {
    const struct module_set *set;
    Dwfl_Frame *state;
};

static bool read_word(const struct module_set *set, uint64_t address, uint64_t *word)
{
    if (!set->core)
        return tracee_read(set->process, address, word);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(set->core, i, &segment); i++) {
        const uint64_t offset = address - segment.p_vaddr;
        const Elf_Data *data =
            segment.p_type == PT_LOAD && offset < segment.p_filesz
                ? elf_getdata_rawchunk(set->core, (int64_t)(segment.p_offset + offset),
                                       sizeof *word, ELF_T_XWORD)
                : nullptr;
        if (data) {
            memcpy(word, data->d_buf, sizeof *word);
            return true;
        }
    }
    return false;
}

uint64_t wild_call_return_address(const struct module_set *set, Dwfl_Frame *state)
{
    Dwarf_Word top = 0;
    uint64_t word = 0;
    return dwfl_frame_reg(state, STACK_POINTER, &top) == 0 && read_word(set, top, &word) ? word : 0;
}

static pid_t next_thread(Dwfl *, void *restart, void **thread)
{
    const bool is_first = !*thread;
    *thread = restart;
    return is_first;
}

static bool read_memory(Dwfl *, Dwarf_Addr address, Dwarf_Word *word, void *restart)
{
    return read_word(((const struct restart *)restart)->set, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const struct restart *restart = context;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        Dwarf_Word value = 0;
        if (dwfl_frame_reg(restart->state, (unsigned)number, &value) != 0)
            continue;
        value += number == STACK_POINTER ? sizeof value : 0;
        dwfl_thread_state_registers(thread, number, 1, &value);
    }
    dwfl_thread_state_register_pc(thread,
                                  wild_call_return_address(restart->set, restart->state) - 1);
    return true;
}

static int lend_file(Dwfl_Module *, void **userdata, const char *, Dwarf_Addr, char **, Elf **elf)
{
    Elf *own = dwfl_module_getelf(((struct set_member *)*userdata)->handle, &(GElf_Addr){});
    *elf = own ? elf_begin(-1, ELF_C_READ, own) : nullptr;
    return -1;
}

int wild_call_unwind(struct module_set *set, Dwfl_Frame *state,
                     int (*callback)(Dwfl_Frame *state, void *context), void *context)
{
    static const Dwfl_Thread_Callbacks thread = {next_thread, .memory_read = read_memory,
                                                 set_registers};
    const Dwfl_Callbacks files = {lend_file, set->callbacks.find_debuginfo, nullptr, nullptr};
    Dwfl *handle = dwfl_begin(&files);
    for (struct set_member *member = set->members; member < set->members + set->count; member++) {
        void **userdata = nullptr;
        Dwfl_Module *twin =
            handle ? dwfl_report_module(handle, member->name, member->low, member->high) : nullptr;
        if (!dwfl_module_info(twin, &userdata, nullptr, nullptr, nullptr, nullptr, nullptr,
                              nullptr))
            xmalloc_failed(sizeof *member);
        *userdata = member;
    }
    dwfl_report_end(handle, nullptr, nullptr);
    const struct set_member *caller = module_set_find(set, wild_call_return_address(set, state));
    struct restart restart = {set, state};
    const int result = dwfl_attach_state(handle, dwfl_module_getelf(caller->handle, &(GElf_Addr){}),
                                         1, &thread, &restart)
                           ? dwfl_getthread_frames(handle, 1, callback, context)
                           : -1;
    dwfl_end(handle);
    return result;
}
