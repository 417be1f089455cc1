#include "cli/writer.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

/* Enough to make one write cheap, and little enough to stay in the cache. */
enum { ITEMS_PER_PIECE = 512 };

/* Piece N is formatted into slot N % slot_count. Whoever completes the piece that
 * is due writes it, and any that follow; so no thread waits for its turn. */
struct printing {
    struct writer *writer;
    const struct batch *batch;
    size_t count, slot_count;

    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t written;
    bool is_writing;
    bool is_complete[WRITER_SLOTS];
};

static void write_out(struct buffer *buffer)
{
    for (struct text rest = buffer_text(buffer); rest.size;) {
        const ssize_t size = write(STDOUT_FILENO, rest.data, rest.size);
        if (size >= 0)
            rest = text_after(rest, (size_t)size);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            report_fatal("cannot write output: %s", strerror(errno));
    }
    buffer->count = 0;
}

static void wait_for_slot(struct printing *printing, size_t piece)
{
    LOCK_SCOPE(&printing->lock);
    while (piece >= printing->written + printing->slot_count)
        pthread_cond_wait(&printing->freed, &printing->lock);
}

static void complete(struct printing *printing, size_t slot)
{
    LOCK_SCOPE(&printing->lock);
    printing->is_complete[slot] = true;
    while (!printing->is_writing &&
           printing->is_complete[slot = printing->written % printing->slot_count]) {
        printing->is_writing = true;
        pthread_mutex_unlock(&printing->lock);
        write_out(&printing->writer->slots[slot]);
        pthread_mutex_lock(&printing->lock);
        printing->is_writing = printing->is_complete[slot] = false;
        printing->written++;
        pthread_cond_broadcast(&printing->freed);
    }
}

static void print_piece(void *context, size_t piece, struct worker *worker)
{
    struct printing *printing = context;
    struct writer *writer = printing->writer;
    const size_t slot = piece % printing->slot_count;
    wait_for_slot(printing, piece);

    /* A copy, so that threads do not share the cache line of its count. */
    struct buffer out = writer->slots[slot];
    out.arena = &worker->lasting;
    const size_t first = piece * ITEMS_PER_PIECE;
    writer->filter->print(
        writer->filter,
        &(struct printer){&out, writer->style, printing->batch, worker, writer->report}, first,
        MIN(first + ITEMS_PER_PIECE, printing->count));
    writer->slots[slot] = out;
    complete(printing, slot);
}

void writer_print(struct writer *writer, const struct batch *batch, size_t count,
                  struct worker *worker)
{
    struct printing printing = {writer,
                                batch,
                                count,
                                MIN(2 * pool_size(worker->pool), WRITER_SLOTS),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .freed = PTHREAD_COND_INITIALIZER};
    const size_t pieces = howmany(count, ITEMS_PER_PIECE);
    if (writer->filter->is_serial)
        for (size_t piece = 0; piece < pieces; piece++)
            print_piece(&printing, piece, worker);
    else
        pool_for(worker, pieces, print_piece, &printing);
}

void writer_finish(struct writer *writer, struct worker *worker)
{
    struct buffer out = {.arena = &worker->lasting};
    if (writer->filter->finish)
        writer->filter->finish(
            writer->filter, &(struct printer){&out, writer->style, NULL, worker, writer->report});
    write_out(&out);
}
