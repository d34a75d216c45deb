// A host with JC's game loop, and a character controller written in C as a state group.
//
//     cargo build --release -p jc-ffi
//     cc -Iinclude examples/loop/loop.c target/release/libjc.a -lpthread -ldl -lm -o loop
#include <stdio.h>

#include "jc.h"

// The controller runs on a timer with a fixed step, so the jump is the same however long the frames turn out.
static const char *const GAME =
    "{ \"physics\": { \"=\": \"timer\", \"step\": 0.01, \"max_steps\": 10 },"
    "  \"hero\": { \"_CLOCK\": \"=p -r FILE/physics\", \"y\": 0, \"vy\": 0, \"move\": \"=walker 3\" } }";

static int64_t number(jc_world *world, jc_handle object, const char *path) {
    int64_t value = 0;
    jc_get_int(world, object, jc_at(path), &value);
    return value;
}

// In a state's methods, the object is the group's owner.
static jc_status jump(jc_world *world, const jc_invocation *call, jc_reply *reply, void *user) {
    (void)reply, (void)user;
    puts("jump");
    jc_status status = jc_set(world, call->object, jc_at("vy"), jc_int(number(world, call->object, "move/power")));
    return status == JC_OK ? jc_goto(world, call->object, "move/air") : status;
}

static jc_status fall(jc_world *world, const jc_invocation *call, jc_reply *reply, void *user) {
    (void)reply, (void)user;
    int64_t vy = number(world, call->object, "vy"), y = number(world, call->object, "y") + vy;
    printf("%*s\n", (int)y + 1, "o");
    jc_status status = jc_set(world, call->object, jc_at("y"), jc_int(y));
    if (status == JC_OK) status = jc_set(world, call->object, jc_at("vy"), jc_int(vy - 1));
    return status == JC_OK && y <= 0 ? jc_goto(world, call->object, "move/ground") : status;
}

static jc_status say(jc_world *world, const jc_invocation *call, jc_reply *reply, void *line) {
    (void)world, (void)call, (void)reply;
    puts(line);
    return JC_OK;
}

static const char *const PARAMETERS[] = {"power"};
static const jc_entry ENTRIES[] = {
    {.path = "ground/enter", .method = say, .user = "on the ground"},
    {.path = "ground/jump", .method = jump},
    {.path = "air/fall", .method = fall, .on = "CLOCK/tick"},
};
static const jc_template WALKER = {
    .size = sizeof WALKER,
    .form = "states ground",
    .entries = ENTRIES,
    .entry_count = sizeof ENTRIES / sizeof *ENTRIES,
    .parameters = PARAMETERS,
    .parameter_count = 1,
};

typedef struct {
    jc_handle hero;
    bool has_jumped;
} player;

// This player holds the jump key, which means nothing in the air, and quits on landing.
static jc_status pump(jc_world *world, bool *quit, void *user) {
    player *p = user;
    jc_status status = p->has_jumped ? jc_in_state(world, p->hero, "move/ground", quit) : JC_OK;
    p->has_jumped = true;
    return status != JC_OK || *quit ? status : jc_call(world, p->hero, jc_at("jump"), NULL, 0, NULL);
}

int main(void) {
    jc_world *world = NULL;
    jc_handle game;
    player p = {0};
    jc_loop loop = {.size = sizeof loop, .pump = pump, .frame_rate = 60};

    jc_status status = jc_world_new(NULL, &world);
    if (status == JC_OK) status = jc_register_template(world, "walker", &WALKER, NULL, NULL);
    if (status == JC_OK) status = jc_mount_text(world, "main.json", GAME);
    if (status == JC_OK) status = jc_start_game(world, jc_at("main"), &game);
    if (status == JC_OK) status = jc_get_handle(world, game, jc_at("hero"), &p.hero);
    if (status == JC_OK) status = jc_run_loop(world, &loop, &p, NULL);
    if (status != JC_OK) fprintf(stderr, "error: %s\n", jc_error_text(world));

    jc_world_free(world);
    return status != JC_OK;
}
