#include "chain.h"
/* sink is defined in sink.c */
int twin_b(int);
OUT int twin_a(int x)
{
    return leaf(x) + 11;
}
OUT int twin_a2(int x)
{
    return leaf(x) + 11;
}
int main(int argc, char **argv)
{
    (void)argv;
    return twin_a(argc) + twin_a2(argc + 1) + twin_b(argc);
}
