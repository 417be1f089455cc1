#include "cli/session.h"

#include "base/console.h"
#include "cli/tally.h"
#include "input/list/run.h"
#include "output/writer.h"
#include "resolve/resolve.h"
#include "space/placer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    EXIT_STRICT = 2,
    /* After so many batches, this is a conversation, which leaves other threads idle. */
    MANY_BATCHES = 4,
    CONVERSATION_MEMORY = 4 * MIB,
};

struct session {
    const struct options *options;
    struct messages messages;
    struct catalog catalog;
    struct placer placer;
    struct lines lines;
    struct reader *reader;
    struct batch batch;
    struct style style;
    struct writer writer;
    struct tally tally;
    struct offer warming;
    bool suggests_index;
    bool is_rehearsal; /* This is a child process: see find/download.h. */
};

static pid_t fork_rehearsal(void *context)
{
    struct session *session = context;
    const pid_t child = pool_fork(session->catalog.loader.worker);
    if (child != 0)
        return child;
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0 || dup2(nowhere, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    session->is_rehearsal = session->lines.is_frozen = true;
    return 0;
}

static void end_any_rehearsal(void *context)
{
    const struct session *session = context;
    if (session->is_rehearsal)
        _exit(EXIT_SUCCESS);
}

/* Takes page faults off the path from each question to its answer. */
static void warm(void *, struct worker *)
{
    memory_warm(CONVERSATION_MEMORY);
}

static void begin_batch(struct session *session)
{
    if (session->reader->begin)
        session->reader->begin(session->reader, &session->batch);
}

static void end_batch(struct session *session, bool is_last)
{
    struct batch *batch = &session->batch;
    batch->is_last = is_last;
    if (session->reader->end)
        session->reader->end(session->reader, batch);
    end_any_rehearsal(session);
    batch_resolve(batch);
    end_any_rehearsal(session);
    writer_print(&session->writer, batch);
    end_any_rehearsal(session);
    tally_add(&session->tally, batch);
    if (session->options->strict && session->options->has_traces) {
        const struct printer printer = writer_printer(&session->writer, batch);
        tally_judge_traces(&session->tally, &printer);
    }
    const char *slow = session->suggests_index ? batch_slow_module(batch) : nullptr;
    if (slow) {
        session->suggests_index = false;
        message_warning(&session->messages,
                        "later runs will be much quicker after: addrsweep --make-index %s", slow);
    }
    batch_clear(batch);
    if (is_last)
        return;

    chooser_end_batch(&session->placer.chooser);
    catalog_end_batch(&session->catalog);
    if (session->catalog.loader.batch_number == MANY_BATCHES + 1) {
        session->warming = (struct offer){warm, .vacancies = 1};
        pool_offer(batch->worker, &session->warming);
    }
}

static void read_arguments(struct session *session, const string_vector *addresses, bool is_last)
{
    for (size_t next = 0; next < addresses->count;) {
        begin_batch(session);
        do {
            const struct text text = text_of(addresses->items[next++]);
            session->reader->take(
                session->reader,
                &(struct line){text, text, LINE_WHOLE, "<arguments>", next, nullptr},
                &session->batch);
        } while (next < addresses->count && batch_go_on(&session->batch));
        end_batch(session, is_last && next == addresses->count);
    }
}

void session_read(struct session *session, const char *path, bool is_last)
{
    struct lines *lines = &session->lines;
    struct reader *reader = session->reader;
    end_any_rehearsal(session);
    lines_open(lines, path, reader->open ? reader->open(reader, path) : -1);
    do {
        const double held_until = reader->deadline ? reader->deadline(reader) : INFINITY;
        const double idle_until = catalog_deadline(&session->catalog);
        lines_fill(lines, MIN(held_until, idle_until));
        const char *kind = reader->needs_text ? lines_refuse_binary(lines) : nullptr;
        if (kind)
            message_error(&session->messages, "%s: is %s", lines->source, kind);
        begin_batch(session);
        struct line line;
        for (uint64_t reads = lines->read_count;
             batch_go_on(&session->batch) && lines_next(lines, &line); reads = lines->read_count) {
            if (lines->read_count != reads)
                chooser_look_afresh(&session->placer.chooser);
            reader->take(reader, &line, &session->batch);
            if (reader->run_module)
                run_take(lines, reader->run_module, &session->batch);
        }
        lines_end_batch(lines);
        end_batch(session, is_last && lines_is_done(lines));
    } while (!lines_is_done(lines));
    if (reader->close)
        reader->close(reader);
}

/* Whoever names a core dump and has no addresses is after its stacks. */
static void read_standard_input(struct session *session)
{
    static const char hint[] =
        "addresses are read from standard input; for the stacks of the threads, use --backtrace";
    const struct options *options = session->options;
    const bool has_threads = !options->explains && (options->space.kind == SPACE_CORE ||
                                                    options->space.kind == SPACE_PROCESS);
    if (has_threads && isatty(STDIN_FILENO))
        message_warning(&session->messages, hint);
    session_read(session, "-", true);
    if (has_threads && session->lines.line_count == 0)
        message_warning(&session->messages, hint);
}

/* A wrong name must stop the run before there is any output. */
static void check_paths(const struct options *options)
{
    for (size_t i = 0; i < options->inputs.count; i++)
        if (strcmp(options->inputs.items[i], "-") != 0 &&
            access(options->inputs.items[i], R_OK) != 0)
            fatal("%s: %s", options->inputs.items[i], strerror(errno));
}

static struct space *open_named(struct session *session, const struct space_spec *spec)
{
    char *problem = nullptr;
    struct space *space = space_open(&session->catalog, spec, &problem);
    if (!space)
        fatal("%s", problem);
    chooser_name(&session->placer.chooser, space);
    return space;
}

struct session *session_create(const struct options *options)
{
    check_paths(options);
    const bool is_asked = options->strict || options->stats;
    struct session *session =
        MEMORY_NEW(struct session, options, .style = options->style, .tally = tally_start(is_asked),
                   .suggests_index = options->suggests_index && isatty(STDERR_FILENO));
    struct messages *messages = &session->messages;
    messages_init(messages, is_asked || options->explains || isatty(STDERR_FILENO));
    struct worker *worker = pool_create(options->jobs);
    struct finder finder = options_finder(options, messages, worker);
    /* A child would stop the same threads, and read on in the same list of them. */
    if (!options->space.is_unwound || options->space.kind != SPACE_PROCESS)
        finder.rehearsal = (struct rehearsal){fork_rehearsal, end_any_rehearsal, session};
    catalog_init(&session->catalog, &finder, worker);
    placer_init(&session->placer, &session->catalog, options->space.preferred);
    if (options->has_space)
        session->style.address_width = space_address_width(open_named(session, &options->space));
    for (size_t i = options->other_programs.count; i-- > 0;)
        open_named(session, &(struct space_spec){.executable = options->other_programs.items[i]});

    session->reader = options->create_reader(&(struct reader_setup){
        &session->placer, messages, &options->rules, worker->pool, !options->report->print_line});
    lines_init(&session->lines, session->reader->batch_size, session->reader->digester, worker);
    struct needs needs = options->report->needs(&session->style);
    needs.sources = session->style.has_context;
    batch_init(&session->batch, needs, &session->catalog);
    writer_init(&session->writer, options->report, &session->style, messages);
    /* What was seen while setting up is old by the time that any input comes. */
    chooser_look_afresh(&session->placer.chooser);
    return session;
}

void session_run(struct session *session)
{
    const struct options *options = session->options;
    const string_vector *inputs = &options->inputs;
    read_arguments(session, &options->addresses, inputs->count == 0);
    if (!session->reader->take)
        end_batch(session, true);
    else if (options->addresses.count == 0 && inputs->count == 0)
        read_standard_input(session);
    for (size_t i = 0; i < inputs->count; i++)
        session_read(session, inputs->items[i], i + 1 == inputs->count);
    writer_finish(&session->writer, session->batch.worker);

    tally_clear_progress(&session->tally);
    const bool is_complete =
        !options->strict ||
        (options->has_traces ? tally_check_traces : tally_check_strict)(&session->tally);
    if (options->stats)
        tally_print_stats(&session->tally, &session->catalog.loader);
    exit(session->messages.has_failed ? EXIT_FAILURE : is_complete ? EXIT_SUCCESS : EXIT_STRICT);
}
