/* dead_* are dropped by --gc-sections. Each is longer than the address of
   .text in a PIE, so a range moved to 0 lies on top of live code. */
#include "chain.h"
#define PAD                                                                                        \
    __asm__ volatile(".skip 61, 0x90");                                                            \
    sink = 1;
#define PAD4 PAD PAD PAD PAD
#define PAD16 PAD4 PAD4 PAD4 PAD4
#define PAD128 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16
INL void dead_inline(void)
{
    PAD128
}
void dead_before(void)
{
    sink = 0;
    dead_inline();
}
#ifndef ONLY_DEAD
volatile int sink;
OUT int live(int x)
{
    return top(x);
}
int main(int argc, char **argv)
{
    (void)argv;
    return live(argc) + 1;
}
void dead_after(void)
{
    sink = 4;
    dead_inline();
}
#endif
