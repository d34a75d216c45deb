// The calls. None opens a file or a socket, or starts a thread.
#include "fuzz.h"

jc_world *world;

typedef struct { void *data; size_t len; } Bytes;

// What calls have given, for later ones to use, stale or not.
static struct {
    jc_snapshot *snapshots[2];
    uint64_t hashes[2];
    Bytes save, recording;
    jc_connection connections[4];
    jc_job jobs[4];
    jc_ticket ticket;
    jc_query *query;
    jc_sender *sender;
} held;

static void hold(Bytes *bytes, const void *data, size_t len) {
    free(bytes->data);
    *bytes = (Bytes){memcpy(malloc(len), data, len), len};
}

static void see_texts(const jc_str *texts, size_t count) {
    for (size_t i = 0; i < count; i++) see_bytes(texts[i].data, texts[i].len);
}

static void look(const Operands *o) {
    jc_value values[4];
    const jc_value *many;
    const jc_str *texts;
    const void *box;
    void *resource;
    jc_compiled_path *compiled;
    jc_handle handles[2] = {o->from, o->other};
    jc_path paths[2] = {o->path, jc_at("hp")};
    jc_str text = {NULL, 0};
    size_t count;
    int64_t number;
    float matrix[12];
    switch (draw() % 20) {
    case 0: case 1: case 2: if (ok(jc_get(world, o->from, o->path, values))) see_values(values, 1); break;
    case 3: case 4: if (ok(jc_get_handle(world, o->from, o->path, handles))) keep(handles[0]); break;
    case 5: ok(jc_get_int(world, o->from, o->path, &number)); break;
    case 6: if (ok(jc_keys(world, o->from, o->path, &texts, &count))) see_texts(texts, count); break;
    case 7: if (ok(jc_values(world, o->from, o->path, &many, &count))) see_values(many, count); break;
    case 8: ok(jc_find(world, o->from, o->path, o->values[0], &number)); break;
    case 9: if (ok(jc_parent(world, o->from, handles))) keep(handles[0]); break;
    case 10: ok(jc_path_of(world, o->from, &text)); break;
    case 11: ok(jc_to_json(world, o->from, o->path, o->small, &text)); break;
    case 12: ok(jc_explain(world, o->from, o->path, o->small % 2, &text)); break;
    case 13: if (ok(jc_get_many(world, handles, 2, paths, o->count, values))) see_values(values, 2 * o->count); break;
    case 14: if (ok(jc_borrow(world, o->from, o->path, "box", &box))) see_bytes(((const Box *)box)->own, 8); break;
    case 15: if (ok(jc_resource(world, o->from, o->path, &resource)) && resource) see_bytes(resource, 8); break;
    case 16: if (ok(jc_states(world, o->from, &texts, &count))) see_texts(texts, count); break;
    case 17: ok(jc_world_matrix(world, o->from, matrix)); break;
    case 18: ok(jc_check(world, jc_here(), &count)); break;
    default:
        if (!ok(jc_path_compile(world, o->path, &compiled))) break;
        if (ok(jc_get(world, o->from, jc_at_compiled(compiled), values))) see_values(values, 1);
        ok(jc_set(world, o->other, jc_at_compiled(compiled), o->values[0]));
        jc_path_free(compiled);
    }
    see_texts(&text, 1);
}

static void edit(const Operands *o) {
    jc_handle made = jc_none(), handles[2] = {o->from, o->other};
    int64_t id;
    void *box;
    switch (draw() % 22) {
    case 0: case 1: ok(jc_set(world, o->from, o->path, o->values[0])); break;
    case 2: case 3: ok(jc_put(world, o->from, o->path, o->values[0])); break;
    case 4: ok(jc_delete(world, o->from, o->path)); break;
    case 5: ok(jc_push(world, o->from, o->path, o->values[0])); break;
    case 6: ok(jc_insert(world, o->from, o->path, o->small, o->values[0])); break;
    case 7: ok(jc_sort(world, o->from, o->path, o->values, o->count)); break;
    case 8: ok(o->small ? jc_create(world, o->values[0], &made) : jc_create_sorted(world, &made)); break;
    case 9: ok(jc_copy(world, o->from, &made)); break;
    case 10: ok(jc_take(world, o->other)); break;
    case 11: ok(jc_destroy(world, o->other)); break;
    case 12: ok(jc_spawn(world, o->from, o->other, o->values, o->count, &made)); break;
    case 13: ok(jc_start(world, o->from, o->values, o->count)); break;
    case 14: ok(jc_retain(world, o->from)); break;
    case 15: ok(jc_release(world, o->from)); break;
    case 16: if (ok(jc_id(world, o->from, &id))) ok(jc_by_id(world, id - o->small, &made)); break;
    case 17: ok(jc_set_many(world, handles, o->count, &o->path, 1, o->values)); break;
    case 18: if (ok(jc_borrow_mut(world, o->from, o->path, "box", &box))) ((Box *)box)->n ^= 1; break;
    case 19: ok(jc_add_component(world, o->from, o->name, o->other, &made)); break;
    case 20: ok(jc_create_from(world, "walker", &made)); break;
    default: ok(jc_set_enabled(world, o->from, o->small % 2));
    }
    if (made.bits) keep(made);
}

static void act(const Operands *o) {
    const jc_batched_call requests[2] = {{o->from, o->path, o->values, o->count}, {o->other, jc_at(o->name), NULL, 0}};
    jc_connection *connection = &held.connections[o->small];
    jc_job *job = &held.jobs[o->small];
    jc_handle source = o->count ? o->from : jc_none();
    const jc_event *events;
    jc_value result;
    size_t count;
    bool yes;
    switch (draw() % 22) {
    case 0: case 1:
        if (ok(jc_call(world, o->from, o->path, o->values, o->count, &result))) see_values(&result, 1);
        break;
    case 2: case 3: ok(jc_call(world, o->from, jc_at(o->name), o->values, o->count, NULL)); break;
    case 4: ok(jc_call_many(world, requests, 2)); break;
    case 5: ok(jc_post(world, o->from, o->path, o->values, o->count)); break;
    case 6: REQUIRE(jc_sender_post(held.sender, source, o->path, o->values, o->count) != JC_ERROR_PANIC); break;
    case 7: ok((o->small ? jc_subscribe : jc_unsubscribe)(world, o->from, o->name, o->other, o->path_text)); break;
    case 8: case 9: ok(jc_connect(world, source, o->name, call_back, malloc(1), free, connection)); break;
    case 10: ok(jc_collect(world, source, o->name, connection)); break;
    case 11: ok(jc_disconnect(world, *connection)); break;
    case 12:
        if (!ok(jc_drain_events(world, &events, &count))) break;
        for (size_t i = 0; i < count; i++) see_values(events[i].args, events[i].count);
        break;
    case 13: ok(jc_register_event(world, o->from, o->name)); break;
    case 14:
        source = o->count ? jc_none() : o->other;
        ok(jc_schedule(world, o->from, o->path, o->values, o->count, o->small, o->seconds * 10, source, job));
        break;
    case 15: ok(jc_play(world, o->from, o->count ? jc_at("scene") : o->path, o->values, o->count, job)); break;
    case 16: ok(jc_enqueue(world, *job, o->values[0])); break;
    case 17: ok(o->count ? jc_set_paused(world, *job, o->count % 2, &yes) : jc_cancel(world, *job, &yes)); break;
    case 18: ok((o->small ? jc_force_goto : jc_goto)(world, o->from, o->name)); break;
    case 19: ok(jc_cancel_task(world, o->from, &yes)); break;
    case 20: ok(jc_tell_subsystems(world, o->name, o->values, o->count)); break;
    default: ok(o->small ? jc_input(world, o->name, o->seconds, &yes) : jc_release_inputs(world));
    }
}

static void run(const Operands *o) {
    const jc_shape sphere = {.kind = JC_SHAPE_SPHERE, .radius = o->seconds > 1 ? 1e30f : (float)o->seconds * 100};
    const jc_cubes cubes = {.size = sizeof cubes, .side = sphere.radius, .inactive_distance = (float)o->small};
    const jc_open_ticket *const *open;
    const jc_found *found;
    jc_row_changes changes;
    jc_vec3 column[8] = {{0, 0, 0}};
    size_t count;
    switch (draw() % 12) {
    case 0: ok(jc_sync_test(world, o->seconds)); break;
    case 1: ok(jc_run_tasks(world, JC_BUDGET_STEPS, 100)); break;
    case 2:
        if (!ok(jc_open_tickets(world, &open, &count)) || count == 0) break;
        see_values(open[0]->inputs, open[0]->input_count);
        held.ticket = open[0]->ticket;
        if (o->small == 0) break;
        // fall through
    case 3:
        ok(o->count ? jc_finish_ticket(world, held.ticket, o->values[0]) : jc_fail_ticket(world, held.ticket, "no"));
        break;
    case 4:
        if (ok(jc_search(world, "body", &sphere, &found, &count)) && count > 0) keep(found[count - 1].component);
        break;
    case 5: ok(jc_set_cubes(world, "body", &cubes)); break;
    case 6:
        if (!ok(jc_query_changes(world, held.query, &changes)) || changes.rows.count > COUNT(column)) break;
        ok(jc_query_read(world, held.query, o->count, draw() % 9, column, 0, changes.rows.count));
        ok(jc_query_write(world, held.query, o->count, o->count ? JC_AS_V3 : JC_AS_I32, column, 0,
                          changes.rows.count));
        break;
    default: ok(jc_frame(world, o->seconds));
    }
}

static void travel(const Operands *o) {
    const jc_load_options lenient = {sizeof lenient, JC_DROP_LOST_OBJECTS};
    const char *const all[] = {""};
    const unsigned which = o->small % 2;
    const void *data;
    jc_handle game;
    uint64_t hash;
    size_t len;
    bool more;
    switch (draw() % 16) {
    case 0: case 1:
        if (ok(jc_snapshot_take(world, held.snapshots[which]))) REQUIRE(ok(jc_hash(world, &held.hashes[which])));
        break;
    case 2: case 3: case 4:
        if (!ok(jc_snapshot_restore(world, held.snapshots[which]))) break;
        REQUIRE(ok(jc_hash(world, &hash)) && hash == held.hashes[which]);
        break;
    case 5: case 6: if (ok(jc_save(world, NULL, &data, &len))) hold(&held.save, data, len); break;
    case 7: case 8: ok(jc_load(world, held.save.data, held.save.len, &lenient, NULL)); break;
    case 9: ok(jc_reload(world, all, 1, &lenient, NULL)); break;
    case 10: ok(jc_collect_cycles(world, &len)); break;
    case 11:
        if (o->small == 0 && ok(jc_clear(world, 1)) && ok(jc_start_game(world, jc_at("main"), &game))) keep(game);
        break;
    case 12: ok(jc_start_recording(world, o->small)); break;
    case 13:
        if (ok(jc_recording(world, &data, &len))) hold(&held.recording, data, len);
        ok(jc_stop_recording(world, NULL, NULL));
        break;
    case 14:
        ok(jc_start_replay(world, held.recording.data, held.recording.len));
        break;
    default:
        for (unsigned i = 0; i < 4; i++) ok(jc_replay_frame(world, &more));
        if (o->small) ok(jc_stop_replay(world));
    }
}

static void inspect(const Operands *o) {
    // Each takes a path and a number, or as many of those as it needs.
    static const char *const REQUESTS[] = {
        "\"member\",\"path\":\"GAME/%s\"", "\"list\",\"path\":\"GAME/%s\",\"from\":%s", "\"get\",\"path\":\"%s\"",
        "\"list\",\"path\":\"%s\",\"object\":%s", "\"explain\",\"path\":\"GAME/%s\"", "\"locate\",\"path\":\"GAME/%s\"",
        "\"states\",\"path\":\"GAME/%s\"", "\"waits\",\"path\":\"GAME/%s\",\"count\":%s", "\"search\",\"text\":\"%s\"",
        "\"search\",\"text\":\"%s\",\"rest\":[%s]", "\"set\",\"path\":\"GAME/%s\",\"value\":%s",
        "\"call\",\"path\":\"GAME/%s\",\"arguments\":[%s]", "\"goto\",\"path\":\"GAME\",\"state\":\"mood/mad\"",
        "\"events\",\"every_call\":true", "\"profile\",\"methods\":true", "\"log\"", "\"timers\"", "\"hash\"",
        "\"pause\"", "\"resume\"", "\"resume\"", "\"step\"%.0s,\"frames\":%s", "\"rewind\"%.0s,\"frame\":%s"};
    static const char *const NUMBERS[] = {"0", "1", "2", "3", "-1", "1.5", "4294967295", "18446744073709551615",
                                          "\"1\"", "\"=p GAME/mobs/0\"", "{\"a\":[\"=v2 1 2\"]}", "null"};
    char request[200] = "{\"op\":";
    const char *pattern = PICK(REQUESTS);
    snprintf(request + strlen(request), 150, pattern, o->path_text, PICK(NUMBERS));
    size_t len = strlen(strcat(request, "}"));
    jc_str reply;
    if (draw() >= 240) {
        size_t at = draw() % len;
        request[at] = (char)draw();
    }
    if (ok(jc_inspect(world, request, len, &reply))) see_texts(&reply, 1);
    if (draw() >= 250) ok(jc_stop_inspecting(world));
}

void make_call(void) {
    static void (*const KINDS[])(const Operands *) = {look, look, edit, edit, edit, act, act,
                                                      act, run, run, travel, travel, inspect};
    void (*kind)(const Operands *) = PICK(KINDS);
    Operands operands;
    draw_operands(&operands);
    kind(&operands);
}

void run_calls(const uint8_t *input, size_t len) {
    const jc_options options = {.size = sizeof options, .memory_bytes = 4 << 20, .steps = 5000, .call_depth = 16};
    const char *const columns[] = {"hp", "position"};
    jc_handle root, game;
    memset(&held, 0, sizeof held);
    begin_input(NULL, 0);
    REQUIRE(jc_world_new(&options, &world) == JC_OK);
    start_game();
    REQUIRE(ok(jc_snapshot_new(&held.snapshots[0])) && ok(jc_snapshot_new(&held.snapshots[1])));
    REQUIRE(ok(jc_query_new(world, "body", columns, 2, 0, &held.query)) && ok(jc_sender_new(world, &held.sender)));
    REQUIRE(ok(jc_root(world, &root)) && ok(jc_get_handle(world, root, jc_at("GAME"), &game)));

    begin_input(input, len);
    keep(game);
    keep(root);
    while (has_input()) make_call();

    REQUIRE(jc_world_free(world) == JC_OK);
    jc_snapshot_free(held.snapshots[0]);
    jc_snapshot_free(held.snapshots[1]);
    jc_query_free(held.query);
    jc_sender_free(held.sender);
    free(held.save.data);
    free(held.recording.data);
}
