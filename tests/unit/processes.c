/* Random mmaps, forks and execs, against a model that has an array of pages for each process. */
#include "space/processes.h"
#include "random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { TASKS = 12, PAGES = 60, STEPS = 3000, NEVER = 0 };

/* For each page, the step that mapped it, which is also its mapping's shift. */
struct model {
    uint64_t pages[TASKS][PAGES];
};

static void take_step(struct processes *processes, struct model *model, uint64_t step,
                      uint64_t *random)
{
    const int64_t task = (int64_t)random_below(random, TASKS);
    const int64_t parent = (int64_t)random_below(random, TASKS);
    const uint64_t choice = random_below(random, 40);
    if (choice == 0) {
        processes_exec(processes, task);
        memset(model->pages[task], NEVER, sizeof model->pages[task]);
    } else if (choice < 10 && task != parent) {
        processes_fork(processes, task, task + TASKS, parent);
        memcpy(model->pages[task], model->pages[parent], sizeof model->pages[task]);
    } else {
        const uint64_t start = random_below(random, PAGES - 8), size = 1 + random_below(random, 8);
        processes_map(processes,
                      &(struct raw_mapping){task, task + TASKS, start, size, start + step,
                                            .module.name = TEXT_OF_OBJECT(start)});
        for (uint64_t page = start; page < start + size; page++)
            model->pages[task][page] = step;
    }
}

static void mappings_agree_with_the_model(void **)
{
    static struct processes processes;
    static struct model model;
    processes_init(&processes);
    uint64_t random = 1;
    for (uint64_t step = 1; step < STEPS; step++) {
        take_step(&processes, &model, step, &random);
        for (int64_t task = 0; task < TASKS; task++) {
            for (uint64_t page = 0; page < PAGES; page++) {
                /* Its thread sees the same as the process. */
                const struct mapping *mapping =
                    processes_mapping_at(&processes, task + (int64_t)(page % 2) * TASKS, page);
                assert_int_equal(mapping ? mapping->shift : NEVER, model.pages[task][page]);
            }
        }
    }
    cache_destroy(&processes.tasks);
    assert_int_equal(processes.mapping_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(mappings_agree_with_the_model)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
