// The row `event`: one event to 10 native subscribers, against observers of an entity in flecs.
#include "event.h"
#include "flecs.h"

static ecs_world_t *ecs;
static ecs_entity_t entity, health, event;

static void observer(ecs_iter_t *it) { *(int64_t *)it->ctx += *(const int64_t *)it->param; }

static void peer_events(void) {
    int64_t damage;
    ecs_type_t ids = {&health, 1};
    for (damage = 0; damage < EVENTS; damage++) {
        ecs_emit(ecs, &(ecs_event_desc_t){.event = event, .ids = &ids, .entity = entity, .param = &damage});
    }
}

static Round peer(void) { return timed(peer_events); }

static ecs_entity_t component(void) {
    return ecs_component(ecs, {.entity = ecs_new_low_id(ecs), .type = {.size = 8, .alignment = 8}});
}

int main(void) {
    set_up_ours();
    ecs = ecs_mini();
    health = component();
    event = component();
    entity = ecs_new(ecs);
    ecs_set_id(ecs, entity, health, sizeof(int64_t), &(int64_t){10});
    for (int i = 0; i < SUBSCRIBERS; i++) {
        ecs_observer(ecs, {.query.terms = {{.id = health}}, .events = {event}, .callback = observer,
                           .ctx = &totals[i]});
    }
    return compare("event", ours, peer, "flecs " FLECS_VERSION);
}
