#include "frame/demangle.h"

#include <setjmp.h>

enum {
    /* libiberty takes about 200 bytes of stack for each byte of a name. */
    MAX_MANGLED_SIZE = 32 * KIB,
    /* Back references let a short name stand for an exponentially long one. */
    MAX_DEMANGLED_SIZE = MIB,
    /* The D demangler has no callback through which to stop it. */
    MAX_D_BACK_REFERENCES = 32,
};

struct sink {
    struct buffer *out;
    size_t limit;
    jmp_buf escape;
};

static void receive(const char *piece, size_t size, void *context)
{
    struct sink *sink = context;
    buffer_add(sink->out, (struct text){piece, size});
    if (sink->out->count > sink->limit)
        longjmp(sink->escape, 1);
}

/* The callback forms keep everything on the stack, so jumping out of them is safe. */
static bool run(typeof(rust_demangle_callback) *demangler, const char *name, int options,
                struct buffer *out)
{
    const size_t start = out->count;
    struct sink sink = {.out = out, .limit = start + MAX_DEMANGLED_SIZE};
    if (setjmp(sink.escape) == 0 && demangler(name, options, receive, &sink))
        return true;
    out->count = start;
    return false;
}

static bool demangle_d(struct text name, int options, struct buffer *out)
{
    size_t back_references = 0;
    for (size_t i = 0; i < name.size; i++)
        back_references += name.data[i] == 'Q';
    AUTO_FREE char *result =
        back_references <= MAX_D_BACK_REFERENCES ? dlang_demangle(name.data, options) : nullptr;
    if (result)
        buffer_add(out, text_of(result));
    return result != nullptr;
}

static bool try_demangle(struct text name, int options, struct buffer *out)
{
    if (name.size < 3 || name.size > MAX_MANGLED_SIZE || name.data[0] != '_')
        return false;
    switch (name.data[1]) {
    case 'Z':
        /* Rust's older scheme passes for C++, but ends in a hash. */
        return (text_find(name, TEXT("17h")) &&
                run(rust_demangle_callback, name.data, options, out)) ||
               run(cplus_demangle_v3_callback, name.data, options | DMGL_NO_RECURSE_LIMIT, out);
    case 'R':
        return run(rust_demangle_callback, name.data, options, out);
    case 'D':
        return demangle_d(name, options, out);
    default:
        return false;
    }
}

bool demangle(struct buffer *out, const char *name, enum demangling how)
{
    const struct text text = text_of(name);
    struct text stem = text;
    AUTO_FREE char *copy = text_drop(&stem, TEXT("@plt")) ? xstrndup(name, stem.size) : nullptr;
    const bool is_demangled = how != DEMANGLE_NONE &&
                              try_demangle((struct text){copy ?: name, stem.size},
                                           how == DEMANGLE_FULL ? DMGL_PARAMS : DMGL_NO_OPTS, out);
    buffer_add(out, text_after(text, is_demangled ? stem.size : 0));
    return is_demangled;
}
