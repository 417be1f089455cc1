/* Several modules as libdwfl finds them and lays them out: those of an archive, a process, a core
 * dump or a kernel. A relocatable or compressed file is a set too, of one, since only libdwfl can
 * load it. All of this is for the main thread, except where it says otherwise. */
#pragma once

#include "elf/image.h"
#include "find/finder.h"

#include <elfutils/libdwfl.h>

struct set_member {
    struct module_set *set;
    Dwfl_Module *handle;
    const char *name;
    uint64_t low, high; /* As libdwfl has laid it out, */
    uint64_t bias;      /* and once it is loaded, how far that is from its own addresses. */

    /* Whether the relocations that libdwfl has left in its file have been tried, and how
     * that went. */
    bool is_relocated;
    uint32_t unsupported_relocation;

    /* The rest is for this file. */
    struct file_stamp stamp; /* Of its file when the set was made; zero if that was not known. */
    struct image found;
    bool has_failed;
};

typedef typeof(dwfl_linux_proc_find_elf) set_file_finder;

struct module_set {
    struct finder *finder;
    Dwfl_Callbacks callbacks;
    Dwfl *handle;
    pthread_mutex_t lock; /* For other threads: libdwfl serves one at a time. */
    set_file_finder *find_file;

    struct origin container;  /* Where members are that have no file of their own. */
    bool is_offline;          /* None has. */
    int container_descriptor; /* Of an archive, for its members' watches; else -1. */
    uint64_t offset;          /* What libdwfl adds to the set's addresses. */
    struct set_member *members;
    size_t count;

    /* For unwinding. */
    Elf *core; /* Null unless it is of one. */
    pid_t process;
    struct unwinding *unwinding; /* While that is under way. */
};

/* An empty set, for the caller to report modules to. FIND_FILE is one of libdwfl's ways to find
 * their files; if it is null, they are sought by build ID. CONTAINER may be null too. */
struct module_set *module_set_begin(struct finder *finder, set_file_finder *find_file,
                                    const struct origin *container);

/* Ends the reporting, whose RESULT is zero, an errno, or -1 for an error of libdwfl's. On failure,
 * it closes the set, and returns null with the reason in *PROBLEM. */
struct module_set *module_set_finish(struct module_set *set, int result, const char **problem);

/* Both at once, for the file behind DESCRIPTOR, which it takes over. */
struct module_set *module_set_of_file(struct finder *finder, int descriptor,
                                      const struct origin *origin, const char **problem);

/* Only once all that was made of its members is closed. */
void module_set_close(struct module_set *set);

/* The member at one of the set's addresses, or null. */
struct set_member *module_set_find(const struct module_set *set, uint64_t address);

/* Loads the file of MEMBER into IMAGE, or returns false. After a failure, it may be tried again. */
bool set_member_load(struct set_member *member, struct image *image);

/* Whether what was loaded is a core dump's copy of its pages, and no file. */
bool set_member_is_dumped(const struct set_member *member);

/* As far as the set knows it; else empty. */
struct text set_member_build_id(const struct set_member *member);

/* A callback for libdwfl, which is never to read a debug file. */
typeof(dwfl_standard_find_debuginfo) module_set_find_no_debug_file;
