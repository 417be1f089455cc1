#include "chain.h"
volatile int sink;
int two(int), two_small(int), three(int);
OUT int one(int x)
{
    return top(x) + 1;
}
int main(int argc, char **argv)
{
    (void)argv;
    return one(argc) + two(argc) + two_small(argc) + three(argc);
}
