/* --perf: perf's own text, with the inlined frames added as perf writes them. */
#include "filter/perf_script.h"

#include <sys/param.h>

/* The line that -F +srcline would add. */
static void print_source_line(const struct printer *printer, struct place place, struct text ending)
{
    if (!printer->style->source_lines || !place.file)
        return;
    BUFFER_ADD(printer->out, "  ");
    print_file(printer, place.file);
    print_line_and_column(printer, (struct place){.line = place.line});
    buffer_add(printer->out, ending);
}

/* Prints the inlined levels of an answer, each after LEAD. */
static void print_inlined(const struct printer *printer, const struct answer *answer,
                          const struct perf_frame *frame, struct text lead, struct text ending)
{
    struct buffer *out = printer->out;
    for (struct level level = level_first(answer); level_is_inlined(&level); level_next(&level)) {
        buffer_add(out, lead);
        buffer_add_char(out, ' ');
        print_name(printer, level.frame->name);
        if (frame->has_offset && frame->symbol.size)
            buffer_add(out, text_after(frame->label, frame->symbol.size));
        BUFFER_ADD(out, " (inlined)");
        buffer_add(out, ending);
        print_source_line(printer, level.place, ending);
    }
}

static void print_frame(const struct printer *printer, const struct perf_line *line)
{
    struct buffer *out = printer->out;
    const struct perf_frame *frame = &line->site->frame;
    const struct answer answer = perf_site_answer(printer->batch, line->site);
    const struct level level = level_first(&answer);
    const bool has_inlined = level_is_inlined(&level);
    if (!has_inlined && !(printer->style->source_lines && level.place.file)) {
        buffer_add(out, line->raw);
        return;
    }

    const bool is_ended = line->raw.size > line->text_size;
    const struct text ending = is_ended ? text_after(line->raw, line->text_size) : TEXT("\n");
    if (line->kind == PERF_FRAME)
        print_inlined(printer, &answer, frame,
                      text_between(line->site->text.data, text_end(frame->ip_text)), ending);
    buffer_add(out, line->raw);
    if (!is_ended && (printer->style->source_lines || line->kind == PERF_SAMPLE))
        buffer_add(out, ending);
    print_source_line(printer, level_last(&answer).place, ending);

    /* Whatever follows a header belongs to its sample, so here they cannot come first. */
    if (line->kind == PERF_SAMPLE) {
        char lead[] = "\t                ";
        const size_t size = MIN(frame->ip_text.size, sizeof lead - 2);
        memcpy(lead + sizeof lead - 1 - size, text_end(frame->ip_text) - size, size);
        print_inlined(printer, &answer, frame, text_of(lead), ending);
    }
}

/* Whether this line says again what print_frame has just added to its sample. */
static bool is_repeated(const struct printer *printer, const struct perf_line *line)
{
    const struct answer answer = perf_site_answer(printer->batch, line->site);
    const struct level level = level_first(&answer);
    return level_is_inlined(&level);
}

static void print(struct filter *filter, const struct printer *printer, size_t first, size_t end)
{
    const struct perf_script *script = (const struct perf_script *)filter;
    for (const struct perf_line *line = script->lines.items + first;
         line < script->lines.items + end; line++) {
        if (line->kind == PERF_FRAME || line->kind == PERF_SAMPLE)
            print_frame(printer, line);
        else if (line->kind != PERF_SAMPLE_INLINE || !is_repeated(printer, line))
            buffer_add(printer->out, line->raw);
    }
}

struct filter *perf_text_create(struct catalog *catalog)
{
    struct perf_script *script =
        ARENA_ARRAY(&catalog->context->worker->lasting, struct perf_script, 1);
    perf_script_init(script, catalog);
    script->filter.print = print;
    return &script->filter;
}
