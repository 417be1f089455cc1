// Two units emit shared_fn at the same size with its statements swapped.
// The linker keeps the first copy and points both units' debug information at it.
extern volatile int a, b;
inline __attribute__((noinline)) void shared_fn()
{
#ifdef FIRST
    a = 1;
    b = 2;
#else
    b = 2;
    a = 1;
#endif
}
#ifdef FIRST
volatile int a, b;
void first()
{
    shared_fn();
}
#else
int main()
{
    shared_fn();
}
#endif
