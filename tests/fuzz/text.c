/* Fuzzes the readers of text, through whole sessions. FUZZ_INPUT says which: syntax, perf or
 * crash. An input is a byte that picks the options, and then the text. The working directory
 * holds a binary called app, and is the sysroot, so that no other file is opened. */
#include "base/console.h"
#include "cli/session.h"
#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

static const struct {
    const char *input, *arguments;
} commands[] = {
    {"syntax", "addrsweep -afixFC -e app"},
    {"syntax", "addrsweep --format=json --return-addresses --prefix-map=/=x -e app"},
    {"syntax", "addr2line -afipC -e app"},
    {"syntax", "llvm-symbolizer -ap"},
    {"syntax", "llvm-addr2line -fi --output-style=JSON -e app"},
    {"perf", "addrsweep --perf --source-lines"},
    {"perf", "addrsweep --perf --format=folded -e app"},
    {"perf", "addrsweep --perf --format=top --short-names --context=0 -e app"},
    {"perf", "addrsweep --perf --format=json -e app"},
    {"crash", "addrsweep --annotate"},
    {"crash", "addrsweep --annotate -e app"},
    {"crash", "addrsweep --annotate --format=json --context=1 -e app"},
    {"crash", "addrsweep --annotate --format=top --strict --load-address=0x55da402b0000 -e app"},
};

static struct session *sessions[countof(commands)];
static size_t session_count;
static int input;
static char *input_path;

int LLVMFuzzerInitialize(const int *, char **const *)
{
    for (size_t i = 0; i < countof(commands); i++) {
        if (strcmp(commands[i].input, getenv("FUZZ_INPUT") ?: "") != 0)
            continue;
        char **words = buildargv(commands[i].arguments);
        struct options *options = xmalloc(sizeof *options);
        optind = 0;
        options_parse(options, countargv(words), words, xcalloc(1, sizeof(struct arena)));
        options->sysroot = ".";
        options->no_debuginfod = true;
        options->jobs = 1;
        sessions[session_count++] = session_create(options);
    }
    if (session_count == 0)
        fatal("FUZZ_INPUT must be syntax, perf or crash");
    input = memfd_create("input", 0);
    input_path = string_format("/proc/self/fd/%d", input);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* UTF-16 and perf's binary format end the process, as they should. */
    if (size < 2 || data[1] >= 0xfe || memmem(data, size, "PERFILE2", 8))
        return 0;
    if (ftruncate(input, 0) != 0 || pwrite(input, data + 1, size - 1, 0) != (ssize_t)size - 1)
        abort();
    session_read(sessions[data[0] % session_count], input_path, false);
    return 0;
}
