#include "dwarf/qualify.h"

#include "dwarf/reference.h"

/* Scopes further out than this are left off. */
enum { MAX_SCOPES = 64 };

/* A function, or something that one is in. */
struct scope {
    struct die_ref declaration; /* The end of its chain of origins, which is where it belongs. */
    uint64_t tag;
    const char *name;
    uint32_t line, column;
};

static struct scope read_scope(struct die_ref die, struct worker *worker)
{
    struct origin_chain chain = origin_chain_start(die);
    struct scope scope = {die, .tag = chain.die.tag};
    for (struct attribute attribute; origin_chain_next(&chain, &attribute, worker);) {
        const struct unit *unit = chain.at.unit;
        scope.declaration = chain.at;
        if (attribute.name == DW_AT_name && !scope.name &&
            unit_string(unit, attribute.value, &scope.name, &worker->scratch))
            scope.name = file_await_string(unit->file, scope.name);
        else if (attribute.name == DW_AT_decl_line && !scope.line)
            scope.line = (uint32_t)attribute.value.number;
        else if (attribute.name == DW_AT_decl_column && !scope.column)
            scope.column = (uint32_t)attribute.value.number;
    }
    return scope;
}

static bool is_class(uint64_t tag)
{
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* Blocks have no part in a name. */
static bool is_shown(const struct scope *scope)
{
    return scope->name || scope->tag == DW_TAG_namespace || is_class(scope->tag);
}

/* Whether a MEMBER of a class without a name shows that to be a closure. */
static bool is_of_lambda(const char *member)
{
    return member && (strncmp(member, "operator", 8) == 0 || strstr(member, "<lambda>") ||
                      strncmp(member, "_FUN", 4) == 0 || strncmp(member, "__invoke", 8) == 0);
}

static void add_scope(struct buffer *out, const struct scope *scope, const char *member)
{
    if (scope->name) {
        buffer_add(out, text_of(scope->name));
    } else if (scope->tag == DW_TAG_namespace) {
        BUFFER_ADD(out, "(anonymous namespace)");
    } else {
        buffer_add(out, is_of_lambda(member) ? TEXT("{lambda") : TEXT("{unnamed type"));
        if (scope->line) {
            BUFFER_ADD(out, " at ");
            buffer_add_decimal(out, scope->line);
        }
        if (scope->line && scope->column) {
            buffer_add_char(out, ':');
            buffer_add_decimal(out, scope->column);
        }
        buffer_add_char(out, '}');
    }
}

/* A compiler names what it outlines after the whole of the function: main._omp_fn.0. A thunk may
 * have a mangled name as its plain one. */
static bool is_complete(const char *name)
{
    return name_looks_mangled(name) || name[strcspn(name, ".< ")] == '.';
}

const char *qualify(struct die_ref function, struct outlines *outlines, const struct job *job)
{
    ARENA_SCOPE(&job->worker->scratch);
    struct scope scopes[MAX_SCOPES];
    scopes[0] = read_scope(function, job->worker);
    if (!scopes[0].name || is_complete(scopes[0].name))
        return nullptr;
    size_t count = 1;
    struct die_ref inner = scopes[0].declaration;
    for (size_t steps = 1; steps < MAX_SCOPES; steps++) {
        const struct die_ref parent = outline_parent(outlines, inner, job->memory);
        if (!parent.unit)
            break;
        scopes[count] = read_scope(parent, job->worker);
        inner = is_shown(&scopes[count]) ? scopes[count++].declaration : parent;
    }

    struct buffer name = {.arena = &job->worker->scratch};
    for (size_t i = count - 1; i > 0; i--) {
        add_scope(&name, &scopes[i], scopes[i - 1].name);
        BUFFER_ADD(&name, "::");
    }
    buffer_add(&name, text_of(scopes[0].name));
    return arena_text(job->answers, buffer_text(&name)).data;
}
