/* The files behind the names in perf's text, and where they were mapped.
 *
 * A path may by now hold another build than the one that was sampled. Unless the
 * text gives a build ID, each binary therefore has a list of candidates, from perf's
 * cache and the path itself, and moves to the next when a frame contradicts one. */
#pragma once

#include "filter/perf_syntax.h"
#include "module/kernel.h"

struct mapped_range {
    int64_t pid;
    uint64_t start, size, file_offset;
};

struct perf_binary {
    const char *name;
    bool is_kernel;     /* vmlinux or a module. */
    const char *anchor; /* For vmlinux, the symbol that its mapping gives the address of. */
    struct text build_id_hex;

    bool is_listed;
    VECTOR(const char *) candidates;
    size_t next_candidate;
    const struct module_ref *ref; /* The candidate in use; never NULL once listed. */

    VECTOR(struct mapped_range) mappings; /* A ring of the latest. */
    size_t mapping_count;

    /* What to take off a run-time address, as the last sure frame had it. */
    bool has_bias;
    int64_t bias_pid;
    uint64_t bias;

    bool is_confirmed; /* Some frame's symbol and offset were where it has them. */
    bool is_reported;
};

/* Zeroed, but for the kernel's catalog, it is empty. */
struct perf_binaries {
    struct kernel kernel;
    struct table by_name;
};

struct perf_binary *perf_binaries_find(struct perf_binaries *binaries, struct text dso);

void perf_binaries_map(struct perf_binaries *binaries, const struct perf_mapping *mapping);

/* The module to use for BINARY, if there is one; see its `ref` for why not. */
struct module *perf_binary_module(struct perf_binaries *binaries, struct perf_binary *binary);

/* Gives up the candidate in use, which a frame has contradicted. */
void perf_binary_discredit(struct perf_binaries *binaries, struct perf_binary *binary);

/* The range that held IP in process PID, or that all processes agree on; or NULL. */
const struct mapped_range *perf_binary_mapping(const struct perf_binary *binary, int64_t pid,
                                               uint64_t ip);
