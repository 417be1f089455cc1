/* version1.index.hex was made from this, as it is, when version 1 of the format was fixed:
 *
 *     gcc -O2 -g -fdebug-prefix-map=$PWD=/src -Wl,--build-id=0x0123456789abcdef version1.c -o app
 *     addrsweep --make-index --output=index app && basenc --base16 index
 *
 * Neither file may change. */
#include <execinfo.h>

volatile int counter = 1; /* @counter */

static inline __attribute__((always_inline)) void report(void)
{
    void *frames[8];
    const int count = backtrace(frames, 8); /* @backtrace */
    backtrace_symbols_fd(frames, count, 1);
}

__attribute__((noinline)) void work(void)
{
    report(); /* @report */
    counter++;
}

int main(void)
{
    work(); /* @work */
    return counter - 2;
}
