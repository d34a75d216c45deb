// The row `read_inherited`: a member that each of 10,000 instances has from its prefab.
#include "flecs.h"
#include "things.h"

enum { INSTANCES = 10000, FRAMES = 100, ARMOUR = 7 };

static jc_handle instances[INSTANCES];
static jc_compiled_path *path;
static ecs_world_t *ecs;
static ecs_entity_t entities[INSTANCES], armour;

static Round ours(void) { return read_ints(instances, INSTANCES, path, FRAMES); }

static Round peer(void) {
    int64_t sum = 0;
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < INSTANCES; i++) sum += *(const int64_t *)ecs_get_id(ecs, entities[i], armour);
    }
    return (Round){(seconds() - start) * 1e9 / INSTANCES / FRAMES, (double)sum};
}

int main(void) {
    start_things("{ all: [], thing: { '=': 'prefab', armour: 7 } }");
    check(world, jc_path_compile(world, jc_at("armour"), &path));
    for (int i = 0; i < INSTANCES; i++) check(world, jc_spawn(world, thing, all, NULL, 0, &instances[i]));

    ecs = ecs_mini();
    // A low id, as `ECS_COMPONENT` gives, has flecs find the component by an index and not a hash.
    armour = ecs_component(ecs, {.entity = ecs_new_low_id(ecs), .type = {.size = 8, .alignment = 8}});
    ecs_add_pair(ecs, armour, EcsOnInstantiate, EcsInherit);
    ecs_entity_t prefab = ecs_new_w_id(ecs, EcsPrefab);
    ecs_set_id(ecs, prefab, armour, sizeof(int64_t), &(int64_t){ARMOUR});
    for (int i = 0; i < INSTANCES; i++) entities[i] = ecs_new_w_pair(ecs, EcsIsA, prefab);
    return compare("read_inherited", ours, peer, "flecs " FLECS_VERSION);
}
