// The game loop, on a clock that only the test moves.
#include <math.h>

#include "check.h"

#define MS UINT64_C(1000000)

typedef struct {
    jc_handle game;
    int frames_left, ended;
    uint64_t now, slept, render_time;
    // The lengths of the frames in milliseconds, and a letter for each callback.
    char trace[128];
} host;

static void note(host *h, const char *text) { strncat(h->trace, text, sizeof h->trace - strlen(h->trace) - 1); }
static bool trace_is(host *h, const char *wanted) { return text_is(jc_text(h->trace), wanted); }

static uint64_t now(void *user) { return ((host *)user)->now; }

static void pass_time(uint64_t nanoseconds, void *user) {
    host *h = user;
    GIVES(JC_ERROR_BUSY, jc_frame(world, 0));
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
    h->now += nanoseconds;
    h->slept += nanoseconds;
}

static void end_host(void *user) { count_and_knock(&((host *)user)->ended); }

static jc_status pump(jc_world *given, bool *quit, void *user) {
    host *h = user;
    CHECK(given == world && !*quit && h->ended == 0);
    note(h, "p");
    *quit = h->frames_left-- == 0;
    return JC_OK;
}

static jc_status update(UNUSED jc_world *given, double seconds, void *user) {
    char text[32];
    snprintf(text, sizeof text, "%g", seconds * 1000);
    note(user, text);
    return JC_OK;
}

static jc_status render(UNUSED jc_world *given, void *user) {
    host *h = user;
    note(h, "r ");
    h->now += h->render_time;
    return JC_OK;
}

CALLBACK(dig) {
    ((host *)user)->now += MS;
    return jc_set(world, call->object, jc_at("GAME/dug"), jc_int(int_at(call->object, "GAME/dug") + 1));
}

static const char *const COUNTER = JSON({"ticks": 0, "count": ["=on CLOCK/tick", "@ticks 1 + !ticks"]});

// The world keeps a pointer to the host, which so has to outlive the test.
static host *begin(const char *json) {
    static host h;
    h = (host){.now = 5000 * MS};
    OK(jc_set_clock(world, &(jc_clock){sizeof(jc_clock), now, pass_time}, &h, NULL));
    OK(jc_register_method(world, "dig", dig, &h, NULL, NULL));
    h.game = start(json);
    return &h;
}

static jc_status play(host *h, int frames, jc_loop loop) {
    h->frames_left = frames;
    h->slept = h->ended = h->trace[0] = 0;
    loop.size = sizeof loop;
    if (!loop.pump) loop.pump = pump;
    jc_status status = jc_run_loop(world, &loop, h, end_host);
    CHECK(h->ended == 1);
    return status;
}

static void the_loop_keeps_its_rate(void) {
    host *h = begin(COUNTER);
    h->render_time = 5 * MS;
    OK(play(h, 3, (jc_loop){.update = update, .render = render, .frame_rate = 50}));
    CHECK(trace_is(h, "p20r p20r p20r p") && h->slept == 45 * MS && int_at(h->game, "ticks") == 3);
    OK(play(h, 60, (jc_loop){0}));
    CHECK((h->slept + MS / 2) / MS == 1000 && int_at(h->game, "ticks") == 63);
    OK(play(h, 0, (jc_loop){.update = update, .render = render}));
    CHECK(trace_is(h, "p") && int_at(h->game, "ticks") == 63);
}

static void a_frame_stays_within_its_bounds(void) {
    host *h = begin(COUNTER);
    h->render_time = 900 * MS;
    OK(play(h, 2, (jc_loop){.update = update, .render = render, .frame_rate = 50}));
    CHECK(trace_is(h, "p20r p100r p") && h->slept == 0);
    OK(play(h, 2, (jc_loop){.update = update, .render = render, .frame_rate = 50, .max_frame = 0.25}));
    CHECK(trace_is(h, "p20r p250r p"));
    OK(play(h, 2, (jc_loop){.update = update, .flags = JC_LOOP_UNPACED}));
    CHECK(trace_is(h, "p0.1p0.1p") && h->slept == 0);
    OK(play(h, 2, (jc_loop){.update = update, .flags = JC_LOOP_UNPACED, .min_frame = 0.004}));
    CHECK(trace_is(h, "p4p4p"));
}

static void tasks_get_the_spare_time(void) {
    host *h = begin(JSON({"dug": 0, "mine": {"=": "task", "slice": "=native dig"}}));
    h->render_time = 15 * MS;
    OK(play(h, 2, (jc_loop){.render = render, .frame_rate = 50}));
    CHECK(int_at(h->game, "dug") == 10 && h->slept == 0);
    OK(play(h, 1, (jc_loop){.flags = JC_LOOP_UNPACED}));
    CHECK(int_at(h->game, "dug") == 12);
    OK(play(h, 1, (jc_loop){.flags = JC_LOOP_UNPACED, .task_time = 0.007}));
    CHECK(int_at(h->game, "dug") == 19);
}

static void use_everything(host *h) {
    int64_t ticks = int_at(h->game, "ticks");
    jc_snapshot *snapshot;
    uint64_t before, after;
    size_t freed;
    OK(jc_snapshot_new(&snapshot));
    OK(jc_snapshot_take(world, snapshot));
    OK(jc_hash(world, &before));
    OK(jc_frame(world, 1));
    OK(jc_run_tasks(world, JC_BUDGET_STEPS, 1));
    CHECK(int_at(h->game, "ticks") == ticks + 1);
    OK(jc_snapshot_restore(world, snapshot));
    OK(jc_collect_cycles(world, &freed));
    OK(jc_hash(world, &after));
    CHECK(before == after);
    jc_snapshot_free(snapshot);
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
    OK(jc_set(world, h->game, jc_at("ticks"), jc_int(ticks + 100)));
}

static jc_status busy_pump(jc_world *given, bool *quit, void *user) {
    use_everything(user);
    return pump(given, quit, user);
}

static jc_status busy_render(UNUSED jc_world *given, void *user) {
    use_everything(user);
    return JC_OK;
}

static jc_status busy_update(jc_world *given, UNUSED double seconds, void *user) { return busy_render(given, user); }

// As a dialog that has a loop of its own would.
static jc_status inner_loop(UNUSED jc_world *given, UNUSED void *user) {
    host inner = {0};
    return play(&inner, 3, (jc_loop){0});
}

static void its_callbacks_may_do_all_but_free_the_world(void) {
    host *h = begin(COUNTER);
    OK(play(h, 2, (jc_loop){.pump = busy_pump, .update = busy_update, .render = busy_render}));
    CHECK(int_at(h->game, "ticks") == 702);
    OK(play(h, 2, (jc_loop){.render = inner_loop}));
    CHECK(int_at(h->game, "ticks") == 710);
}

static jc_status change_clock(UNUSED jc_world *given, void *user) {
    ((host *)user)->now = 0;
    return jc_set_clock(world, &(jc_clock){sizeof(jc_clock), now, pass_time}, user, NULL);
}

static void a_clock_that_begins_anew_does_not_stall_the_loop(void) {
    host *h = begin(COUNTER);
    OK(play(h, 1, (jc_loop){.render = change_clock, .frame_rate = 50}));
    CHECK(h->slept <= 20 * MS);
}

static jc_status broken_pump(UNUSED jc_world *given, UNUSED bool *quit, UNUSED void *user) { return JC_ERROR_IO; }
static jc_status broken_update(UNUSED jc_world *given, UNUSED double seconds, UNUSED void *user) { return 1234; }

static jc_status broken_render(jc_world *given, void *user) {
    return jc_set(given, ((host *)user)->game, jc_at("absent"), jc_int(1));
}

static void a_failed_callback_ends_the_loop(void) {
    host *h = begin(COUNTER);
    GIVES(JC_ERROR_IO, play(h, 9, (jc_loop){.pump = broken_pump}));
    GIVES(JC_ERROR_SCRIPT, play(h, 9, (jc_loop){.update = broken_update, .render = render}));
    SAYS("status 1234");
    CHECK(trace_is(h, "p"));
    GIVES(JC_ERROR_NOT_FOUND, play(h, 9, (jc_loop){.render = broken_render}));
    SAYS("absent");
    CHECK(int_at(h->game, "ticks") == 2);
}

static void malformed_loops(void) {
    const jc_loop bad[] = {
        {.flags = 2},       {.flags = JC_LOOP_UNPACED, .frame_rate = 30},
        {.frame_rate = -1}, {.frame_rate = NAN},
        {.min_frame = -1},  {.frame_rate = INFINITY},
        {.min_frame = 1},   {.max_frame = INFINITY},
        {.task_time = NAN},
    };
    host *h = begin(COUNTER);
    int ended = 0;
    for (size_t i = 0; i < COUNT(bad); i++) INVALID(play(h, 1, bad[i]));
    SAYS("`task_time`");
    INVALID(jc_run_loop(NULL, &(jc_loop){.size = sizeof(jc_loop), .pump = pump}, &ended, count_call));
    INVALID(jc_run_loop(world, NULL, &ended, count_and_knock));
    INVALID(jc_run_loop(world, &(jc_loop){.pump = pump}, &ended, count_and_knock));
    INVALID(jc_run_loop(world, &(jc_loop){.size = sizeof(jc_loop)}, &ended, count_and_knock));
    SAYS("`pump` is null");
    CHECK(ended == 4 && int_at(h->game, "ticks") == 0);
}

static void the_system_clock_paces_the_loop(void) {
    host h = {.game = start(COUNTER)};
    double seconds;
    OK(jc_set_clock(world, &(jc_clock){.size = sizeof(jc_clock)}, NULL, NULL));
    OK(play(&h, 5, (jc_loop){.frame_rate = 200}));
    OK(jc_now(world, h.game, &seconds));
    CHECK(int_at(h.game, "ticks") == 5 && seconds > 0.015);
}

void loop_tests(void) {
    RUN(the_loop_keeps_its_rate);
    RUN(a_frame_stays_within_its_bounds);
    RUN(tasks_get_the_spare_time);
    RUN(its_callbacks_may_do_all_but_free_the_world);
    RUN(a_clock_that_begins_anew_does_not_stall_the_loop);
    RUN(a_failed_callback_ends_the_loop);
    RUN(malformed_loops);
    RUN(the_system_clock_paces_the_loop);
}
