// The row `event_entt`: the same event, against a signal of EnTT, which is a bare list of delegates.
#include <entt/config/version.h>
#include <entt/signal/sigh.hpp>

#include "event.h"

static entt::sigh<void(int64_t)> hit_signal;

static void listener(int64_t &total, int64_t damage) { total += damage; }

static void peer_events() {
    for (int i = 0; i < EVENTS; i++) hit_signal.publish(i);
}

static Round peer() { return timed(peer_events); }

int main() {
    set_up_ours();
    for (int64_t &total : totals) entt::sink{hit_signal}.connect<&listener>(total);
    return compare("event_entt", ours, peer, "EnTT " ENTT_VERSION);
}
