#include "base/child.h"

#include "base/console.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PASSED_LINES = 20 };

int child_start(struct child *child, const char *const *arguments)
{
    int output[2];
    *child = (struct child){arguments[0], .errors = memfd_create("stderr", MFD_CLOEXEC)};
    if (child->errors < 0 || pipe2(output, O_CLOEXEC) != 0)
        fatal("cannot run %s: %s", child->name, strerror(errno));
    /* If whoever started us ignores this signal, no child would leave a status. */
    signal(SIGCHLD, SIG_DFL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->errors, STDERR_FILENO);
    const int error =
        posix_spawnp(&child->id, child->name, &actions, nullptr, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(output[1]);
    if (error == 0)
        return output[0];
    close(output[0]);
    close(child->errors);
    errno = error;
    return -1;
}

static void pass_errors_on(const struct child *child, struct messages *messages)
{
    lseek(child->errors, 0, SEEK_SET);
    FILE *errors = fdopen(child->errors, "r");
    char room[MAX_MESSAGE_SIZE];
    for (size_t i = 0; errors && i < MAX_PASSED_LINES && fgets(room, sizeof room, errors); i++) {
        const struct text line = text_trim(text_of(room));
        if (line.size)
            message_warning(messages, "%s: %.*s", child->name, TEXT_ARGUMENTS(line));
    }
    if (errors)
        fclose(errors);
}

bool child_finish(struct child *child, const char *subject, struct messages *messages)
{
    int status = 0;
    while (waitpid(child->id, &status, 0) < 0 && errno == EINTR) {
    }
    pass_errors_on(child, messages);
    if (WIFSIGNALED(status))
        message_error(messages, "%s: %s was killed by SIG%s", subject, child->name,
                      sigabbrev_np(WTERMSIG(status)) ?: "RT");
    else if (status)
        message_error(messages, "%s: %s failed with status %d", subject, child->name,
                      WEXITSTATUS(status));
    return status == 0;
}
