/* --format=flamegraph: one SVG file.
 *
 * It has the whole tree as data, from which its script draws whatever is wide enough to see. The
 * first view is drawn here too, for wherever scripts do not run. */
#include "output/profile/call_tree.h"
#include "output/report.h"

#include <sys/param.h>

/* In pixels. */
enum { WIDTH = 1200, TOP = 76, ROW = 19, BOTTOM = 90 };

/* As shares of the width. */
static constexpr double NARROWEST_BOX = 0.001;
static constexpr double NARROWEST_LABEL = 0.02;

enum { SHADES = 4 };

static const char style_sheet[] = {
#embed "flamegraph.css" suffix(, 0)
};
static const char script[] = {
#embed "flamegraph.js" suffix(, 0)
};

static bool is_markup(char character)
{
    return character == '<' || character == '>' || character == '&';
}

static void escape(struct buffer *out, struct text text)
{
    for (size_t plain; text.size; text = text_after(text, MIN(plain + 1, text.size))) {
        for (plain = 0; plain < text.size && !is_markup(text.data[plain]);)
            plain++;
        buffer_add_unicode(out, (struct text){text.data, plain});
        if (plain < text.size)
            buffer_add(out, text.data[plain] == '<'   ? TEXT("&lt;")
                            : text.data[plain] == '>' ? TEXT("&gt;")
                                                      : TEXT("&amp;"));
    }
}

/* A function has the same shade in every graph. */
static void print_classes(struct buffer *out, const struct profile *profile, uint32_t frame)
{
    static const char *const kinds[] = {[CODE_NATIVE] = "native",
                                        [CODE_KERNEL] = "kernel",
                                        [CODE_JIT] = "jit",
                                        [NO_CODE] = "command"};
    const struct profile_function *function = profile_function_of(profile, frame);
    buffer_add(out, text_of(kinds[function->kind]));
    buffer_add(out, profile_frame(profile, frame)->is_inlined ? TEXT(" inlined s") : TEXT(" s"));
    buffer_add_decimal(out, text_hash(profile_string(profile, function->name)) % SHADES);
}

static void print_label(const struct printer *printer, const struct profile *profile,
                        uint32_t frame)
{
    if (frame)
        print_profile_frame(printer, profile, frame);
    else
        BUFFER_ADD(printer->out, "all");
}

/* START is the weight to its left. */
static void print_box(const struct printer *printer, const struct profile *profile,
                      const struct call_node *node, uint64_t start)
{
    struct buffer *out = printer->out;
    const double whole = (double)profile->total.weight, share = (double)node->weight / whole;
    buffer_add_format(out, "<svg x='%.3f%%' y='%ju' width='%.3f%%' height='%d' class='",
                      100 * (double)start / whole, (uintmax_t)node->depth * ROW, 100 * share, ROW);
    print_classes(out, profile, node->frame);
    BUFFER_ADD(out, "'><title>");
    print_label(printer, profile, node->frame);
    buffer_add_format(out, ": %.2f%%</title><rect width='100%%' height='100%%' rx='3'/>",
                      100 * share);
    if (share >= NARROWEST_LABEL) {
        BUFFER_ADD(out, "<text x='5' y='13.5'>");
        print_label(printer, profile, node->frame);
        BUFFER_ADD(out, "</text>");
    }
    BUFFER_ADD(out, "</svg>\n");
    printer_spill(printer);
}

static bool is_visible(const struct profile *profile, const struct call_node *node)
{
    return (double)node->weight >= NARROWEST_BOX * (double)profile->total.weight;
}

static uint32_t count_rows(const struct profile *profile, const call_tree *tree)
{
    uint32_t rows = 0;
    for (const struct call_node *node = tree->items; node < tree->items + tree->count; node++)
        rows = is_visible(profile, node) ? MAX(rows, node->depth + 1) : rows;
    return rows;
}

static void print_boxes(const struct printer *printer, const struct profile *profile,
                        const call_tree *tree, uint32_t rows)
{
    /* Where the next box of each row starts. */
    uint64_t *starts = ARENA_ZEROS(&printer->worker->scratch, uint64_t, rows + 1);
    buffer_add_format(printer->out, "<svg id='boxes' x='1%%' y='%d' width='98%%'>\n", TOP);
    for (const struct call_node *node = tree->items; node < tree->items + tree->count; node++) {
        if (node->depth >= rows)
            continue;
        if (is_visible(profile, node))
            print_box(printer, profile, node, starts[node->depth]);
        starts[node->depth + 1] = starts[node->depth];
        starts[node->depth] += node->weight;
    }
    BUFFER_ADD(printer->out, "</svg>\n");
}

static void print_heading(const struct printer *printer, const struct profile *profile)
{
    static const char *const legend[][2] = {
        {"native", "native"}, {"native inlined", "inlined"}, {"kernel", "kernel"}, {"jit", "JIT"}};
    enum { LEGEND_STEP = 68 };
    struct buffer *out = printer->out;
    BUFFER_ADD(out,
               "<rect id='page' width='100%' height='100%'/>\n<text id='title' x='1%' y='30'>");
    print_profile_title(printer, profile);
    BUFFER_ADD(out, "</text>\n<svg id='legend' x='1%' y='43'>");
    for (size_t i = 0; i < countof(legend); i++)
        buffer_add_format(out,
                          "<svg x='%zu' width='%d' height='%d' class='%s'><rect width='100%%' "
                          "height='100%%' rx='3'/>"
                          "<text x='50%%' y='13.5'>%s</text></svg>",
                          i * LEGEND_STEP, LEGEND_STEP - 4, ROW, legend[i][0], legend[i][1]);
    BUFFER_ADD(out, "</svg>\n");
}

static void print_numbers(const struct printer *printer, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_add_decimal(printer->out, numbers[i]);
        buffer_add_char(printer->out, ',');
    }
    printer_spill(printer);
}

/* See the head of the script. */
static void print_data(const struct printer *printer, const struct profile *profile,
                       const call_tree *tree)
{
    struct buffer *out = printer->out;
    BUFFER_ADD(out, "<metadata id='strings'>");
    for (uint32_t i = 0; i < profile->strings.keys.count; i++) {
        buffer_add(out, profile_string(profile, i));
        buffer_add_char(out, '\n');
        printer_spill(printer);
    }
    buffer_add_format(
        out,
        "</metadata>\n<metadata id='data'>{\"top\":%d,\"row\":%d,\"bottom\":%d,\"narrowestBox\":%g,"
        "\"narrowestLabel\":%g,\"byLine\":%d,\"frames\":[",
        TOP, ROW, BOTTOM, NARROWEST_BOX, NARROWEST_LABEL, printer->style->source_lines);
    for (uint32_t i = 0; i < profile->frames.keys.count; i++) {
        const struct profile_function *function = profile_function_of(profile, i);
        const struct profile_frame *frame = profile_frame(profile, i);
        buffer_add(out, i ? TEXT(",\n[") : TEXT("["));
        print_numbers(printer,
                      (uint64_t[]){function->name, function->module, frame->file, frame->line}, 4);
        buffer_add_char(out, '"');
        print_classes(out, profile, i);
        BUFFER_ADD(out, "\"]");
    }
    BUFFER_ADD(out, "],\"nodes\":[");
    for (const struct call_node *node = tree->items; node < tree->items + tree->count; node++)
        print_numbers(printer, (uint64_t[]){node->depth, node->frame, node->weight}, 3);
    BUFFER_ADD(out, "0]}</metadata>\n");
}

static void print_profile(struct printer *printer, const struct profile *profile)
{
    struct buffer *out = printer->out;
    ARENA_SCOPE(&printer->worker->scratch);
    const call_tree tree =
        call_tree_of(profile, printer->style->source_lines, &printer->worker->scratch);
    const uint32_t rows = count_rows(profile, &tree);
    buffer_add_format(
        out,
        "<?xml version='1.0' encoding='UTF-8'?>\n"
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%ju'>\n<style>\n%s</style>\n",
        WIDTH, TOP + (uintmax_t)rows * ROW + ROW, style_sheet);
    print_heading(printer, profile);
    print_boxes(printer, profile, &tree, rows);
    print_data(printer, profile, &tree);
    buffer_add_format(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", script);
}

const struct report flamegraph_report = {needs_all_names, escape, .print_profile = print_profile,
                                         .detail = PROFILE_LINES};
