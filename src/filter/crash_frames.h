/* From a matched line of a crash log to the address that it means. */
#pragma once

#include "filter/crash_log.h"

/* Makes the request for a match that is a frame. Returns false if it proves to be none. */
bool crash_frame_request(struct crash_log *log, struct crash_match *match, struct request *request);
