// The row `timers`: a frame in which 100,000 objects each have a repeating job, and 100 of those come due.
// A job that fires adds one to a member of its object. With a size, only our side runs, for `bench/scale`.
#include "flecs.h"
#include "pairs.h"

// A period is `FRAMES` frames, and so is a round.
enum { FRAMES = 1000 };
// Every time is then exact in the peer's 32 bits.
static const double DT = 1.0 / 64;

static int count = 100000;
static jc_world *world;
static jc_handle *objects;

static void start_ours(void) {
    const char *text = "{\"all\": [], \"thing\": {\"=\": \"prefab\", \"fired\": 0,"
                       "\"fire\": [\"=fn\", \"@fired 1 + !fired\"]}}";
    check(world, jc_world_new(NULL, &world));
    jc_file file = {"main.json", jc_text(text)};
    jc_source source = {.size = sizeof source, .texts = &file, .text_count = 1};
    jc_handle game, thing, all, own_clock = {0};
    check(world, jc_mount(world, &source, NULL, NULL));
    check(world, jc_start_game(world, jc_at("main"), &game));
    check(world, jc_get_handle(world, game, jc_at("thing"), &thing));
    check(world, jc_get_handle(world, game, jc_at("all"), &all));
    objects = calloc(count, sizeof *objects);
    if (!objects) exit(1);
    for (int i = 0; i < count; i++) {
        if (i % (count / FRAMES) == 0) check(world, jc_frame(world, DT));
        check(world, jc_spawn(world, thing, all, NULL, 0, &objects[i]));
        check(world, jc_schedule(world, objects[i], jc_at("fire"), NULL, 0, JC_EVERY, FRAMES * DT, own_clock, NULL));
    }
}

// `bench/scale` counts the instructions of the function with this name.
__attribute__((noinline)) static double measured(void) {
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) check(world, jc_frame(world, DT));
    return (seconds() - start) * 1e9 / FRAMES;
}

static Round ours(void) {
    Round round = {measured(), 0};
    for (int i = 0; i < count; i++) {
        int64_t fired;
        check(world, jc_get_int(world, objects[i], jc_at("fired"), &fired));
        round.checksum += (double)fired * (i + 1);
    }
    return round;
}

static ecs_world_t *ecs;
static ecs_entity_t *entities, counter;

static void fire(ecs_iter_t *it) {
    const EcsTickSource *sources = ecs_field(it, EcsTickSource, 0);
    int64_t *fired = ecs_field(it, int64_t, 1);
    for (int i = 0, len = it->count; i < len; i++) {
        if (sources[i].tick) fired[i]++;
    }
}

static void start_peer(void) {
    ecs = ecs_mini();
    ECS_IMPORT(ecs, FlecsTimer);
    counter = ecs_component(ecs, {.type = {.size = sizeof(int64_t), .alignment = _Alignof(int64_t)}});
    ecs_system(ecs, {.entity = ecs_entity(ecs, {.add = ecs_ids(ecs_dependson(EcsOnUpdate))}),
                     .query.terms = {{.id = ecs_id(EcsTickSource), .inout = EcsIn}, {.id = counter}},
                     .callback = fire});
    entities = calloc(count, sizeof *entities);
    if (!entities) exit(1);
    for (int i = 0; i < count; i++) {
        entities[i] = ecs_set_interval(ecs, 0, FRAMES * DT);
        ecs_set_id(ecs, entities[i], counter, sizeof(int64_t), &(int64_t){0});
        ecs_get_mut(ecs, entities[i], EcsTimer)->time = (FRAMES - 1 - i / (count / FRAMES)) * DT;
    }
}

static Round peer(void) {
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) ecs_progress(ecs, DT);
    Round round = {(seconds() - start) * 1e9 / FRAMES, 0};
    for (int i = 0; i < count; i++) {
        round.checksum += (double)*(const int64_t *)ecs_get_id(ecs, entities[i], counter) * (i + 1);
    }
    return round;
}

// Prints the time of each job that fires.
static int ours_alone(void) {
    // The first period gives each object members of its own.
    for (int frame = 0; frame < FRAMES; frame++) check(world, jc_frame(world, DT));
    Round round = ours();
    printf("{\"row\": \"timers\", \"unit\": \"ns\", \"ours\": %.1f}\n", round.nanoseconds * FRAMES / count);
    return round.checksum != (double)count * (count + 1);
}

int main(int argc, char **argv) {
    if (argc == 3) count = atoi(argv[2]);
    if (argc < 2 || argc > 3 || strcmp(argv[1], "timers") != 0 || count <= 0 || count % FRAMES != 0) {
        fprintf(stderr, "usage: timers timers [SIZE, a multiple of %d]\n", FRAMES);
        return 2;
    }
    start_ours();
    if (argc == 3) return ours_alone();
    start_peer();
    return compare("timers", ours, peer, "flecs " FLECS_VERSION);
}
