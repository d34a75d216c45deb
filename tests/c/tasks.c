// Background tasks, their budgets, and the clock.
#include <math.h>

#include "check.h"

static uint64_t nanoseconds;

static uint64_t read_clock(UNUSED void *user) {
    GIVES(JC_ERROR_BUSY, jc_frame(world, 0));
    SAYS("a clock");
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
    return nanoseconds;
}

// A slice that takes a millisecond, of work that never ends.
CALLBACK(dig) {
    nanoseconds += 1000000;
    return jc_set(world, call->object, jc_at("GAME/dug"), jc_int(int_at(call->object, "GAME/dug") + 1));
}

static jc_handle start_digging(void) {
    OK(jc_register_method(world, "dig", dig, NULL, NULL, NULL));
    return start(JSON({
        "dug": 0,
        "mine": { "=": "task", "slice": "=native dig" },
        "smelt": { "=": "task", "after": "mine", "run": ["=fn", "1"] }
    }));
}

static void a_budget_of_steps(void) {
    jc_handle game = start_digging();
    OK(jc_frame(world, 0));
    CHECK(int_at(game, "dug") == 25);
    OK(jc_set_task_budget(world, JC_BUDGET_STEPS, 4000));
    OK(jc_frame(world, 0));
    CHECK(int_at(game, "dug") == 27);

    OK(jc_set_task_budget(world, JC_BUDGET_NONE, 0));
    for (int frame = 0; frame < 10; frame++) {
        OK(jc_frame(world, 0));
        OK(jc_run_tasks(world, JC_BUDGET_NONE, 0));
    }
    CHECK(int_at(game, "dug") == 27);
    OK(jc_run_tasks(world, JC_BUDGET_STEPS, 6000));
    CHECK(int_at(game, "dug") == 30);
}

static void a_budget_of_time(void) {
    jc_handle game = start_digging();
    OK(jc_set_clock(world, &(jc_clock){.size = sizeof(jc_clock), .now = read_clock}, NULL, NULL));
    OK(jc_set_task_budget(world, JC_BUDGET_TIME, 0.0045));
    OK(jc_frame(world, 0));
    CHECK(int_at(game, "dug") == 4);
    OK(jc_run_tasks(world, JC_BUDGET_TIME, 0.0025));
    CHECK(int_at(game, "dug") == 6);

    // Only a clock that moves by itself can end this.
    OK(jc_set_clock(world, &(jc_clock){.size = sizeof(jc_clock)}, NULL, NULL));
    for (int round = 0; round < 5; round++) OK(jc_run_tasks(world, JC_BUDGET_TIME, 0.002));
    CHECK(int_at(game, "dug") > 6);
}

static void malformed_budgets(void) {
    const double amounts[] = {-1, NAN, INFINITY, 1e300};
    jc_handle game = start_digging();
    for (size_t i = 0; i < COUNT(amounts); i++) {
        INVALID(jc_set_task_budget(world, JC_BUDGET_STEPS, amounts[i]));
        INVALID(jc_set_task_budget(world, JC_BUDGET_TIME, amounts[i]));
        INVALID(jc_run_tasks(world, JC_BUDGET_STEPS, amounts[i]));
        INVALID(jc_run_tasks(world, JC_BUDGET_TIME, amounts[i]));
    }
    INVALID(jc_set_task_budget(world, JC_BUDGET_STEPS, 0.004));
    SAYS("no number of steps");
    INVALID(jc_set_task_budget(world, 99, 1));
    INVALID(jc_run_tasks(world, 99, 1));
    SAYS("JC_BUDGET_STEPS, _TIME or _NONE");
    OK(jc_frame(world, 0));
    CHECK(int_at(game, "dug") == 25);
}

static void tasks_are_listed_and_cancelled(void) {
    jc_handle game = start_digging(), mine = handle_at(game, "mine");
    const jc_handle *tasks;
    size_t count;
    bool cancelled;
    OK(jc_tasks(world, &tasks, &count));
    CHECK(count == 2 && tasks[0].bits == mine.bits && tasks[1].bits == handle_at(game, "smelt").bits);
    GIVES(JC_ERROR_WRONG_KIND, jc_cancel_task(world, game, NULL));
    OK(jc_cancel_task(world, tasks[0], &cancelled));
    OK(jc_frame(world, 0));
    CHECK(cancelled && int_at(game, "dug") == 0 && json_is(game, "smelt/status", "\"cancelled\""));
    OK(jc_cancel_task(world, mine, &cancelled));
    OK(jc_cancel_task(world, mine, NULL));
    OK(jc_tasks(world, &tasks, &count));
    CHECK(!cancelled && count == 0);
}

static void a_clock_is_ended_once(void) {
    jc_clock clock = {.size = sizeof clock, .now = read_clock};
    int refused = 0, first = 0, second = 0;
    INVALID(jc_set_clock(NULL, &clock, &refused, count_call));
    INVALID(jc_set_clock(world, NULL, &refused, count_and_knock));
    INVALID(jc_set_clock(world, &(jc_clock){.now = read_clock}, &refused, count_and_knock));
    OK(jc_set_clock(world, &clock, &first, count_and_knock));
    CHECK(refused == 3 && first == 0);
    OK(jc_set_clock(world, &clock, &second, count_and_knock));
    CHECK(first == 1 && second == 0);
    renew(NULL);
    CHECK(refused == 3 && first == 1 && second == 1);
}

void tasks_tests(void) {
    RUN(a_budget_of_steps);
    RUN(a_budget_of_time);
    RUN(malformed_budgets);
    RUN(tasks_are_listed_and_cancelled);
    RUN(a_clock_is_ended_once);
}
