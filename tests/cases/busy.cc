// Spends its time in inlined code, called from inlined code.
volatile unsigned sink;

namespace app
{
inline __attribute__((always_inline)) void spin(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        sink = sink * 3 + i; // @spin
}

__attribute__((noinline)) void step()
{
    sink = 1;
}

__attribute__((noinline)) void hot(unsigned count)
{
    step();
    spin(count); // @hot
    step();
}

inline __attribute__((always_inline)) void relay(unsigned count)
{
    hot(count); // @relay
}
} // namespace app

int main()
{
    for (int i = 0; i < 40; i++) {
        app::relay(2000000); // @main
        sink = 2;
    }
}
