// Spends its time in a recursion, in templates, and on two threads.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

volatile unsigned sink;

template <typename Number> inline __attribute__((always_inline)) void stir(Number count)
{
    for (Number i = 0; i < count; i++)
        sink = sink * 3 + i; // @stir
}

__attribute__((noinline)) void descend(unsigned depth)
{
    if (depth)
        descend(depth - 1);
    stir(20000U); // @descend
}

__attribute__((noinline)) void tally(int rounds)
{
    std::map<std::string, std::vector<int>> groups;
    for (int i = 0; i < 2000 * rounds; i++)
        groups[std::to_string(i * 7919 % 1009)].push_back(i * 31 % 977);
    for (auto &group : groups)
        std::sort(group.second.begin(), group.second.end());
}

int main(int count, char **arguments)
{
    const int rounds = count > 1 ? atoi(arguments[1]) : 100;
    std::thread other(tally, rounds);
    for (int i = 0; i < rounds; i++)
        descend(9);
    other.join();
}
