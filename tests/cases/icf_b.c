#include "chain.h"
/* Same machine code as twin_a. */
OUT int twin_b(int x)
{
    return leaf(x) + 11;
}
