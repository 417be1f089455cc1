#include "output/printer.h"

#include "output/path.h"
#include "output/shorten.h"

/* The longest in real programs are a tenth of this. */
enum { MAX_NAME_SIZE = MIB };

static bool is_too_long(const struct printer *printer, const char *text)
{
    if (!text || strnlen(text, MAX_NAME_SIZE + 1) <= MAX_NAME_SIZE)
        return false;
    message_error(printer->messages, "a name or a path is longer than 1 MiB, and is given as ??");
    return true;
}

/* Escapes RAW, which is in the scratch arena, into the module's memory. Two threads may
 * both spell a name, and either result will do. */
static const struct spelling *keep(const struct printer *printer, struct text raw,
                                   spelling_memo *memo, bool is_mangled)
{
    struct buffer escaped = {.arena = &printer->worker->scratch};
    VECTOR_RESERVE(escaped.arena, &escaped, raw.size + 1);
    /* An empty line would end a reply in llvm-symbolizer's protocol. */
    printer->escape(&escaped, raw.size ? raw : TEXT("??"));
    struct spelling *spelling = arena_allocate(request_arena(printer->request, printer->worker),
                                               sizeof *spelling + escaped.count);
    atomic_init(&spelling->gist, 0);
    spelling->size = (uint32_t)escaped.count;
    spelling->is_mangled = is_mangled;
    memcpy(spelling->data, escaped.items, escaped.count);
    atomic_store_explicit(memo, spelling, memory_order_release);
    return spelling;
}

static struct buffer scratch_buffer(const struct printer *printer)
{
    struct buffer buffer = {.arena = &printer->worker->scratch};
    VECTOR_RESERVE(buffer.arena, &buffer, (size_t)KIB);
    return buffer;
}

/* NAME, or in the scratch arena what the style leaves of it. */
static struct text shortened(const struct printer *printer, struct text name)
{
    if (!printer->style->short_names)
        return name;
    struct buffer buffer = scratch_buffer(printer);
    add_without_arguments(&buffer, name);
    return buffer_text(&buffer);
}

const struct spelling *spell_name(const struct printer *printer, struct name *name)
{
    ARENA_SCOPE(&printer->worker->scratch);
    struct buffer raw = scratch_buffer(printer);
    const enum demangling how = name->readable ? DEMANGLE_NONE : printer->style->demangling;
    const char *text = name->readable ?: name->text;
    const bool is_unchanged = !is_too_long(printer, text) && !demangle(&raw, text, how);
    return keep(printer, shortened(printer, buffer_text(&raw)), &name->memo,
                is_unchanged && how != DEMANGLE_NONE && name_looks_mangled(text));
}

struct name *readable_level_name(const struct printer *printer, const struct answer *answer,
                                 const struct level *level, enum name_rule rule)
{
    struct name *name = level_name(answer, level, rule);
    const bool has_other = name == answer_symbol_name(answer) && level->frame && level->frame->name;
    return name && has_other && (name->memo ?: spell_name(printer, name))->is_mangled
               ? level->frame->name
               : name;
}

void print_site_symbol(const struct printer *printer, const struct site *site,
                       const struct answer *answer)
{
    if (site->kind == CODE_JIT) {
        printer->escape(printer->out, site->symbol);
        return;
    }
    ARENA_SCOPE(&printer->worker->scratch);
    struct text name = without_parameters(site->symbol);
    if (site_symbol_is_mangled(site)) {
        /* That one is spelt only once. */
        if (answer->symbol && text_equals(text_of(answer->symbol->name.text), site->symbol)) {
            const struct level level = level_last(answer);
            print_name(printer, readable_level_name(printer, answer, &level, NAME_AS_SYMBOL));
            return;
        }
        const char *mangled = arena_text(&printer->worker->scratch, site->symbol).data;
        struct buffer raw = scratch_buffer(printer);
        demangle(&raw, mangled, printer->style->demangling);
        name = buffer_text(&raw);
    }
    printer->escape(printer->out, shortened(printer, name));
}

const struct spelling *spell_file(const struct printer *printer, struct source_file *file)
{
    ARENA_SCOPE(&printer->worker->scratch);
    struct buffer raw = scratch_buffer(printer);
    if (!is_too_long(printer, file->name) && !is_too_long(printer, file->directory) &&
        !is_too_long(printer, file->unit_directory))
        path_add(&raw, file, file->unit_directory, printer->style);
    return keep(printer, buffer_text(&raw), &file->memo, false);
}

static void print_path(const struct printer *printer, const struct source_file *file,
                       const char *base, const struct style *style)
{
    ARENA_SCOPE(&printer->worker->scratch);
    struct buffer raw = scratch_buffer(printer);
    path_add(&raw, file, base, style);
    printer->escape(printer->out, buffer_text(&raw));
}

void print_file_from(const struct printer *printer, struct source_file *file, const char *base)
{
    const char *usual = file->unit_directory;
    if (base == usual || is_too_long(printer, base) || (base && usual && strcmp(base, usual) == 0))
        print_file(printer, file);
    else
        print_path(printer, file, base, printer->style);
}

void print_whole_path(const struct printer *printer, struct source_file *file)
{
    if (printer->style->paths == PATH_REAL)
        print_file(printer, file);
    else
        print_path(printer, file, file->unit_directory, &(struct style){.paths = PATH_REAL});
}

void print_line_and_column(const struct printer *printer, struct place place)
{
    buffer_add_char(printer->out, ':');
    buffer_add_decimal(printer->out, place.line);
    if (place.column) {
        buffer_add_char(printer->out, ':');
        buffer_add_decimal(printer->out, place.column);
    }
}

void print_place(const struct printer *printer, struct place place)
{
    print_file(printer, place.file);
    print_line_and_column(printer, place);
}

void print_discriminator(const struct printer *printer, uint32_t discriminator)
{
    if (discriminator) {
        BUFFER_ADD(printer->out, " (discriminator ");
        buffer_add_decimal(printer->out, discriminator);
        buffer_add_char(printer->out, ')');
    }
}

void print_symbol_file(const struct printer *printer, const struct symbol *symbol)
{
    const struct text path = text_of(symbol->file);
    printer->escape(printer->out,
                    printer->style->paths == PATH_BASE_NAME ? text_basename(path) : path);
}

void print_padded_address(const struct printer *printer, const struct request *request)
{
    if (!printer->style->addresses)
        return;
    BUFFER_ADD(printer->out, "0x");
    buffer_add_hex(printer->out, request->shown,
                   ref_module(request->ref) ? request->ref->address_width
                                            : printer->style->address_width);
    buffer_add(printer->out, printer->style->pretty ? TEXT(": ") : TEXT("\n"));
}
