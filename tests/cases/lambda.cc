// A lambda written in maker() but inlined only into apply<>().
volatile int sink;
template <class F> __attribute__((noinline)) int apply(F f, int x)
{
    return f(x) + 1;
}
__attribute__((noinline)) int maker(int n)
{
    return apply(
        [](int x) __attribute__((always_inline)) {
            sink = x;
            return sink * 3;
        },
        n);
}
int main(int argc, char **)
{
    return maker(argc);
}
