/* Seeded properties of the building blocks, each against the plainest way to the same result. */
#include "base/buffer.h"
#include "base/cache.h"
#include "base/cursor.h"
#include "base/processors.h"
#include "base/range_map.h"
#include "random.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include <cmocka.h>

static void sorting_is_stable(void **)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        uint64_t random = seed;
        struct arena arena = {};
        const size_t count = random_below(&random, seed % 3 ? 200 : 9000);
        const uint64_t shift = random_below(&random, 60);
        struct pair *pairs = ARENA_ARRAY(&arena, struct pair, count);
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            pairs[i] = (struct pair){random_below(&random, seed % 2 ? 50 : UINT64_MAX) << shift, i};
            sum += pairs[i].key * (i + 1);
        }
        sort_pairs(pairs, count, &arena);
        for (size_t i = 0; i < count; i++) {
            sum -= pairs[i].key * (pairs[i].value + 1);
            assert_true(i == 0 || pairs[i - 1].key < pairs[i].key ||
                        (pairs[i - 1].key == pairs[i].key && pairs[i - 1].value < pairs[i].value));
        }
        assert_int_equal(sum, 0);
        arena_destroy(&arena);
    }
}

static uint64_t first_holder(const struct range *ranges, size_t count, uint64_t address)
{
    for (size_t i = 0; i < count; i++)
        if (ranges[i].start <= address && address < ranges[i].end)
            return ranges[i].value;
    return RANGE_NONE;
}

static void the_first_range_answers_until_it_says(void **)
{
    enum { SPAN = 200, MAX_RANGES = 70 };
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        struct range ranges[MAX_RANGES];
        const size_t count = random_below(&random, MAX_RANGES);
        for (size_t i = 0; i < count; i++) {
            const uint64_t start = random_below(&random, SPAN);
            ranges[i] = (struct range){start, start + 1 + random_below(&random, 30),
                                       random_below(&random, 9)};
        }
        struct arena home = {}, scratch = {};
        struct range_map map = range_map_of(ranges, count);
        if (seed % 2)
            range_map_flatten(&map, &home, &scratch);
        for (uint64_t address = 0; address < SPAN; address++) {
            uint64_t until = 2 * (uint64_t)SPAN;
            const uint64_t value = range_map_find(&map, address, &until);
            assert_in_range(until, address + 1, 2 * SPAN);
            for (uint64_t later = address; later < until; later++)
                assert_int_equal(value, first_holder(ranges, count, later));
        }
        arena_destroy(&home);
        arena_destroy(&scratch);
    }
}

static void numbers_print_as_printf_has_them(void **)
{
    uint64_t random = 1;
    for (uint64_t i = 0; i < 200000; i++) {
        const uint64_t value = i < 100000 ? i : random_below(&random, UINT64_MAX) >> i % 64;
        char got[64], wanted[64];
        struct buffer buffer = {.items = got, .capacity = sizeof got};
        buffer_add_decimal(&buffer, value);
        buffer_add_char(&buffer, ' ');
        buffer_add_hex(&buffer, value, (uint32_t)(i % 17));
        buffer_add_char(&buffer, '\0');
        snprintf(wanted, sizeof wanted, "%" PRIu64 " %0*" PRIx64, value, (int)(i % 17) ?: 1, value);
        assert_string_equal(got, wanted);
    }
}

static void the_cursor_reads_either_order_and_stops_at_the_end(void **)
{
    static const uint8_t bytes[] = {1, 2, 3, 0xe5, 0x8e, 0x26, 0xc0, 0xbb, 0x78, 0x80};
    for (int big = 0; big < 2; big++) {
        struct cursor cursor = {bytes, bytes + sizeof bytes, big, false};
        assert_int_equal(cursor_unsigned(&cursor, 3), big ? 0x010203 : 0x030201);
        assert_int_equal(cursor_uleb(&cursor), 624485);
        assert_int_equal(cursor_sleb(&cursor), (uint64_t)-123456);
        assert_false(cursor.failed);
        assert_string_equal(cursor_string(&cursor), "");
        assert_true(cursor.failed);
        assert_int_equal(cursor_u32(&cursor), 0);
    }
}

static void texts_that_share_a_hash_stay_apart(void **)
{
    enum { COUNT = 200 };
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t random = seed, numbers[COUNT];
        struct text records[COUNT];
        bool is_there[COUNT] = {};
        struct arena arena = {};
        struct table table = {};
        for (size_t i = 0; i < COUNT; i++) {
            numbers[i] = i;
            records[i] = TEXT_OF_OBJECT(numbers[i]);
        }
        for (size_t step = 0; step < 2000; step++) {
            const size_t chosen = random_below(&random, COUNT);
            if ((is_there[chosen] = !is_there[chosen]))
                table_add(&table, chosen % 23, &records[chosen], &arena);
            else
                table_remove(&table, chosen % 23, &records[chosen]);
            for (uint64_t i = 0; i < COUNT; i++)
                assert_ptr_equal(table_find_text(&table, i % 23, TEXT_OF_OBJECT(i)),
                                 is_there[i] ? &records[i] : nullptr);
        }
        arena_destroy(&arena);
    }
}

static void a_cache_keeps_the_latest_used(void **)
{
    enum { KEYS = 40, LIMIT = 15 };
    uint64_t random = 1, last_used[KEYS] = {};
    struct cache cache;
    cache_init(&cache, sizeof(uint64_t), LIMIT, nullptr);
    for (uint64_t step = 1; step < 5000; step++) {
        const uint64_t key = random_below(&random, KEYS);
        size_t newer = 0;
        for (size_t other = 0; other < KEYS; other++)
            newer += last_used[other] > last_used[key];
        uint64_t *record = cache_get(&cache, TEXT_OF_OBJECT(key));
        assert_int_equal(*record, newer < LIMIT ? last_used[key] : 0);
        *record = last_used[key] = step;
    }
    cache_destroy(&cache);
}

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        AUTO_FREE char *folder = strndup(path, (size_t)(slash - path));
        mkdir(folder, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fputs(text, file);
    fclose(file);
}

static uint32_t quota_of(const char *membership)
{
    put("membership", membership);
    return processors_quota("membership", "groups");
}

/* It writes in the current directory. */
static void the_lowest_quota_above_a_control_group_counts(void **)
{
    put("groups/pod/cpu.max", "250000 100000\n");
    put("groups/pod/free/cpu.max", "max 100000\n");
    put("groups/pod/tight/cpu.max", "5000 100000\n");
    put("groups/cpu/cpu.cfs_quota_us", "-1\n");
    put("groups/cpu/job/cpu.cfs_quota_us", "400000\n");
    put("groups/cpu/job/cpu.cfs_period_us", "50000\n");
    assert_int_equal(quota_of("0::/\n"), UINT32_MAX);
    assert_int_equal(quota_of("0::/pod/free\n"), 3);
    assert_int_equal(quota_of("0::/pod/tight\n"), 1);
    assert_int_equal(quota_of("3:cpuset:/\n2:cpu,cpuacct:/job\n0::/pod\n"), 8);
    assert_int_equal(quota_of("2:cpu:/\n"), UINT32_MAX);
    assert_int_equal(processors_quota("absent", "groups"), UINT32_MAX);
    /* A container sees its own group as the root. */
    put("groups/cpu.max", "200000 100000\n");
    assert_int_equal(quota_of("0::/host/container\n"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(the_first_range_answers_until_it_says),
        cmocka_unit_test(texts_that_share_a_hash_stay_apart),
        cmocka_unit_test(a_cache_keeps_the_latest_used),
        cmocka_unit_test(the_lowest_quota_above_a_control_group_counts),
        cmocka_unit_test(numbers_print_as_printf_has_them),
        cmocka_unit_test(the_cursor_reads_either_order_and_stops_at_the_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
