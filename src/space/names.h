/* Whether a file's name is that of a module. */
#pragma once

#include "space/raw_frame.h"

/* What the file of CLAIM would be called: "vmlinux", the name of a kernel module, or the base name
 * of its path or of its member of an APK. */
struct text claim_file_name(const struct module_claim *claim);

/* Whether a FILE with this base name is the module NAME, or its debug file. */
bool file_is_called(struct text file, struct text name);

/* The same for a kernel module, whose name has no suffix and may be spelt otherwise. */
bool kernel_file_is_called(struct text file, struct text name);

bool path_is_c_library(struct text path);

/* Whether it is the C library or the vDSO, which is where signal handlers return to. */
bool claim_may_have_trampoline(const struct module_claim *claim);

/* Whether a function with this NAME is where they return to. */
bool name_is_trampoline(struct text name);
