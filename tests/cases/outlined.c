/* The compiler moves the body of the loop into a function of its own. */
#include "chain.h"
volatile int sink;
OUT void spread(int n)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        sink = mid(i);
}
int main(int argc, char **argv)
{
    (void)argv;
    spread(argc);
    return 0;
}
