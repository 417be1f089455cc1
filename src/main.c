/* addrsweep: turns many addresses into functions, source lines and inline stacks. */
#include "cli/session.h"

#include <errno.h>
#include <signal.h>

/* Binaries are mapped, so one that is cut short while we run faults when read. */
static void on_bus_error(int signal)
{
    (void)signal;
    report_fatal_from_signal("a file was cut short, or could not be read, while it was in use");
}

int main(int argc, char **argv)
{
    xmalloc_set_program_name(program_invocation_short_name);
    memory_tune();
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);

    struct arena arena = {0};
    struct options options;
    options_parse(&options, argc, argv, &arena);
    session_run(session_create(&options));
}
