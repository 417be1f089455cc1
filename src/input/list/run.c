#include "input/list/run.h"

#include <sys/param.h>

void run_take(struct lines *lines, const struct module_ref *ref, struct batch *batch)
{
    const struct digested_line *line = lines->lookahead.next;
    if (line == lines->lookahead.end || ref->module != batch->last_module)
        return;
    const size_t count = batch->requests.count, room = MIN(batch->limit, batch->ready_requests);
    const size_t most = MIN((size_t)(lines->lookahead.end - line), room - MIN(count, room));

    const struct module_ref bounds = *ref;
    const uint32_t group = batch->last_group;
    struct request *const requests = batch->requests.items + count;
    const char *text = lines->splitter.unread.data;
    size_t taken = 0;
    for (; taken < most && line->has_digest && ref_holds(&bounds, line->digest.number); line++) {
        const uint64_t address = line->digest.number;
        requests[taken++] =
            (struct request){ref, address, address, {text, line->text_size}, .slot = group};
        text += line->raw_size;
    }
    batch->requests.count += taken;
    lines_pass(lines, taken, text);
}
