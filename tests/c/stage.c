// Scenes, their threads, and the frames that they publish.
#include <sched.h>

#include "check.h"

static const char *const GAME = JSON({
    "speed": 1, "walk": ["=fn speed", "$speed !speed"],
    "controls": {"=": "component input", "commands": {"walk": {"on": "change", "inputs": "pad/x"}}},
    "hero": {"transform": {"=": "transform"},
             "body": {"=": "component sprite", "pokes": 0, "poke": ["=fn n", "@pokes $n + !pokes"]},
             "move": ["=on CLOCK/tick", "@transform/pos/x @GAME/speed + !transform/pos/x"]}});

static jc_scene *scene;

#define SCENE_SAYS(part) CHECK(strstr(jc_scene_last_error(scene)->text, part) != NULL)

// Time passes only for a thread that sleeps, so each runs as fast as it can.
static __thread uint64_t own_time;
static uint64_t hurried_now(UNUSED void *user) { return own_time; }
static void hurried_sleep(uint64_t nanoseconds, UNUSED void *user) {
    own_time += nanoseconds;
    sched_yield();
}

static void make_scene(int *freed) {
    jc_clock clock = {sizeof clock, hurried_now, hurried_sleep};
    jc_scene_options options = {.size = sizeof options, .clock = &clock, .rate = 50, .queue = 8};
    jc_column columns[] = {{"&/&/transform/pos", JC_V3}, {"pokes", JC_INT}};
    OK(jc_scene_new(world, &options, freed, freed ? count_call : NULL, &scene));
    OK(jc_scene_publish(scene, "sprite", columns, COUNT(columns)));
}

static void a_viewer_reads_what_a_controller_caused(void) {
    jc_handle game = start(GAME), root;
    jc_value two = jc_int(2);
    jc_controller *controller;
    jc_viewer *viewer;
    jc_sight sight;
    const int64_t *ids;
    const int32_t *cubes;
    const void *previous, *current;
    size_t count;
    make_scene(NULL);
    GIVES(JC_ERROR_BUSY, jc_root(world, &root));
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
    OK(jc_scene_controller(scene, &controller));
    OK(jc_scene_viewer(scene, &viewer));
    OK(jc_viewer_read(viewer, &sight));
    OK(jc_sight_rows(&sight, "sprite", &ids, NULL, &count));
    CHECK(sight.step == 0 && count == 1);

    OK(jc_controller_input(controller, 2, "pad/x", 20));
    OK(jc_controller_release_inputs(controller, 3));
    OK(jc_controller_call_id(controller, 0, ids[0], jc_at("poke"), &two, 1));
    OK(jc_controller_call(controller, 0, game, jc_at("hero/body/poke"), &two, 1));
    OK(jc_scene_advance(scene, 0.045));
    GIVES(JC_ERROR_STALE, jc_controller_input(controller, 2, "pad/x", 0));
    OK(jc_viewer_read(viewer, &sight));
    OK(jc_sight_rows(&sight, "sprite", NULL, &cubes, &count));
    CHECK(sight.step == 2 && sight.time == 0.04 && sight.alpha == 0.25 && cubes[0] == 1 && cubes[1] == 0);
    OK(jc_sight_column(&sight, "sprite", 0, JC_V3, &previous, &current));
    CHECK(((const jc_vec3 *)previous)->x == 1 && ((const jc_vec3 *)current)->x == 21);
    OK(jc_sight_column(&sight, "sprite", 1, JC_INT, NULL, &current));
    CHECK(*(const int64_t *)current == 4);

    jc_vec3 at;
    jc_visible visible;
    jc_shape shape = {.kind = JC_SHAPE_SPHERE, .radius = 7};
    OK(jc_sight_interpolate(&sight, "sprite", 0, JC_V3, &at, 1));
    OK(jc_sight_visible(&sight, "sprite", &shape, &visible, 1, &count));
    CHECK(at.x == 6 && count == 1 && visible.row == 0 && visible.bounds.center.x == 6 && visible.distance == 6);
    sight.alpha = 1;
    OK(jc_sight_visible(&sight, "sprite", &shape, &visible, 1, &count));
    CHECK(count == 0);
    GIVES(JC_ERROR_LIMIT, jc_sight_interpolate(&sight, "sprite", 0, JC_V3, &at, 0));
    GIVES(JC_ERROR_WRONG_KIND, jc_sight_interpolate(&sight, "sprite", 0, JC_V2, &at, 1));
    GIVES(JC_ERROR_NOT_FOUND, jc_sight_column(&sight, "sprite", 2, JC_INT, NULL, NULL));
    GIVES(JC_ERROR_NOT_FOUND, jc_sight_rows(&sight, "light", NULL, NULL, &count));

    OK(jc_scene_advance(scene, 0.02));
    OK(jc_scene_free(scene));
    CHECK(int_at(game, "speed") == 0 && int_at(game, "hero/transform/pos/x") == 21);
    GIVES(JC_ERROR_STALE, jc_controller_input(controller, 0, "pad/x", 0));
    OK(jc_viewer_read(viewer, &sight));
    CHECK(sight.step == 3);
    jc_controller_free(controller);
    jc_viewer_free(viewer);
}

static jc_status check_whole(const jc_sight *sight, const jc_controller *controller, UNUSED void *user) {
    const void *current;
    OK(jc_sight_column(sight, "sprite", 0, JC_V3, NULL, &current));
    CHECK(!controller && ((const jc_vec3 *)current)->x == sight->step);
    return JC_OK;
}

static jc_status poke_once(UNUSED const jc_sight *sight, const jc_controller *controller, void *done) {
    jc_value one = jc_int(1);
    if (*(int *)done) return JC_OK;
    *(int *)done = 1;
    return jc_controller_call(controller, 0, jc_none(), jc_at("GAME/hero/body/poke"), &one, 1);
}

static jc_status check_step(UNUSED jc_world *given, uint64_t step, void *game) {
    CHECK(int_at(*(jc_handle *)game, "hero/transform/pos/x") == (int64_t)step);
    return JC_OK;
}

static jc_status read_pokes(jc_world *given, void *pokes) {
    jc_handle root;
    jc_scene *another;
    GIVES(JC_ERROR_BUSY, jc_scene_stop(scene));
    GIVES(JC_ERROR_BUSY, jc_scene_free(scene));
    GIVES(JC_ERROR_BUSY, jc_scene_new(given, NULL, NULL, NULL, &another));
    free(save(NULL).data);
    OK(jc_root(given, &root));
    return jc_get_int(given, root, jc_at("GAME/hero/body/pokes"), pokes);
}

static void a_scene_runs_on_threads(void) {
    jc_handle game = start(GAME);
    int freed = 0, done = 0;
    int64_t pokes = 0;
    const jc_timing *const *timings;
    size_t count;
    bool is_running;
    make_scene(&freed);
    OK(jc_scene_add_view(scene, "draw", 144, check_whole, &freed, count_call));
    OK(jc_scene_after_step(scene, check_step, &game, NULL));
    OK(jc_scene_run(scene, 100));
    OK(jc_scene_timings(scene, &timings, &count));
    CHECK(count == 2 && timings[0]->turns == 100 && strcmp(timings[1]->name, "draw") == 0);

    OK(jc_scene_add_controller(scene, "ai", 10, poke_once, &done, NULL));
    OK(jc_scene_start(scene));
    while (pokes == 0) OK(jc_scene_with_world(scene, read_pokes, &pokes));
    OK(jc_scene_is_running(scene, &is_running));
    CHECK(is_running && pokes == 1 && freed == 0);
    OK(jc_scene_free(scene));
    CHECK(freed == 2 && int_at(game, "hero/transform/pos/x") > 100);
}

static jc_status give_up(UNUSED const jc_sight *sight, UNUSED const jc_controller *controller, UNUSED void *user) {
    return JC_ERROR_IO;
}

static jc_status read_absent(jc_world *given, void *game) {
    int64_t value;
    return jc_get_int(given, *(jc_handle *)game, jc_at("absent"), &value);
}

static void a_callback_that_fails_stops_its_scene(void) {
    jc_handle game = start(GAME);
    bool is_running = true;
    make_scene(NULL);
    CHECK(jc_scene_last_error(scene) == NULL);
    OK(jc_scene_add_view(scene, "draw", 0, give_up, NULL, NULL));
    OK(jc_scene_start(scene));
    while (is_running) OK(jc_scene_is_running(scene, &is_running));
    GIVES(JC_ERROR_IO, jc_scene_stop(scene));
    SCENE_SAYS("`draw` failed");
    GIVES(JC_ERROR_NOT_FOUND, jc_scene_with_world(scene, read_absent, &game));
    SCENE_SAYS("`absent`");
    OK(jc_scene_free(scene));
    OK(jc_frame(world, 0.02));
}

static void bad_requests_to_a_scene_are_refused(void) {
    int freed = 0;
    jc_scene_options backwards = {.size = sizeof backwards, .rate = -1};
    INVALID(jc_scene_new(world, &backwards, &freed, count_call, &scene));
    SAYS("rate");
    INVALID(jc_scene_new(world, NULL, &freed, count_call, NULL));
    OK(jc_scene_new(world, NULL, NULL, NULL, &scene));
    INVALID(jc_scene_add_view(scene, "draw", 60, NULL, &freed, count_call));
    INVALID(jc_scene_add_controller(scene, "model", 60, give_up, &freed, count_call));
    GIVES(JC_ERROR_WRONG_KIND, jc_scene_publish(scene, "sprite", &(jc_column){"name", JC_STRING}, 1));
    SCENE_SAYS("`name`");
    INVALID(jc_scene_advance(scene, -1));
    INVALID(jc_scene_start(NULL));
    INVALID(jc_viewer_read(NULL, NULL));
    INVALID(jc_controller_input(NULL, 0, "key/a", 1));
    OK(jc_scene_free(scene));
    CHECK(freed == 4);
}

void stage_tests(void) {
    RUN(a_viewer_reads_what_a_controller_caused);
    RUN(a_scene_runs_on_threads);
    RUN(a_callback_that_fails_stops_its_scene);
    RUN(bad_requests_to_a_scene_are_refused);
}
