/* addrsweep: turns many addresses into functions, source lines and inline stacks. */
#include "cli/make_index.h"
#include "cli/session.h"
#include "elf/guard.h"

#include <errno.h>

int main(int argc, char **argv)
{
    xmalloc_set_program_name(program_invocation_short_name);
    memory_tune();
    guard_install();

    struct arena arena = {};
    struct options options;
    options_parse(&options, argc, argv, &arena);
    if (options.makes_index)
        make_index_run(&options, &arena);
    session_run(session_create(&options));
}
