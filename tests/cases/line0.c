/* clang merges the two stores and calls, and gives the result line 0. */
volatile int sink;
__attribute__((noinline)) void report(int x)
{
    sink = x;
}
__attribute__((noinline)) int merged(int x, int *p)
{
    if (x > 3) {
        sink = 1;
        report(*p);
    } else {
        p[1] = x;
        report(*p);
    }
    return 0;
}
int main(int argc, char **argv)
{
    return merged(argc, (int *)argv);
}
