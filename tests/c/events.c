// Events, frames and jobs.
#include "check.h"

static const char *const GAME = JSON({
    "total": 0, "add": ["=fn n", "@total $n + !total"], "bell": {}, "slow": { "=": "timer", "scale": 0.5 }
});

static void raise_event(jc_handle source, const char *event, int64_t n) {
    jc_value argument = jc_int(n);
    OK(jc_call(world, source, jc_at(event), &argument, 1, NULL));
}

static void subscriptions(void) {
    jc_handle game = start(GAME), bell = handle_at(game, "bell");
    OK(jc_subscribe(world, bell, "rang", game, "add"));
    raise_event(bell, "rang", 2);
    OK(jc_unsubscribe(world, bell, "rang", game, "add"));
    raise_event(bell, "rang", 5);
    CHECK(int_at(game, "total") == 2);
}

CALLBACK(sum_arguments) {
    for (size_t i = 0; i < call->count; i++) *(int64_t *)user += call->args[i].as.integer;
    return JC_OK;
}

static void connections(void) {
    jc_handle game = start(GAME), bell = handle_at(game, "bell");
    jc_connection connection;
    jc_value many[20];
    int64_t of_bell = 0, of_all = 0;
    OK(jc_connect(world, bell, "rang", sum_arguments, &of_bell, NULL, &connection));
    OK(jc_connect(world, jc_none(), "rang", sum_arguments, &of_all, NULL, NULL));
    raise_event(bell, "rang", 1);
    raise_event(game, "rang", 10);
    OK(jc_disconnect(world, connection));
    GIVES(JC_ERROR_STALE, jc_disconnect(world, connection));
    for (size_t i = 0; i < COUNT(many); i++) many[i] = jc_int(100);
    OK(jc_call(world, bell, jc_at("rang"), many, COUNT(many), NULL));
    CHECK(of_bell == 1 && of_all == 2011);
}

static void collected_events(void) {
    jc_handle game = start(GAME), bell = handle_at(game, "bell");
    jc_value args[] = {jc_string("loud"), jc_int(3)};
    const jc_event *events;
    size_t count;
    OK(jc_collect(world, bell, "rang", NULL));
    OK(jc_collect(world, jc_none(), "add", NULL));
    OK(jc_call(world, bell, jc_at("rang"), args, 2, NULL));
    OK(jc_call(world, bell, jc_at("rang"), NULL, 0, NULL));
    raise_event(game, "rang", 1);
    raise_event(game, "add", 7);
    OK(jc_drain_events(world, &events, &count));
    OK(jc_frame(world, 1));
    CHECK(count == 3 && events[0].source.bits == bell.bits && events[0].key == jc_key(jc_text("rang")));
    CHECK(events[0].count == 2 && text_is(events[0].args[0].as.string, "loud") && events[0].args[1].as.integer == 3);
    CHECK(events[1].count == 0 && events[2].source.bits == game.bits && events[2].args[0].as.integer == 7);
    OK(jc_drain_events(world, &events, &count));
    CHECK(count == 0);
}

static void counted_events(void) {
    jc_handle game = start(GAME);
    int64_t count;
    double time;
    CHECK(jc_event_count(world, game, "rang", &count) != JC_OK);
    OK(jc_register_event(world, game, "rang"));
    OK(jc_event_time(world, game, "rang", &time));
    CHECK(time == -1);
    OK(jc_frame(world, 2));
    raise_event(game, "rang", 0);
    OK(jc_event_count(world, game, "rang", &count));
    OK(jc_event_time(world, game, "rang", &time));
    CHECK(count == 1 && time == 2);
}

static void posts_and_jobs(void) {
    jc_handle game = start(GAME);
    jc_value n[] = {jc_int(1), jc_int(10), jc_int(100), jc_int(1000)};
    jc_path add = jc_at("add");
    jc_job job;
    bool was_pending;
    double now;
    OK(jc_post(world, game, add, &n[0], 1));
    OK(jc_schedule(world, game, add, &n[1], 1, JC_EVERY, 1, jc_none(), &job));
    OK(jc_schedule(world, game, add, &n[2], 1, JC_AT, 1.5, handle_at(game, "slow"), NULL));
    CHECK(int_at(game, "total") == 0);
    OK(jc_frame(world, 1));
    CHECK(int_at(game, "total") == 11);
    OK(jc_schedule(world, game, add, &n[3], 1, JC_AFTER, 2, jc_none(), NULL));
    OK(jc_frame(world, 1));
    CHECK(int_at(game, "total") == 21);
    OK(jc_cancel(world, job, &was_pending));
    CHECK(was_pending);
    OK(jc_frame(world, 1));
    CHECK(int_at(game, "total") == 1121);
    OK(jc_cancel(world, job, &was_pending));
    OK(jc_now(world, game, &now));
    CHECK(!was_pending && now == 3);
    GIVES(JC_ERROR_WRONG_KIND, jc_schedule(world, game, add, NULL, 0, JC_AT, 1, game, NULL));
}

void events_tests(void) {
    RUN(subscriptions);
    RUN(connections);
    RUN(collected_events);
    RUN(counted_events);
    RUN(posts_and_jobs);
}
