#include "output/counted.h"

/* No compiler inlines this deep, so a longer run is not worth searching. */
enum { MAX_DISTANCE = 256 };

bool frame_is_answered_beside(const struct batch *batch, struct frame_span span,
                              const struct stack_frame *frame)
{
    for (ptrdiff_t step = -1; step <= 1; step += 2) {
        const ptrdiff_t room = step < 0 ? frame - span.first : span.end - frame - 1;
        for (ptrdiff_t distance = 1; distance <= room && distance <= MAX_DISTANCE; distance++) {
            const struct site *other = frame[step * distance].site;
            if (!text_equals(other->address, frame->site->address))
                break;
            if (request_answer(batch, site_request(batch, other)).location->frame)
                return true;
        }
    }
    return false;
}
