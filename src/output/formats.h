/* The formats that print one record for each request. */
#pragma once

#include "output/printer.h"

/* eu-addr2line's. */
format_function format_eu;

/* One JSON object a line. It needs json_escape as the style's. */
format_function format_json;

/* GNU addr2line's. */
format_function format_gnu;

/* llvm-symbolizer's, as text and as JSON. They read a request's kind as one of these. */
enum llvm_request { LLVM_CODE, LLVM_DATA, LLVM_FRAME };
format_function format_llvm, format_llvm_json;
