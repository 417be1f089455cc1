/* GNU C: inner's DIE is a child of outer's, its code is elsewhere. */
#include "chain.h"
volatile int sink;
OUT int outer(int n)
{
    OUT int inner(int k)
    {
        return mid(k) + n;
    }
    return inner(n) + inner(n + 1);
}
int main(int argc, char **argv)
{
    (void)argv;
    return outer(argc);
}
