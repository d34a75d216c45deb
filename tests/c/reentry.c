// Using the world from inside its callbacks, and when their destructors run.
#include "check.h"

CALLBACK(bounce) {
    jc_value left = jc_int(call->args[0].as.integer - 1);
    CHECK(given == world);
    OK(jc_set(world, call->object, jc_at("n"), jc_int(int_at(call->object, "n") + 100)));
    return left.as.integer ? jc_call(world, call->object, jc_at("down"), &left, 1, NULL) : JC_OK;
}

static const char *const BOUNCE = JSON({"n": 0, "down": ["=fn left", "@n 1 + !n  $left bounce  @n 10 + !n  @n"]});

// The script reads `n` on both sides of the host's write, so a stale read shows in the sum.
static void host_script_host_script(void) {
    jc_value depth = jc_int(3), result;
    OK(jc_register_word(world, "bounce", 1, 0, bounce, NULL, NULL));
    OK(jc_call(world, start(BOUNCE), jc_at("down"), &depth, 1, &result));
    CHECK(result.kind == JC_INT && result.as.integer == 333);
}

static void endless_recursion_is_one_error(void) {
    jc_value depth = jc_int(-1);
    OK(jc_register_word(world, "bounce", 1, 0, bounce, NULL, NULL));
    jc_handle game = start(BOUNCE);
    GIVES(JC_ERROR_LIMIT, jc_call(world, game, jc_at("down"), &depth, 1, NULL));
    CHECK(strstr(logged()->summary, "depth limit"));
    depth = jc_int(1);
    OK(jc_call(world, game, jc_at("down"), &depth, 1, NULL));
}

CALLBACK(destroy_own_object) {
    OK(jc_destroy(world, call->object));
    CHECK(!alive(call->object) && int_at(call->object, "hp") == 5);
    CHECK(user == NULL || *(int *)user == 0);
    return JC_OK;
}

static void an_object_is_destroyed_in_its_own_callback(void) {
    const char *ways[] = {"by_word", "by_method", "by_event"};
    jc_value value;
    OK(jc_register_word(world, "vanish", 0, 0, destroy_own_object, NULL, NULL));
    OK(jc_register_method(world, "vanish", destroy_own_object, NULL, NULL, NULL));
    jc_handle game = start(JSON({
        "mobs": [], "gone": 0,
        "orc": { "=": "prefab", "hp": 5, "by_word": ["=fn", "vanish @hp"], "by_method": "=native vanish",
                 "deinit": ["=fn", "@GAME/gone 1 + !GAME/gone"] }
    }));
    for (size_t i = 0; i < COUNT(ways); i++) {
        jc_handle mob;
        int ended = 0;
        OK(jc_spawn(world, handle_at(game, "orc"), handle_at(game, "mobs"), NULL, 0, &mob));
        OK(jc_connect(world, mob, "by_event", destroy_own_object, &ended, count_call, NULL));
        OK(jc_call(world, mob, jc_at(ways[i]), NULL, 0, &value));
        CHECK(i > 0 || value.as.integer == 5);
        GIVES(JC_ERROR_STALE, jc_get(world, mob, jc_at("hp"), &value));
        OK(jc_frame(world, 0));
        CHECK(ended == 1);
    }
    CHECK(int_at(game, "gone") == 3 && json_is(game, "mobs", "[]"));
}

static jc_connection own_connection;

CALLBACK(disconnect_itself) {
    OK(jc_disconnect(world, own_connection));
    CHECK(*(int *)user == 0);
    return JC_OK;
}

static void a_connection_outlasts_its_running_callback(void) {
    jc_handle game = start("{}");
    int ended = 0;
    OK(jc_connect(world, game, "ring", disconnect_itself, &ended, count_and_knock, &own_connection));
    OK(jc_call(world, game, jc_at("ring"), NULL, 0, NULL));
    CHECK(ended == 1);
    OK(jc_call(world, game, jc_at("ring"), NULL, 0, NULL));
    renew(NULL);
    CHECK(ended == 1);
}

static jc_status no_pump(UNUSED jc_world *given, UNUSED bool *quit, UNUSED void *user) { return JC_ERROR_IO; }

CALLBACK(try_what_is_forbidden) {
    jc_snapshot *snapshot = user;
    uint64_t hash;
    size_t freed;
    GIVES(JC_ERROR_BUSY, jc_frame(world, 1));
    GIVES(JC_ERROR_BUSY, jc_run_tasks(world, JC_BUDGET_STEPS, 1));
    GIVES(JC_ERROR_BUSY, jc_run_loop(world, &(jc_loop){.size = sizeof(jc_loop), .pump = no_pump}, NULL, NULL));
    GIVES(JC_ERROR_BUSY, jc_snapshot_take(world, snapshot));
    GIVES(JC_ERROR_BUSY, jc_snapshot_restore(world, snapshot));
    GIVES(JC_ERROR_BUSY, jc_hash(world, &hash));
    GIVES(JC_ERROR_BUSY, jc_collect_cycles(world, &freed));
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
    SAYS("inside a callback");
    return jc_set(world, call->object, jc_at("GAME/tried"), jc_bool(true));
}

static void some_calls_are_busy_in_a_callback(void) {
    jc_handle game = start(JSON({"tried": false}));
    jc_snapshot *snapshot;
    OK(jc_snapshot_new(&snapshot));
    OK(jc_snapshot_take(world, snapshot));
    OK(jc_connect(world, handle_at(game, "ROOT/TIME"), "tick", try_what_is_forbidden, snapshot, NULL, NULL));
    OK(jc_frame(world, 1));
    CHECK(json_is(game, "tried", "true"));
    jc_snapshot_free(snapshot);
}

CALLBACK(nothing) { return JC_OK; }
static jc_status null_form(UNUSED const jc_form *form, UNUSED jc_reply *reply, UNUSED void *user) { return JC_OK; }

enum { REGISTRATIONS = 6 };

static void register_each(jc_status status, jc_world *in, const char *name, int *ended, jc_destructor destructor) {
    const jc_entry entries[] = {{.path = "begin", .method = nothing}, {.path = "end", .method = nothing}};
    jc_template action = {.size = sizeof action, .entries = entries, .entry_count = COUNT(entries)};
    GIVES(status, jc_register_word(in, name, 0, 0, nothing, ended, destructor));
    GIVES(status, jc_register_waiting_word(in, name, 0, 0, nothing, ended, destructor));
    GIVES(status, jc_register_method(in, name, nothing, ended, destructor, NULL));
    GIVES(status, jc_register_template(in, name, &action, ended, destructor));
    GIVES(status, jc_register_form(in, name, null_form, ended, destructor));
    GIVES(status, jc_connect(in, jc_none(), name, nothing, ended, destructor, NULL));
}

static void register_while_busy(void *ended) { register_each(JC_ERROR_BUSY, world, "late", ended, count_call); }

static void each_destructor_runs_once(void) {
    int no_world = 0, no_name = 0, busy = 0, kept = 0, other = 0;
    register_each(JC_ERROR_INVALID, NULL, "name", &no_world, count_call);
    register_each(JC_ERROR_INVALID, world, NULL, &no_name, count_and_knock);
    SAYS("`event` is null");
    register_each(JC_OK, world, "name", &kept, count_and_knock);
    OK(jc_register_word(world, "last", 0, 0, nothing, &busy, register_while_busy));
    CHECK(no_world == REGISTRATIONS && no_name == REGISTRATIONS && kept == 0);

    GIVES(JC_ERROR_INVALID, jc_register_word(world, "two words", 0, 0, nothing, &other, count_and_knock));
    GIVES(JC_ERROR_INVALID, jc_register_word(world, "w", 256, 0, nothing, &other, count_and_knock));
    GIVES(JC_ERROR_INVALID, jc_register_waiting_word(world, "w", 0, 2, nothing, &other, count_and_knock));
    GIVES(JC_ERROR_INVALID, jc_register_method(world, "m", NULL, &other, count_and_knock, NULL));
    GIVES(JC_ERROR_INVALID, jc_register_form(world, "f", NULL, &other, count_and_knock));
    GIVES(JC_ERROR_INVALID, jc_on_log(world, NULL, &other, count_and_knock));
    GIVES(JC_ERROR_INVALID, jc_on_print(world, NULL, &other, count_and_knock));
    GIVES(JC_ERROR_INVALID, jc_mount(world, NULL, &other, count_and_knock));
    GIVES(JC_ERROR_STALE, jc_connect(world, (jc_handle){1}, "e", nothing, &other, count_and_knock, NULL));
    CHECK(other == 9);

    renew(NULL);
    CHECK(kept == REGISTRATIONS && busy == REGISTRATIONS && no_name == REGISTRATIONS && other == 9);
}

void reentry_tests(void) {
    RUN(host_script_host_script);
    RUN(endless_recursion_is_one_error);
    RUN(an_object_is_destroyed_in_its_own_callback);
    RUN(a_connection_outlasts_its_running_callback);
    RUN(some_calls_are_busy_in_a_callback);
    RUN(each_destructor_runs_once);
}
