// Stale, foreign, null and malformed arguments.
#include "check.h"

static const char *const GAME = JSON({"hp": 1, "any": null, "mobs": [], "orc": {"=": "prefab", "hp": 5}});

// Gives `bad` to each parameter that needs a handle. `good` is a list.
static void all_refuse(jc_status status, jc_world *in, jc_handle bad, jc_handle good) {
    jc_path hp = jc_at("hp");
    jc_value value = jc_int(-1), argument = jc_ref(bad);
    jc_handle handle = jc_none();
    jc_batched_call request = {bad, hp, NULL, 0};
    const jc_field_info *fields;
    const jc_value *values;
    const jc_str *keys;
    const void *seen;
    void *changed;
    jc_str text;
    jc_kind kind;
    int64_t n = -1;
    size_t count;
    double number;
    bool has;
    GIVES(status, jc_get(in, bad, hp, &value));
    GIVES(status, jc_get_int(in, bad, hp, &n));
    GIVES(status, jc_get_float(in, bad, hp, &number));
    GIVES(status, jc_get_handle(in, bad, hp, &handle));
    GIVES(status, jc_get_many(in, &bad, 1, &hp, 1, &value));
    GIVES(status, jc_has(in, bad, hp, &has));
    GIVES(status, jc_kind_of(in, bad, hp, &kind));
    GIVES(status, jc_type_name(in, bad, hp, &text));
    GIVES(status, jc_fields(in, bad, hp, &fields, &count));
    GIVES(status, jc_len(in, bad, hp, &count));
    GIVES(status, jc_keys(in, bad, hp, &keys, &count));
    GIVES(status, jc_values(in, bad, hp, &values, &count));
    GIVES(status, jc_find(in, bad, hp, value, &n));
    GIVES(status, jc_parent(in, bad, &handle));
    GIVES(status, jc_path_of(in, bad, &text));
    GIVES(status, jc_to_json(in, bad, hp, 0, &text));
    GIVES(status, jc_borrow(in, bad, hp, "t", &seen));
    GIVES(status, jc_borrow_mut(in, bad, hp, "t", &changed));
    GIVES(status, jc_set(in, bad, hp, value));
    GIVES(status, jc_set_many(in, &bad, 1, &hp, 1, &value));
    GIVES(status, jc_put(in, bad, hp, value));
    GIVES(status, jc_delete(in, bad, hp));
    GIVES(status, jc_push(in, bad, hp, value));
    GIVES(status, jc_push(in, good, jc_here(), argument));
    GIVES(status, jc_insert(in, good, jc_here(), 0, jc_strong(bad)));
    GIVES(status, jc_sort(in, bad, hp, NULL, 0));
    GIVES(status, jc_copy(in, bad, &handle));
    GIVES(status, jc_take(in, bad));
    GIVES(status, jc_destroy(in, bad));
    GIVES(status, jc_spawn(in, bad, good, NULL, 0, &handle));
    GIVES(status, jc_spawn(in, good, bad, NULL, 0, &handle));
    GIVES(status, jc_start(in, bad, NULL, 0));
    GIVES(status, jc_retain(in, bad));
    GIVES(status, jc_release(in, bad));
    GIVES(status, jc_id(in, bad, &n));
    GIVES(status, jc_call(in, bad, hp, NULL, 0, &value));
    GIVES(status, jc_call(in, good, hp, &argument, 1, &value));
    GIVES(status, jc_call_many(in, &request, 1));
    GIVES(status, jc_post(in, bad, hp, NULL, 0));
    GIVES(status, jc_schedule(in, bad, hp, NULL, 0, JC_AFTER, 1, jc_none(), NULL));
    GIVES(status, jc_play(in, bad, hp, NULL, 0, NULL));
    GIVES(status, jc_enqueue(in, (jc_job){1}, argument));
    GIVES(status, jc_goto(in, bad, "g/s"));
    GIVES(status, jc_force_goto(in, bad, "g/s"));
    GIVES(status, jc_can_goto(in, bad, "g/s", &has));
    GIVES(status, jc_in_state(in, bad, "g/s", &has));
    GIVES(status, jc_state(in, bad, "g", &text));
    GIVES(status, jc_states(in, bad, &keys, &count));
    GIVES(status, jc_set_enabled(in, bad, false));
    GIVES(status, jc_is_enabled(in, bad, &has));
    GIVES(status, jc_cancel_task(in, bad, &has));
    GIVES(status, jc_now(in, bad, &number));
    GIVES(status, jc_subscribe(in, bad, "e", good, "m"));
    GIVES(status, jc_unsubscribe(in, good, "e", bad, "m"));
    GIVES(status, jc_register_event(in, bad, "e"));
    GIVES(status, jc_event_count(in, bad, "e", &n));
    GIVES(status, jc_event_time(in, bad, "e", &number));
    CHECK(value.as.integer == -1 && n == -1 && handle.bits == 0);
}

static void bad_handles(void) {
    jc_handle game = start(GAME), orc = handle_at(game, "orc"), mobs = handle_at(game, "mobs"), stale, foreign;
    jc_connection connection;
    jc_world *other;
    uint64_t before, after;
    OK(jc_spawn(world, orc, mobs, NULL, 0, &stale));
    OK(jc_destroy(world, stale));
    // This one may take the place of the last.
    OK(jc_spawn(world, orc, mobs, NULL, 0, NULL));
    OK(jc_world_new(NULL, &other));
    OK(jc_root(other, &foreign));
    OK(jc_collect(other, foreign, "e", &connection));
    OK(jc_collect(world, game, "e", NULL));

    OK(jc_hash(world, &before));
    all_refuse(JC_ERROR_STALE, world, stale, mobs);
    all_refuse(JC_ERROR_STALE, world, foreign, mobs);
    SAYS("not of this world");
    all_refuse(JC_ERROR_STALE, world, (jc_handle){game.bits ^ 0xffffffffffu}, mobs);
    all_refuse(JC_ERROR_INVALID, world, jc_none(), mobs);
    all_refuse(JC_ERROR_INVALID, NULL, game, mobs);
    GIVES(JC_ERROR_STALE, jc_disconnect(world, connection));
    GIVES(JC_ERROR_STALE, jc_disconnect(world, (jc_connection){0}));
    GIVES(JC_ERROR_STALE, jc_fail_ticket(world, (jc_ticket){0}, "none"));
    OK(jc_hash(world, &after));
    CHECK(before == after && !alive(stale) && !alive(foreign) && !alive(jc_none()));
    OK(jc_world_free(other));
}

static void null_pointers(void) {
    jc_handle game = start(GAME);
    jc_path hp = jc_at("hp");
    const jc_handle *tasks;
    const jc_str *keys;
    jc_value value;
    jc_str text;
    bool yes;
    uint64_t before, after;
    size_t count;
    OK(jc_hash(world, &before));
    INVALID(jc_world_new(NULL, NULL));
    INVALID(jc_world_free(NULL));
    INVALID(jc_snapshot_new(NULL));
    INVALID(jc_snapshot_take(world, NULL));
    INVALID(jc_snapshot_restore(world, NULL));
    INVALID(jc_sender_new(world, NULL));
    INVALID(jc_sender_post(NULL, game, hp, NULL, 0));
    INVALID(jc_reply_value(NULL, jc_null()));
    INVALID(jc_reply_bytes(NULL, "", 0));
    INVALID(jc_reply_error(NULL, ""));
    INVALID(jc_random(world, NULL));
    INVALID(jc_id(world, game, NULL));
    INVALID(jc_get(world, game, hp, NULL));
    SAYS("`out` is null");
    INVALID(jc_keys(world, game, jc_here(), &keys, NULL));
    INVALID(jc_keys(world, game, jc_here(), NULL, &count));
    INVALID(jc_get_many(world, &game, 1, &hp, 1, NULL));
    INVALID(jc_get_many(world, NULL, 1, &hp, 1, &value));
    INVALID(jc_set_many(world, &game, 1, NULL, 1, &value));
    INVALID(jc_call_many(world, NULL, 1));
    INVALID(jc_call(world, game, jc_at("e"), NULL, 1, NULL));
    INVALID(jc_get(world, game, jc_at(NULL), &value));
    INVALID(jc_get(world, game, jc_at_compiled(NULL), &value));
    INVALID(jc_set(world, game, jc_at("any"), jc_string(NULL)));
    INVALID(jc_set(world, game, jc_at("any"), jc_list(NULL, 1)));
    INVALID(jc_set(world, game, jc_at("any"), jc_object(NULL, 1)));
    INVALID(jc_set(world, game, jc_at("any"), jc_native(NULL, &value)));
    INVALID(jc_collect(world, game, NULL, NULL));
    INVALID(jc_mount_folder(world, NULL));
    INVALID(jc_mount_text(world, NULL, "{}"));
    INVALID(jc_register_type(world, NULL, NULL, NULL));
    INVALID(jc_goto(world, game, NULL));
    INVALID(jc_force_goto(world, game, NULL));
    INVALID(jc_can_goto(world, game, NULL, &yes));
    INVALID(jc_can_goto(world, game, "g/s", NULL));
    INVALID(jc_in_state(world, game, NULL, &yes));
    INVALID(jc_in_state(world, game, "g/s", NULL));
    INVALID(jc_state(world, game, NULL, &text));
    INVALID(jc_state(world, game, "g", NULL));
    INVALID(jc_states(world, game, NULL, &count));
    INVALID(jc_states(world, game, &keys, NULL));
    INVALID(jc_is_enabled(world, game, NULL));
    INVALID(jc_play(world, game, jc_at(NULL), NULL, 0, NULL));
    INVALID(jc_play(world, game, hp, NULL, 1, NULL));
    INVALID(jc_enqueue(world, (jc_job){1}, jc_object(NULL, 1)));
    INVALID(jc_is_running(world, (jc_job){1}, NULL));
    INVALID(jc_is_running(NULL, (jc_job){1}, &yes));
    INVALID(jc_set_paused(NULL, (jc_job){1}, true, NULL));
    INVALID(jc_set_task_budget(NULL, JC_BUDGET_STEPS, 1));
    INVALID(jc_run_tasks(NULL, JC_BUDGET_STEPS, 1));
    INVALID(jc_tasks(NULL, &tasks, &count));
    INVALID(jc_tasks(world, NULL, &count));
    INVALID(jc_tasks(world, &tasks, NULL));
    INVALID(jc_create_from(NULL, "delay", &game));
    INVALID(jc_create_from(world, NULL, &game));
    INVALID(jc_create_from(world, "delay", NULL));
    OK(jc_hash(world, &after));
    CHECK(before == after && jc_key(jc_text(NULL)) == 0);
    CHECK(jc_last_error(NULL) == NULL && strcmp(jc_error_text(NULL), "`world` is null") == 0);
    jc_path_free(NULL);
    jc_sender_free(NULL);
    jc_snapshot_free(NULL);
}

static void malformed_arguments(void) {
    jc_handle game = start(GAME);
    jc_path any = jc_at("any");
    jc_compiled_path *compiled;
    jc_value value = {.kind = 99}, endless;
    jc_str text;
    INVALID(jc_set(world, game, any, value));
    INVALID(jc_set(world, game, any, jc_string("\xc3")));
    SAYS("UTF-8");
    INVALID(jc_set(world, game, any, jc_list(&value, SIZE_MAX)));
    endless = jc_list(&endless, 1);
    GIVES(JC_ERROR_LIMIT, jc_set(world, game, any, endless));
    INVALID(jc_get(world, game, (jc_path){.kind = 99}, &value));
    INVALID(jc_get(world, game, jc_at("\xff"), &value));
    INVALID(jc_path_compile(world, jc_at("a~b"), &compiled));
    INVALID(jc_path_compile(world, jc_at_key(1), &compiled));
    GIVES(JC_ERROR_NOT_FOUND, jc_get(world, handle_at(game, "mobs"), jc_at_index(SIZE_MAX), &value));
    CHECK(jc_insert(world, game, jc_at("mobs"), SIZE_MAX, jc_null()) != JC_OK);
    INVALID(jc_to_json(world, game, any, 64, &text));
    INVALID(jc_schedule(world, game, jc_at("e"), NULL, 0, 99, 1, jc_none(), NULL));
    INVALID(jc_frame(world, -1));
    CHECK(json_is(game, "any", "null") && json_is(game, "mobs", "[]"));
    CHECK(strcmp(jc_status_name(JC_ERROR_BUSY), "busy") == 0 && strcmp(jc_status_name(-1), "unknown status") == 0);
}

static void structs_of_other_versions(void) {
    struct { jc_options known; uint64_t added; } newer = {{.size = sizeof newer}, 0};
    jc_options older = {.size = offsetof(jc_options, seed), .reserved = 1};
    jc_world *other = NULL;
    renew(&older);
    renew(&newer.known);
    newer.added = 1;
    INVALID(jc_world_new(&newer.known, &other));
    INVALID(jc_world_new(&(jc_options){.size = 0}, &other));
    INVALID(jc_world_new(&(jc_options){.size = sizeof(jc_options), .flags = 2}, &other));
    INVALID(jc_world_new(&(jc_options){.size = sizeof(jc_options), .inbox = UINT32_MAX}, &other));
    CHECK(other == NULL);
    // Padding would be bytes that a host cannot zero, and that a later field could land on.
    CHECK(sizeof(jc_options) == 2 * sizeof(size_t) + 4 * sizeof(uint64_t) + 6 * sizeof(uint32_t));
    CHECK(sizeof(jc_loop) == 4 * sizeof(size_t) + sizeof(uint64_t) + 4 * sizeof(double));
}

void arguments_tests(void) {
    RUN(bad_handles);
    RUN(null_pointers);
    RUN(malformed_arguments);
    RUN(structs_of_other_versions);
}
