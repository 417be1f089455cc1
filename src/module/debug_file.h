/* Pairing a module with the file that has its DWARF, and agreeing with libdwfl on it. */
#pragma once

#include "module/module.h"

/* Sets the module's `debug` and `dwarf_offset`. Without a separate file, `debug` is the main one.
 */
void debug_file_attach(struct module *module);

/* For Dwfl_Callbacks: gives libdwfl the file that debug_file_attach has found. */
int debug_file_offer(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                     const char *file_name, const char *link, GElf_Word crc, char **path);
