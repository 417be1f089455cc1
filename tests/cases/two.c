#include "chain.h"
OUT int two(int x)
{
    sink = 2;
    return top(x * 2) - 5;
}
int two_small(int x)
{ /* LTO inlines this one into main */
    return leaf(x) + 9;
}
