// Several connections to one event. Each test raises it more than once, since a world remembers who heard it.
#include "check.h"

static const char *const GAME = JSON({
    "bell": { "chime": ["=fn"] }, "hook": "=native hook", "hear": ["=fn", ".hook"],
    "spin": ["=fn", "[ true ] [ ] while"]
});

typedef struct Listener {
    char letter;
    jc_connection connection;
    // What it does the next time that it hears, after noting its letter.
    jc_status (*once)(jc_reply *reply);
    int ended;
} Listener;

static Listener listeners[40];
static char heard[256];
static const char *event;
static jc_handle game, bell;

static void note(char letter) {
    size_t len = strlen(heard);
    CHECK(len + 1 < sizeof heard);
    heard[len] = letter;
    heard[len + 1] = 0;
}

CALLBACK(hook) {
    note('*');
    return JC_OK;
}

CALLBACK(hear) {
    Listener *listener = user;
    jc_status (*once)(jc_reply *) = listener->once;
    CHECK(listener->ended == 0 && call->object.bits == bell.bits && call->count == 2);
    CHECK(call->args[0].as.integer == 7 && text_is(call->args[1].as.string, "loud"));
    note(listener->letter);
    listener->once = NULL;
    jc_status status = once ? once(reply) : JC_OK;
    CHECK(listener->ended == 0 && text_is(call->args[1].as.string, "loud"));
    return status;
}

static void end(void *user) { ((Listener *)user)->ended++; }

static void join(int index) {
    Listener *listener = &listeners[index];
    *listener = (Listener){.letter = (char)('a' + index % 26)};
    OK(jc_connect(world, bell, event, hear, listener, end, &listener->connection));
}

static jc_status ring(void) {
    jc_value args[] = {jc_int(7), jc_string("loud")};
    return jc_call(world, bell, jc_at(event), args, COUNT(args), NULL);
}

static bool rings(const char *order) {
    heard[0] = 0;
    OK(ring());
    return strcmp(heard, order) == 0;
}

static void begin(void) {
    OK(jc_register_method(world, "hook", hook, NULL, NULL, NULL));
    game = start(GAME);
    bell = handle_at(game, "bell");
    for (int i = 0; i < 4; i++) join(i);
    CHECK(rings("abcd") && rings("abcd") && rings("abcd"));
}

static jc_status drop_b_and_c(UNUSED jc_reply *reply) {
    OK(jc_disconnect(world, listeners[1].connection));
    return jc_disconnect(world, listeners[2].connection);
}

static jc_status add_e(UNUSED jc_reply *reply) {
    join(4);
    return JC_OK;
}

static jc_status ring_again(UNUSED jc_reply *reply) { return ring(); }
static jc_status fail(UNUSED jc_reply *reply) { return JC_ERROR_INVALID; }
static jc_status spin(UNUSED jc_reply *reply) { return jc_call(world, game, jc_at("spin"), NULL, 0, NULL); }
static jc_status destroy_bell(UNUSED jc_reply *reply) { return jc_destroy(world, bell); }

static jc_status complain(jc_reply *reply) {
    jc_reply_error(reply, "cracked");
    return JC_OK;
}

static void leaving_and_joining(void) {
    begin();
    listeners[1].once = drop_b_and_c;
    CHECK(rings("abd") && listeners[1].ended == 1 && listeners[2].ended == 1);
    CHECK(rings("ad") && rings("ad"));
    listeners[0].once = add_e;
    CHECK(rings("ad") && rings("ade") && rings("ade"));
    OK(jc_disconnect(world, listeners[3].connection));
    CHECK(listeners[3].ended == 1 && rings("ae"));
}

static void raising_it_again(void) {
    begin();
    listeners[1].once = ring_again;
    CHECK(rings("ababcdcd") && rings("abcd") && rings("abcd"));
}

static void one_failure_spares_the_rest(void) {
    begin();
    listeners[1].once = fail;
    CHECK(rings("abcd") && strstr(logged()->text, "failed with status") && rings("abcd"));
    listeners[2].once = complain;
    CHECK(rings("abcd") && strstr(logged()->text, "cracked") && rings("abcd"));
}

static void a_limit_stops_the_rest(void) {
    renew(&(jc_options){.size = sizeof(jc_options), .steps = 10000});
    begin();
    listeners[1].once = spin;
    heard[0] = 0;
    GIVES(JC_ERROR_LIMIT, ring());
    CHECK(strcmp(heard, "ab") == 0 && logged()->status == JC_ERROR_LIMIT && rings("abcd"));
}

static void the_game_joins_and_a_rollback_undoes_it(void) {
    jc_snapshot *snapshot;
    int64_t count;
    begin();
    OK(jc_subscribe(world, bell, event, game, "hear"));
    join(4);
    CHECK(rings("abcd*e") && rings("abcd*e"));
    OK(jc_snapshot_new(&snapshot));
    OK(jc_snapshot_take(world, snapshot));
    OK(jc_unsubscribe(world, bell, event, game, "hear"));
    CHECK(rings("abcde") && rings("abcde"));
    OK(jc_register_event(world, bell, event));
    CHECK(rings("abcde") && rings("abcde"));
    OK(jc_event_count(world, bell, event, &count));
    CHECK(count == 2);
    OK(jc_snapshot_restore(world, snapshot));
    CHECK(rings("abcd*e") && rings("abcd*e"));
    jc_snapshot_free(snapshot);
}

static void the_source_goes(void) {
    begin();
    listeners[1].once = destroy_bell;
    CHECK(rings("abcd"));
    for (int i = 0; i < 4; i++) CHECK(listeners[i].ended == 1);
}

static void many(void) {
    begin();
    for (int i = 4; i < (int)COUNT(listeners); i++) join(i);
    for (int turn = 0; turn < 3; turn++) CHECK(rings("abcdefghijklmnopqrstuvwxyzabcdefghijklmn"));
    OK(jc_disconnect(world, listeners[31].connection));
    CHECK(listeners[31].ended == 1 && rings("abcdefghijklmnopqrstuvwxyzabcdeghijklmn"));
}

void listeners_tests(void) {
    // One event is only heard, and the other is also a method.
    const char *events[] = {"rang", "chime"};
    for (size_t i = 0; i < COUNT(events); i++) {
        event = events[i];
        RUN(leaving_and_joining);
        RUN(raising_it_again);
        RUN(one_failure_spares_the_rest);
        RUN(a_limit_stops_the_rest);
        RUN(the_game_joins_and_a_rollback_undoes_it);
        RUN(the_source_goes);
        RUN(many);
    }
}
