// Functions whose DIE sits under a parent that does not cover their code.
#include "chain.h"
volatile int sink;
namespace outer
{
namespace inner
{
OUT int in_namespace(int x)
{
    return mid(x) + 1;
}
} // namespace inner
} // namespace outer
namespace
{
OUT int in_anonymous(int x)
{
    return leaf(x) + 2;
}
} // namespace
OUT int host(int n)
{
    struct Local {
        OUT static int method(int x)
        {
            return mid(x) + 3;
        }
    };
    union LocalUnion {
        OUT static int method(int x)
        {
            return leaf(x) + 4;
        }
    };
    auto kept = [n](int x) OUT { return leaf(x) + n; };
    auto folded = [n](int x) __attribute__((always_inline)) {
        sink = n;
        return leaf(x) - n;
    };
    return Local::method(n) + LocalUnion::method(n) + kept(n + 1) + folded(n);
}
int main(int argc, char **)
{
    return host(argc) + outer::inner::in_namespace(argc) + in_anonymous(argc);
}
