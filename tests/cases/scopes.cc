/* Functions that GCC gives no linkage name, or that libiberty cannot demangle. */
#define INLINE __attribute__((always_inline))

volatile int sink;

template <class T>
concept Any = true;

namespace app
{
namespace
{
struct Worker {
    INLINE void step(int x)
    {
        sink = x;
    }
};

struct {
    INLINE void touch(int x)
    {
        sink = x + 1;
    }
} nameless;
} // namespace

template <class T> struct Box {
    template <class U>
        requires Any<U>
    INLINE static void inlined(U x)
    {
        sink = x + 2;
    }

    template <class U>
        requires Any<U>
    __attribute__((noinline)) static void called(U x)
    {
        sink = x + 3;
    }
};

__attribute__((noinline)) static void run(int x)
{
    auto first = [&]() INLINE { sink = x + 4; }; /* @first */
    {
        auto second = /* @second */ [&]() INLINE {
            auto third = [&]() INLINE { sink = x + 5; }; /* @third */
            third();
        };
        second();
    }
    first();
    Worker().step(x);
    nameless.touch(x);
    Box<char>::inlined(x);
    Box<char>::called(x);
}
} // namespace app

int main(int count, char **)
{
    app::run(count);
}
