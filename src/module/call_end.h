/* What a module's code says of an address that is meant to be a return address. */
#pragma once

enum call_end {
    CALL_ENDS_HERE,
    NO_CALL_ENDS_HERE,
    NOT_AFTER_CODE,
    CALL_UNKNOWN, /* The file has no code, or it is for a machine that we cannot read. */
};
