#include "filter/records.h"

#include "output/prefetch.h"

/* Room for a million addresses, so that most lists are one batch. */
enum { BATCH_SIZE = 24 * MIB };

static size_t seal(struct filter *filter, struct batch *batch, bool is_last)
{
    (void)filter, (void)is_last;
    return batch->requests.count;
}

static void print(struct filter *filter, const struct printer *printer, size_t first, size_t end)
{
    const struct records *records = (const struct records *)filter;
    const struct batch *batch = printer->batch;
    for (size_t i = first; i < end; i++) {
        prefetch_answer(batch, i);
        records->format(printer, &batch->requests.items[i]);
    }
}

static const struct placed_section *find_section(struct catalog *catalog, const char *name)
{
    const struct space *space = catalog_default_space(catalog);
    if (!space)
        exit(EXIT_FAILURE);
    if (!space->is_one_file)
        report_fatal("-j needs exactly one module");
    const struct module *module = space->modules.items[0];
    const struct placed_section *section = layout_find_named(&module->layout, text_of(name));
    if (!section)
        report_fatal("%s: cannot find section '%s'", module->main.path, name);
    return section;
}

struct filter *records_create(struct catalog *catalog, const struct address_rules *rules,
                              format_function *format,
                              void (*take)(struct filter *, const struct line *, struct batch *))
{
    return &ARENA_NEW(&catalog->context->worker->lasting, struct records,
                      {take, seal, print, .batch_size = BATCH_SIZE}, catalog, *rules,
                      rules->section ? find_section(catalog, rules->section) : NULL, format)
                ->filter;
}

uint64_t records_foreign_address(const struct records *records, const struct module *module,
                                 uint64_t number)
{
    const struct placed_section *section = records->section;
    if (section)
        return number < section->end - section->start ? section->start + number : UINT64_MAX;
    if (!module || module->main.header.e_type != ET_REL)
        return number;
    for (size_t i = 0; i < module->layout.count; i++) {
        section = &module->layout.sections[i];
        if (section->is_code && number < section->end - section->start)
            return section->start + number;
    }
    return UINT64_MAX;
}
