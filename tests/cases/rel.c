/* Shaped like a kernel module: several code sections, all at address 0. */
#include "chain.h"
int in_text(int x)
{
    return top(x);
}
__attribute__((section(".init.text"))) int in_init(int x)
{
    return mid(x) + 1;
}
__attribute__((section(".exit.text"))) int in_exit(int x)
{
    return leaf(x) + 2;
}
