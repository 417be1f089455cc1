#include "output/llvm_reply.h"

#include "output/excerpt.h"

#include <sys/param.h>

static struct llvm_frame frame_at(const struct printer *printer, const struct answer *whole,
                                  struct level level)
{
    const struct style *style = printer->style;
    struct answer answer = *whole;
    if (!style->functions || style->llvm.plain_names || style->llvm.ignores_symbols)
        answer.symbol = nullptr;
    struct llvm_frame frame = {.level = level};
    if (answer.symbol && !(style->inlines && level_is_inlined(&level)))
        frame.start = (struct maybe){true, answer.symbol->address};
    else if (level.frame && level.frame->has_low_pc)
        frame.start = (struct maybe){true, level.frame->low_pc};
    if (!style->functions)
        return frame;

    /* Asked for no inlines, it gives the innermost line but the outermost name. */
    if (!style->inlines && !style->llvm.gnu_places && !style->llvm.plain_names &&
        !style->llvm.ignores_symbols)
        level = level_last(&answer);
    frame.name = readable_level_name(printer, &answer, &level,
                                     style->llvm.plain_names ? NAME_PLAIN : NAME_AS_LINKER);
    if (!place_is_known(frame.level.place) && !level_is_inlined(&level) && answer.symbol &&
        answer.symbol->file)
        frame.file_from = answer.symbol;
    return frame;
}

struct llvm_frame llvm_frame_first(const struct printer *printer, const struct answer *answer)
{
    return frame_at(printer, answer, level_first(answer));
}

bool llvm_frame_next(const struct printer *printer, const struct answer *answer,
                     struct llvm_frame *frame)
{
    struct level level = frame->level;
    if (!printer->style->inlines || !level_next(&level))
        return false;
    *frame = frame_at(printer, answer, level);
    return true;
}

struct llvm_data llvm_data_of(const struct printer *printer, const struct request *request,
                              const struct answer *answer)
{
    const struct extra extra = request_extra(printer->batch, request);
    struct llvm_data data = {.declaration = extra.declaration};
    struct symbol *symbol = extra.variable ?: answer->symbol;
    const uint8_t tag = symbol && printer->style->llvm.keeps_tags ? symbol->tag : 0;
    if (!symbol || (printer->style->llvm.keeps_tags && tag != address_tag(request->shown)))
        return data;
    return (struct llvm_data){&symbol->name, symbol->address ^ (uint64_t)tag << 56, symbol->size,
                              data.declaration,
                              !data.declaration.file && symbol->file ? symbol : nullptr};
}

void llvm_add_context(const struct printer *printer, struct buffer *out, struct place place)
{
    if (!printer->style->has_context)
        return;
    const uint32_t count = printer->style->context;
    const uint64_t first = MAX(place.line - MIN(place.line, count / 2), 1),
                   last = first + count - 1;
    const struct excerpt excerpt = excerpt_of(printer, place.file, first, last);
    for (uint32_t i = 0; i < excerpt.count; i++) {
        /* Its numbers are as wide as the one before the last. */
        for (uint64_t power = 1; power < last; power *= 10)
            buffer_add_blanks(out, first + i < power);
        buffer_add_decimal(out, first + i);
        buffer_add(out, first + i == place.line ? TEXT(" >: ") : TEXT("  : "));
        excerpt_add_line(out, excerpt.lines[i]);
        buffer_add_char(out, '\n');
    }
}
