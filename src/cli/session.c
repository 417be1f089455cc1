#include "cli/session.h"

#include "cli/tally.h"
#include "cli/writer.h"

#include <errno.h>
#include <unistd.h>

enum {
    EXIT_STRICT = 2,
    /* After so many batches, this is a conversation, which leaves other threads idle. */
    MANY_BATCHES = 4,
    CONVERSATION_MEMORY = 4 * MIB,
};

struct session {
    const struct options *options;
    struct report report;
    struct context context;
    struct catalog catalog;
    struct style style;
    struct filter *filter;
    struct reader reader;
    struct batch batch;
    struct writer writer;
    struct tally tally;
    uint64_t batch_count;
    struct share warming;
};

static void warm(void *context, struct worker *worker)
{
    (void)context, (void)worker;
    memory_warm(CONVERSATION_MEMORY);
}

/* Takes what it can off the path from each question to its answer. */
static void settle_in(struct session *session)
{
    session->warming = (struct share){warm, .vacancies = 1};
    pool_offer(session->context.worker->pool, &session->warming);
    struct module *module = catalog_chosen_module(&session->catalog);
    if (module)
        module_watch(module);
}

static void answer_batch(struct session *session, bool is_last)
{
    const size_t count = session->filter->seal(session->filter, &session->batch, is_last);
    batch_resolve(&session->batch, &session->context, is_last);
    writer_print(&session->writer, &session->batch, count, session->context.worker);
    tally_add(&session->tally, &session->batch);
    batch_clear(&session->batch);
    if (++session->batch_count == MANY_BATCHES)
        settle_in(session);
}

static void answer_arguments(struct session *session, const string_vector *addresses, bool is_last)
{
    for (size_t i = 0; i < addresses->count; i++) {
        const struct text text = text_of(addresses->items[i]);
        session->filter->take(session->filter,
                              &(struct line){text, text, LINE_WHOLE, "<arguments>", i + 1},
                              &session->batch);
    }
    answer_batch(session, is_last);
}

void session_read(struct session *session, const char *path, bool is_last)
{
    struct reader *reader = &session->reader;
    reader_open(reader, path);
    do {
        reader_fill(reader);
        struct line line;
        while (batch_go_on(&session->batch) && reader_next(reader, &line))
            session->filter->take(session->filter, &line, &session->batch);
        answer_batch(session, is_last && reader_is_done(reader));
    } while (!reader_is_done(reader));
}

/* A wrong name must stop the run before there is any output. */
static void check_paths(const struct options *options)
{
    for (size_t i = 0; i < options->inputs.count; i++)
        if (strcmp(options->inputs.items[i], "-") != 0 &&
            access(options->inputs.items[i], R_OK) != 0)
            report_fatal("%s: %s", options->inputs.items[i], strerror(errno));
    if (options->sysroot && access(options->sysroot, X_OK) != 0)
        report_fatal("%s: %s", options->sysroot, strerror(errno));
}

struct session *session_create(const struct options *options)
{
    struct session *session = xcalloc(1, sizeof *session);
    session->options = options;
    check_paths(options);
    /* This way, it holds for libdwfl's own searches too. */
    if (options->no_debuginfod || !HAVE_DEBUGINFOD)
        unsetenv("DEBUGINFOD_URLS");

    const bool is_asked = options->strict || options->stats;
    session->tally = tally_start(is_asked);
    session->report.hints = is_asked || isatty(STDERR_FILENO);
    session->context = (struct context){
        .search = {options->debuginfo_path, options->sysroot, .report = &session->report},
        .report = &session->report,
        .worker = pool_create(options->jobs),
    };
    const bool has_offsets = options->rules.file_offsets || options->create_filter;
    session->catalog = (struct catalog){
        &session->context, has_offsets ? ARTIFACT_BINARY : ARTIFACT_DEBUG_FILE, .space = NULL};
    if (options->build_id)
        catalog_choose_build_id(&session->catalog, text_of(options->build_id));
    else if (options->has_space)
        catalog_choose_space(&session->catalog, &options->space);

    session->style = options->style;
    if (session->catalog.space)
        session->style.address_width = space_address_width(session->catalog.space);
    session->filter =
        options->create_filter
            ? options->create_filter(&session->catalog)
            : options->create_records(&session->catalog, &options->rules, options->format);
    batch_init(&session->batch, options->needs);
    session->writer = (struct writer){
        .style = &session->style, .filter = session->filter, .report = &session->report};
    reader_init(&session->reader, session->filter->batch_size);
    return session;
}

void session_run(struct session *session)
{
    const struct options *options = session->options;
    const string_vector *inputs = &options->inputs;
    if (options->addresses.count)
        answer_arguments(session, &options->addresses, inputs->count == 0);
    else if (inputs->count == 0)
        session_read(session, "-", true);
    for (size_t i = 0; i < inputs->count; i++)
        session_read(session, inputs->items[i], i + 1 == inputs->count);
    writer_finish(&session->writer, session->context.worker);

    tally_clear_progress(&session->tally);
    const bool is_complete = !options->strict || tally_check_strict(&session->tally);
    if (options->stats)
        tally_print_stats(&session->tally, &session->report);
    exit(session->report.failed ? EXIT_FAILURE : is_complete ? EXIT_SUCCESS : EXIT_STRICT);
}
