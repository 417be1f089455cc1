/* The mappings of one process, as the input has described them. */
#pragma once

#include "base/file.h"
#include "space/raw_frame.h"

enum { MAX_REFUTED = 8 };

/* One mapping of a file by one process, and the evidence on which build that is. Evidence
 * belongs here, and never to a path: another process may have another build. */
struct load {
    uint32_t references;
    struct module_claim claim; /* Its texts are the load's own. */
    struct text anchor;
    uint64_t offset, size; /* Of the mapping in the file; zero if it is not known. */
    bool is_assumed;       /* Frames have named it, but no mapping has. */
    bool is_ambiguous;     /* It is assumed, and the input has given several builds for its name. */

    struct file_stamp *refuted; /* The latest candidates that a frame has contradicted. */
    size_t refuted_count;

    struct load_evidence {
        struct file_stamp candidate; /* The rest is about this one. */
        bool is_confirmed;           /* By a symbol and offset, or by enough calls. */
        bool has_bias, has_chain_bias;
        uint64_t bias; /* What to take off a run-time address, as the last sure frame had it. */
        uint64_t chain_bias; /* The same for a number in a chain, which may be a file offset. */

        /* A bit for the hash of each caller that follows a call, or that does not. To see one
         * again changes nothing. */
        uint64_t calls, strays;
        uint64_t rival_calls, rival_strays; /* For a debug file: the same, in another's code. */
        uint64_t stray_chain;               /* The last in which a stray cast doubt. */
    } evidence;
    char texts[];
};

struct load *load_create(const struct module_claim *claim, struct text anchor);
void load_release(struct load *load);

/* Evidence is about files, by their stamps: a module may be closed and opened again. */
bool load_trusts(const struct load *load, const struct file_stamp *file);
bool load_has_refuted(const struct load *load, const struct file_stamp *file);
void load_refute(struct load *load, const struct file_stamp *file);

static inline struct load *load_retain(struct load *load)
{
    load->references++;
    return load;
}

struct mapping {
    uint64_t start, end;
    uint64_t shift; /* An address plus this is what the mapping's offset counts in. */
    struct load *load;
};

/* Zeroed, it has none. It holds a reference to each load. */
struct mappings {
    void *by_address, *by_name; /* Trees of <search.h>. */
    size_t count;               /* Of the nodes in both. */
};

/* MAPPING takes the place of whatever it overlaps, and its load is now the one of its name. */
void mappings_add(struct mappings *mappings, struct mapping mapping);

/* The second half of that alone. */
void mappings_name(struct mappings *mappings, struct load *load);

/* Each returns null if there is none. */
const struct mapping *mappings_at(const struct mappings *mappings, uint64_t address);
struct load *mappings_called(const struct mappings *mappings, const struct module_claim *claim);

/* Whether two claims give the same name. */
bool claims_share_name(const struct module_claim *a, const struct module_claim *b);

void mappings_add_all(struct mappings *mappings, const struct mappings *newer);
void mappings_clear(struct mappings *mappings);
