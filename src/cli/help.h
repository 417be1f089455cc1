/* The text of --help, --usage and --version. */
#pragma once

extern const char own_help[], own_usage[], gnu_help[], llvm_help[];

#define VERSION_LINE PACKAGE_NAME " " PACKAGE_VERSION "\n"
