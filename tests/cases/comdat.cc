// Compiled twice; the linker keeps one copy of shared_fn, both CUs describe it.
#include "chain.h"
OUT inline int shared_fn(int x)
{
    return top(x) + 6;
}
#ifdef FIRST
volatile int sink;
int second(int);
int main(int argc, char **)
{
    return shared_fn(argc) + second(argc);
}
#else
int second(int x)
{
    return shared_fn(x + 1) * 2;
}
#endif
