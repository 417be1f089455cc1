/* Three levels of forced inlining, with a lexical block in between. */
extern volatile int sink;
#define INL static inline __attribute__((always_inline))
#define OUT __attribute__((noinline))
INL int leaf(int x)
{
    sink = x;
    return sink * 3;
}
INL int mid(int x)
{
    int sum = 0;
    for (int i = 0; i < x; i++) {
        int t = leaf(i);
        sum += t ^ sink;
    }
    return sum;
}
INL int top(int x)
{
    sink = 7;
    return mid(x) + leaf(x + 1);
}
