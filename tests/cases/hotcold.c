#include "chain.h"
volatile int sink;
OUT __attribute__((cold)) void complain(int x)
{
    sink = x;
}
INL void check(int x)
{
    if (x == 12345) {
        complain(leaf(x));
        __builtin_abort();
    }
}
static OUT int scaled(int x, int k)
{
    return mid(x) * k;
} /* gets cloned */
OUT int work(int x)
{
    check(x);
    if (x == 777) {
        complain(1);
        complain(2);
    }
    return scaled(x, 5) + 1;
}
int work_alias(int) __attribute__((alias("work")));
int main(int argc, char **argv)
{
    (void)argv;
    return work(argc);
}
