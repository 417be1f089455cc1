#include "space/names.h"

#include "find/index_cache.h"
#include "find/kernel_tree.h"

struct text claim_file_name(const struct module_claim *claim)
{
    const struct text name = text_basename(claim->name);
    const char *member = text_find_last(name, '!');
    return claim->kind == MODULE_KERNEL ? TEXT("vmlinux")
           : member                     ? text_between(member + 1, text_end(name))
                                        : name;
}

bool file_is_called(struct text file, struct text name)
{
    return name.size && text_take(&file, name) &&
           (file.size == 0 || text_equals(file, TEXT(".debug")) ||
            text_equals(file, TEXT(".dbg")) || index_suffix_is(file));
}

bool kernel_file_is_called(struct text file, struct text name)
{
    char room[MAX_MODULE_NAME_SIZE], other_room[MAX_MODULE_NAME_SIZE];
    return text_find(file, TEXT(".ko")) &&
           text_equals(kernel_module_name(file, room), kernel_module_name(name, other_room));
}

bool path_is_c_library(struct text path)
{
    static const char *const prefixes[] = {"libc.", "libc-", "libpthread", "ld-musl"};
    const struct text name = text_basename(path);
    for (size_t i = 0; i < countof(prefixes); i++)
        if (text_starts_with(name, text_of(prefixes[i])))
            return true;
    return false;
}

bool claim_may_have_trampoline(const struct module_claim *claim)
{
    return path_is_c_library(claim->name) || claim->kind == MODULE_FILELESS;
}

bool name_is_trampoline(struct text name)
{
    return text_starts_with(name, TEXT("__")) &&
           (text_starts_with(name, TEXT("__restore")) ||
            text_ends_with(name, TEXT("sa_restorer")) || text_find(name, TEXT("sigreturn")) ||
            text_find(name, TEXT("sigtramp")));
}
