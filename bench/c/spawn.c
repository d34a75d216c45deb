// The rows `spawn` and `spawn_write`: 100,000 instances, one call each, of a prefab of 10 parts with 5 fields each.
// Each round has a new world on both sides, so growing the pools is part of the work.
// A second argument gives another number of instances.
#include "flecs.h"
#include "pairs.h"

enum { PARTS = 10, FIELDS = 5, READ_PART = 3, READ_FIELD = 2 };

static bool writes;
static int instances = 100000;
static jc_handle *handles;
static ecs_entity_t *entities;

static jc_world *our_world(void) {
    static char text[4096];
    char *end = text + sprintf(text, "{\"all\": [], \"thing\": {\"=\": \"prefab\",");
    for (int part = 0; part < PARTS; part++) {
        end += sprintf(end, "\"part%d\": {", part);
        for (int field = 0; field < FIELDS; field++)
            end += sprintf(end, "\"field%d\": %d.5,", field, part * FIELDS + field);
        end += sprintf(end, "},");
    }
    sprintf(end, "}}");

    jc_world *world = NULL;
    check(world, jc_world_new(NULL, &world));
    jc_file file = {"main.json", jc_text(text)};
    jc_source source = {.size = sizeof source, .texts = &file, .text_count = 1};
    check(world, jc_mount(world, &source, NULL, NULL));
    return world;
}

static Round ours(void) {
    jc_handle *made = handles;
    jc_world *world = our_world();
    jc_handle game, thing, all;
    jc_compiled_path *field;
    char path[32];
    sprintf(path, "part%d/field%d", READ_PART, READ_FIELD);
    check(world, jc_start_game(world, jc_at("main"), &game));
    check(world, jc_get_handle(world, game, jc_at("thing"), &thing));
    check(world, jc_get_handle(world, game, jc_at("all"), &all));
    check(world, jc_path_compile(world, jc_at(path), &field));

    double start = seconds();
    for (int i = 0; i < instances; i++) {
        check(world, jc_spawn(world, thing, all, NULL, 0, &made[i]));
        if (writes) check(world, jc_set(world, made[i], jc_at_compiled(field), jc_float(i)));
    }
    Round round = {(seconds() - start) * 1e9 / instances, 0};

    for (int i = 0; i < instances; i++) {
        double value;
        check(world, jc_get_float(world, made[i], jc_at_compiled(field), &value));
        round.checksum += value;
    }
    jc_path_free(field);
    jc_world_free(world);
    return round;
}

typedef struct {
    double fields[FIELDS];
} Part;

static Round peer(void) {
    ecs_entity_t *made = entities;
    ecs_world_t *world = ecs_mini();
    ecs_entity_t thing = ecs_new_w_id(world, EcsPrefab), parts[PARTS];
    for (int part = 0; part < PARTS; part++) {
        parts[part] = ecs_component(world, {.type = {.size = sizeof(Part), .alignment = _Alignof(Part)}});
        ecs_add_pair(world, parts[part], EcsOnInstantiate, EcsInherit);
        Part value;
        for (int field = 0; field < FIELDS; field++) value.fields[field] = part * FIELDS + field + 0.5;
        ecs_set_id(world, thing, parts[part], sizeof value, &value);
    }

    double start = seconds();
    for (int i = 0; i < instances; i++) {
        made[i] = ecs_new_w_pair(world, EcsIsA, thing);
        if (writes) ((Part *)ecs_ensure_id(world, made[i], parts[READ_PART], sizeof(Part)))->fields[READ_FIELD] = i;
    }
    Round round = {(seconds() - start) * 1e9 / instances, 0};

    for (int i = 0; i < instances; i++) {
        round.checksum += ((const Part *)ecs_get_id(world, made[i], parts[READ_PART]))->fields[READ_FIELD];
    }
    ecs_fini(world);
    return round;
}

int main(int argc, char **argv) {
    writes = argc > 1 && strcmp(argv[1], "spawn_write") == 0;
    if (argc == 3) instances = atoi(argv[2]);
    if (argc < 2 || argc > 3 || instances < 1 || !(writes || strcmp(argv[1], "spawn") == 0)) {
        fputs("usage: spawn spawn|spawn_write [INSTANCES]\n", stderr);
        return 2;
    }
    handles = calloc(instances, sizeof *handles);
    entities = calloc(instances, sizeof *entities);
    if (!handles || !entities) {
        fputs("spawn: out of memory\n", stderr);
        return 1;
    }
    return compare(argv[1], ours, peer, "flecs " FLECS_VERSION);
}
