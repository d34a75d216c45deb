// Our side of the rows `event` and `event_entt`: an object raises an event with one number, and each of 10 native
// subscribers adds that to a total of its own.
#include "things.h"

enum { SUBSCRIBERS = 10, EVENTS = 200000 };

static int64_t totals[SUBSCRIBERS];
static jc_handle source;
static jc_compiled_path *hit;

// Times `emit`, which raises all the events.
static Round timed(void (*emit)(void)) {
    memset(totals, 0, sizeof totals);
    double start = seconds();
    emit();
    Round round = {(seconds() - start) * 1e9 / (double)EVENTS, 0};
    for (int i = 0; i < SUBSCRIBERS; i++) round.checksum += (double)totals[i] * (i + 1);
    return round;
}

static jc_status our_subscriber(jc_world *own, const jc_invocation *call, jc_reply *reply, void *total) {
    (void)own, (void)reply;
    *(int64_t *)total += call->args[0].as.integer;
    return JC_OK;
}

static void our_events(void) {
    for (int i = 0; i < EVENTS; i++) {
        jc_value damage = jc_int(i);
        check(world, jc_call(world, source, jc_at_compiled(hit), &damage, 1, NULL));
    }
}

static Round ours(void) { return timed(our_events); }

static void set_up_ours(void) {
    start_things("{ all: [], thing: { '=': 'prefab', hp: 10 } }");
    check(world, jc_spawn(world, thing, all, NULL, 0, &source));
    check(world, jc_path_compile(world, jc_at("hit"), &hit));
    for (int i = 0; i < SUBSCRIBERS; i++) {
        check(world, jc_connect(world, source, "hit", our_subscriber, &totals[i], NULL, NULL));
    }
}
