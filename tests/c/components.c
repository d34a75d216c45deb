// Components, subsystems, queries and cubes.
#include "check.h"

static const char *const GAME = JSON({
    "wheel": {"=": "prefab", "_INCL__": "=p -l FILE/cart/body"},
    "eye": {"transform": "=transform", "anchor": "=anchor"},
    "cart": {"hp": 7, "transform": {"=": "transform", "pos": "=v3 3 0 0"}, "body": {"=": "component body", "mass": 2, "v": "=v2 0 0"}},
    "far": {"hp": 9, "transform": {"=": "transform", "pos": "=v3 900 0 0"}, "body": {"=": "component body", "mass": 5, "v": "=v2 0 0"}}
});

static void components_are_found_added_and_placed(void) {
    const jc_entry mass = {.path = "mass", .value = jc_int(1)};
    const float details[] = {2, 100};
    const jc_handle *components;
    const jc_found *found;
    jc_handle added, owner, made;
    float matrix[12];
    size_t count;
    OK(jc_register_template(world, "body", &(jc_template){sizeof(jc_template), "component body", &mass, 1, NULL, 0}, NULL, NULL));
    jc_handle game = start(GAME), cart = handle_at(game, "cart");
    OK(jc_create_from(world, "body", &made));
    OK(jc_add_component(world, cart, "spare", made, &added));
    GIVES(JC_ERROR_WRONG_KIND, jc_add_component(world, cart, "spare", game, NULL));
    OK(jc_components(world, cart, "body", &components, &count));
    OK(jc_owner(world, added, &owner));
    OK(jc_world_matrix(world, added, matrix));
    CHECK(count == 2 && components[1].bits == added.bits && int_at(owner, "hp") == 7 && matrix[0] == 1 && matrix[3] == 3);

    OK(jc_set_cubes(world, "body", &(jc_cubes){.size = sizeof(jc_cubes), .detail_distances = details, .detail_count = 2}));
    INVALID(jc_set_cubes(world, "body", &(jc_cubes){.size = sizeof(jc_cubes), .side = -1}));
    OK(jc_search(world, "body", &(jc_shape){.kind = JC_SHAPE_SPHERE, .radius = 1000}, &found, &count));
    CHECK(count == 3 && found[0].distance == 3 && found[0].detail == 1 && found[2].detail == 2);
    OK(jc_search(world, "body", &(jc_shape){.kind = JC_SHAPE_FRUSTUM, .radius = 1000, .planes = {{{1, 0, 0}, -10}}}, &found, &count));
    CHECK(count == 1 && int_at(found->component, "mass") == 5);
    INVALID(jc_search(world, "body", &(jc_shape){.kind = 9}, &found, &count));
}

static void a_query_reads_and_writes_the_hosts_arrays(void) {
    const char *columns[] = {"mass", "v", "&/&/hp"};
    struct { float mass; jc_vec2 v; int32_t hp; } bodies[2];
    jc_handle game = start(GAME);
    jc_row_changes changes;
    jc_bounds bounds[2];
    jc_query *query;
    jc_rows rows;
    OK(jc_query_new(world, "body", columns, 3, 0, &query));
    GIVES(JC_ERROR_STALE, jc_query_read(world, query, 0, JC_AS_F32, &bodies->mass, sizeof *bodies, 2));
    OK(jc_query_run(world, query, &rows));
    OK(jc_query_read(world, query, 0, JC_AS_F32, &bodies->mass, sizeof *bodies, 2));
    OK(jc_query_read(world, query, 1, JC_AS_V2, &bodies->v, sizeof *bodies, 2));
    OK(jc_query_read(world, query, 2, JC_AS_I32, &bodies->hp, sizeof *bodies, 2));
    OK(jc_query_bounds(world, query, bounds, 2));
    CHECK(rows.count == 2 && rows.ids[0] < rows.ids[1] && int_at(rows.components[1], "mass") == 5);
    CHECK(bodies[0].mass == 2 && bodies[1].hp == 9 && bounds[1].center.x == 900);
    INVALID(jc_query_read(world, query, 0, JC_AS_F32, bodies, 0, 1));
    INVALID(jc_query_read(world, query, 0, JC_AS_F32, NULL, 0, 2));
    INVALID(jc_query_read(world, query, 0, 99, bodies, 0, 2));
    GIVES(JC_ERROR_WRONG_KIND, jc_query_read(world, query, 1, JC_AS_F32, bodies, 0, 2));

    OK(jc_query_changes(world, query, &changes));
    bodies[1].v.y = 4;
    OK(jc_query_write(world, query, 1, JC_AS_V2, &bodies->v, sizeof *bodies, 2));
    OK(jc_destroy(world, handle_at(game, "cart")));
    OK(jc_query_changes(world, query, &changes));
    CHECK(changes.rows.count == 1 && changes.changed_count == 1 && changes.removed_count == 1 && changes.added_count == 0);
    CHECK(json_is(game, "far/body/v", "\"=v2 0 4\""));
    jc_query_free(query);
}

static int attached, heard;

static jc_status join(jc_world *given, jc_handle component, jc_why why, void **data, UNUSED jc_reply *reply, UNUSED void *user) {
    GIVES(JC_ERROR_BUSY, jc_set(given, component, jc_at("mass"), jc_int(0)));
    CHECK(why == JC_WHY_START);
    attached++;
    return jc_get_int(given, component, jc_at("mass"), *data = malloc(sizeof(int64_t)));
}

static void leave(void *data, UNUSED jc_why why, UNUSED void *user) {
    attached--;
    free(data);
}

static jc_status push(UNUSED jc_world *given, const jc_step *step, UNUSED jc_reply *reply, UNUSED void *user) {
    jc_value mass = jc_int(*(int64_t *)step->awake->data);
    CHECK(step->awake_count == 1 && step->seconds == 0.5);
    GIVES(JC_ERROR_BUSY, jc_settle_subsystems(world));
    OK(jc_tell_subsystems(world, "unheard", NULL, 0));
    OK(jc_tell_subsystems(world, "bump", &mass, 1));
    return jc_set(world, step->awake->component, jc_at("v/x"), jc_float(step->seconds));
}

static jc_status hear(UNUSED jc_world *given, const jc_step *step, UNUSED jc_reply *reply, UNUSED void *user) {
    CHECK(strcmp(step->event, "bump") == 0 && step->arg_count == 1);
    heard += (int)step->args->as.integer;
    return JC_OK;
}

static void subsystems_serve_those_that_are_awake(void) {
    const char *events[] = {"bump"};
    jc_subsystem physics = {.size = sizeof physics, .attach = join, .detach = leave, .update = push};
    jc_subsystem sound = {.size = sizeof sound, .hear = hear, .events = events, .event_count = 1};
    int freed = 0;
    OK(jc_register_subsystem(world, "body", &physics, &freed, count_call));
    OK(jc_register_subsystem(world, "speaker", &sound, NULL, NULL));
    OK(jc_set_cubes(world, "body", &(jc_cubes){.size = sizeof(jc_cubes), .inactive_distance = 50}));
    jc_handle game = start(GAME);
    OK(jc_frame(world, 0.5));
    CHECK(attached == 2 && heard == 2 && json_is(game, "cart/body/v/x", "0.5") && json_is(game, "far/body/v/x", "0.0"));
    INVALID(jc_tell_subsystems(world, "bump", NULL, 0));
    OK(jc_destroy(world, handle_at(game, "far")));
    OK(jc_settle_subsystems(world));
    CHECK(attached == 1);
    renew(NULL);
    CHECK(attached == 0 && freed == 1);
}

void components_tests(void) {
    RUN(components_are_found_added_and_placed);
    RUN(a_query_reads_and_writes_the_hosts_arrays);
    RUN(subsystems_serve_those_that_are_awake);
}
