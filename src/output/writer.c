#include "output/writer.h"

#include "base/console.h"
#include "output/prefetch.h"
#include "resolve/resolve.h"

#include <sys/param.h>

enum {
    /* Enough to make one write cheap, and little enough to stay in the cache. */
    ITEMS_PER_PIECE = 512,
    /* Every piece checks all the files of the batch, so with more it has to be longer: by much at
     * first, and then by as little as keeps the checks linear. */
    MANY_ITEMS_PER_CHECK = 256,
    LONG_PIECE = 4096,
    ITEMS_PER_CHECK = 16,
    FRAMES_PER_STACK = 16,
};

/* Piece N is formatted into slot N % slot_count. Whoever completes the piece that
 * is due writes it, and any that follow; so no thread waits for its turn. */
struct printing {
    struct writer *writer;
    const struct batch *batch;
    size_t first, end, piece_size; /* In items: requests, lines or sites. */
    size_t slot_count;

    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t written;
    bool is_writing;
    bool is_stopped; /* A file has changed. */
    bool is_complete[WRITER_SLOTS];
};

void writer_init(struct writer *writer, const struct report *report, const struct style *style,
                 struct messages *messages)
{
    *writer = (struct writer){report, style, .messages = messages};
    for (size_t i = 0; i < WRITER_SLOTS; i++)
        writer->slots[i].text.arena = &writer->slots[i].arena;
    if (report->print_profile)
        profile_init(&writer->profile,
                     MAX(report->detail, style->source_lines ? PROFILE_LINES : PROFILE_FUNCTIONS));
}

static struct printer printer_for(struct writer *writer, struct buffer *out,
                                  const struct batch *batch, struct worker *worker)
{
    return (struct printer){out,
                            writer->style,
                            writer->report->escape,
                            batch,
                            worker,
                            writer->messages,
                            nullptr,
                            .excerpts = &writer->excerpts};
}

struct printer writer_printer(struct writer *writer, const struct batch *batch)
{
    return printer_for(writer, &writer->slots[0].text, batch, batch->worker);
}

static size_t item_count(const struct report *report, const struct batch *batch)
{
    return report->print_record  ? batch->requests.count
           : report->print_line  ? batch->stacks.lines.count
           : report->print_stack ? batch->stacks.all.count
                                 : batch->stacks.sites.count;
}

static void print_items(const struct writer *writer, struct printer *printer, size_t first,
                        size_t end)
{
    const struct report *report = writer->report;
    const struct batch *batch = printer->batch;
    for (size_t i = first; report->print_record && i < end; i++) {
        prefetch_answer(batch, i);
        report->print_record(printer, &batch->requests.items[i]);
    }
    for (size_t i = first; report->print_line && i < end; i++)
        report->print_line(printer, i);
    for (size_t i = first; report->print_stack && i < end; i++)
        report->print_stack(printer, i);
    for (size_t i = first; report->print_profile && i < end; i++)
        profile_spell(&writer->profile, printer, batch->stacks.sites.items[i]);
}

/* Returns false if printing has stopped. */
static bool wait_for_slot(struct printing *printing, size_t piece)
{
    LOCK_SCOPE(&printing->lock);
    while (!printing->is_stopped && piece >= printing->written + printing->slot_count)
        pthread_cond_wait(&printing->freed, &printing->lock);
    return !printing->is_stopped;
}

static void complete(struct printing *printing, size_t slot, bool is_intact)
{
    LOCK_SCOPE(&printing->lock);
    printing->is_complete[slot] = is_intact;
    printing->is_stopped |= !is_intact;
    while (!printing->is_writing &&
           printing->is_complete[slot = printing->written % printing->slot_count]) {
        printing->is_writing = true;
        pthread_mutex_unlock(&printing->lock);
        struct writer *writer = printing->writer;
        const struct text text = buffer_text(&writer->slots[slot].text);
        if (writer->report->collect)
            writer->report->collect(&writer->collected, text);
        else
            console_print(text);
        pthread_mutex_lock(&printing->lock);
        printing->is_writing = printing->is_complete[slot] = false;
        printing->written++;
        pthread_cond_broadcast(&printing->freed);
    }
    if (!is_intact)
        pthread_cond_broadcast(&printing->freed);
}

static void print_piece(void *context, size_t piece, struct worker *worker)
{
    struct printing *printing = context;
    struct writer *writer = printing->writer;
    const size_t slot = piece % printing->slot_count;
    if (!wait_for_slot(printing, piece))
        return;

    ARENA_SCOPE(&worker->scratch);
    /* A copy, so that threads do not share the cache line of its count. */
    struct buffer out = writer->slots[slot].text;
    out.count = 0;
    struct printer printer = printer_for(writer, &out, printing->batch, worker);
    const size_t first = printing->first + piece * printing->piece_size;
    print_items(writer, &printer, first, MIN(first + printing->piece_size, printing->end));
    writer->slots[slot].text = out;
    complete(printing, slot, batch_is_intact(printing->batch));
}

static size_t piece_size_for(size_t files)
{
    const size_t longest = MAX(LONG_PIECE, ITEMS_PER_CHECK * files);
    return MAX(ITEMS_PER_PIECE, MIN(MANY_ITEMS_PER_CHECK * files, longest));
}

void writer_print(struct writer *writer, struct batch *batch)
{
    const size_t end = item_count(writer->report, batch);
    const size_t piece_size = piece_size_for(batch_watched_count(batch)) /
                              (writer->report->print_stack ? FRAMES_PER_STACK : 1);
    struct printer printer = writer_printer(writer, batch);
    for (size_t first = 0; first < end;) {
        excerpts_clear(&writer->excerpts);
        if (writer->style->has_context && !writer->report->print_profile)
            excerpts_add_all(&printer);
        struct printing printing = {writer,
                                    batch,
                                    first,
                                    end,
                                    piece_size,
                                    MIN(2 * pool_size(batch->worker->pool), WRITER_SLOTS),
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .freed = PTHREAD_COND_INITIALIZER};
        pool_for(batch->worker, howmany(end - first, piece_size), print_piece, &printing);
        first += printing.written * piece_size;
        if (printing.is_stopped)
            batch_mend(batch);
    }
    if (writer->report->print_profile)
        profile_add(&writer->profile, &printer);
}

void writer_finish(struct writer *writer, struct worker *worker)
{
    const struct report *report = writer->report;
    struct printer printer = printer_for(writer, &writer->slots[0].text, nullptr, worker);
    printer.out->count = 0;
    if (report->print_profile &&
        profile_finish(&writer->profile, &printer, report->holds_all_events))
        report->print_profile(&printer, &writer->profile);
    if (report->print_collected)
        report->print_collected(&printer, writer->collected);
    console_print(buffer_text(printer.out));
}
