#include "chain.h"
static OUT int three_static(int x)
{
    return mid(x + 3);
}
OUT int three(int x)
{
    return three_static(x) * leaf(x);
}
