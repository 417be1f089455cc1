/* A module as the input names it. Several names may lead to one module. */
#pragma once

#include "base/text.h"

/* Why an address has no source line. */
enum miss {
    MISS_NONE,
    MISS_BAD_INPUT,
    MISS_NO_MODULE,
    MISS_BUILD_ID_MISMATCH,
    MISS_NO_DEBUG_INFO,
    MISS_DAMAGED,
    MISS_NOT_COVERED,
    MISS_COUNT
};

/* How much it takes to believe a candidate, if the input gives no build ID. */
enum standing {
    PRESUMED, /* That nothing contradicts it. */
    RIVAL,    /* That too, and that the other builds of its name are contradicted. */
    STRANGER, /* Proof: the user has named it, but the input has not. */
};

/* It lasts at least until the end of the batch. */
struct module_ref {
    const char *name;      /* May be null. */
    struct text build_id;  /* In bytes; empty if unknown. */
    struct module *module; /* Null if there is none, for the reason in `miss`. */
    enum miss miss;

    /* The module's facts again, since each request needs them. */
    uint32_t address_width;
    uint64_t low, high;
    bool is_relocatable;
    uint16_t machine;

    /* What has its code and its file offsets: the module again; or if that is a debug file, a
     * binary of the same build, if one is at hand. */
    struct module *binary;
    enum standing standing;
};

/* Without a NAME, it goes by the module's path. */
struct module_ref module_ref_of(struct module *module, const char *name);

/* For one with a module: whether frames can be held against its code. A debug file has none. */
bool ref_has_code(const struct module_ref *ref);

/* Whether it has the binary itself, and not only a debug file or an index. Unwinding takes that. */
bool ref_has_binary(const struct module_ref *ref);

static inline struct module *ref_module(const struct module_ref *ref)
{
    return ref ? ref->module : nullptr;
}

/* The address just past the end counts too: it may be a return address. */
static inline bool ref_holds(const struct module_ref *ref, uint64_t address)
{
    return ref && ref->module && address >= ref->low && address <= ref->high;
}
