/* What libFuzzer calls. */
#pragma once

#include "frame/frame.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerInitialize(const int *argc, char **const *argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* These read all that a report could, for the sanitizers to see. */

static inline void touch(const char *string)
{
    volatile size_t size = string ? strlen(string) : 0;
    (void)size;
}

static inline void touch_file(const struct source_file *file)
{
    if (file) {
        touch(file->name);
        touch(file->directory);
        touch(file->first_directory);
        touch(file->unit_directory);
    }
}

static inline void touch_location(const struct location *location)
{
    touch_file(location->place.file);
    for (const struct frame *frame = location->frame; frame; frame = frame->caller) {
        touch(frame->name ? frame->name->text : nullptr);
        touch(frame->name ? frame->name->readable : nullptr);
        touch_file(frame->call.file);
        touch_file(frame->function->declaration.file);
    }
}
