// Resources that go with native values.
#include "check.h"

typedef struct { int32_t mass; } BodyValue;
typedef struct { int32_t mass; int64_t size; } Body;

// A `+` or `-`, and the number of the reason, for each hook that has run.
static char trace[64];

static void note(char sign, jc_why why) {
    size_t len = strlen(trace);
    snprintf(trace + len, sizeof trace - len, "%c%u", sign, (unsigned)why);
}

static bool traced(const char *wanted) {
    bool same = text_is(jc_text(trace), wanted);
    trace[0] = 0;
    return same;
}

static jc_status attach(UNUSED jc_world *given, jc_handle owner, const void *value, jc_why why, void **resource,
                        jc_reply *reply, UNUSED void *user) {
    int32_t mass = ((const BodyValue *)value)->mass;
    const void *same;
    int64_t id;
    if (mass < 0) return jc_reply_error(reply, "a mass is not negative");
    GIVES(JC_ERROR_BUSY, jc_set(world, owner, jc_at("size"), jc_int(0)));
    SAYS("can only read");
    GIVES(JC_ERROR_BUSY, jc_id(world, owner, &id));
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
    OK(jc_borrow(world, owner, jc_at("body"), "body", &same));
    CHECK(((const BodyValue *)same)->mass == mass);
    *resource = malloc(sizeof(Body));
    *(Body *)*resource = (Body){mass, int_at(owner, "size")};
    note('+', why);
    return JC_OK;
}

static void detach(void *resource, jc_why why, UNUSED void *user) {
    jc_handle root;
    GIVES(JC_ERROR_BUSY, jc_root(world, &root));
    free(resource);
    note('-', why);
}

static const jc_field MASS = {"mass", offsetof(BodyValue, mass), JC_FIELD_I32};
static const jc_type BODY = {.size = sizeof(jc_type), .name = "body", .value_size = sizeof(BodyValue), .fields = &MASS,
                             .field_count = 1, .attach = attach, .detach = detach};

static Body *body_of(jc_handle owner) {
    void *body;
    OK(jc_resource(world, owner, jc_at("body"), &body));
    return body;
}

static void each_hook_is_told_why(void) {
    jc_file file = {"main.json", jc_text(JSON({"orc": {"=": "prefab", "size": 3, "body": "=body 6"}, "mobs": []}))};
    jc_source patch = {.size = sizeof patch, .texts = &file, .text_count = 1};
    jc_snapshot *snapshot;
    jc_handle orc;
    void *none = NULL;
    int ended = 0;
    OK(jc_register_type(world, &BODY, &ended, count_call));
    jc_handle game = start(JSON({"orc": {"=": "prefab", "size": 3, "body": "=body 2"}, "mobs": []}));
    GIVES(JC_ERROR_NOT_FOUND, jc_resource(world, game, jc_at("orc/body"), &none));
    GIVES(JC_ERROR_WRONG_KIND, jc_resource(world, game, jc_at("orc/size"), &none));
    OK(jc_spawn(world, handle_at(game, "orc"), handle_at(game, "mobs"), NULL, 0, &orc));
    Body *body = body_of(orc);
    CHECK(traced("+1") && body->mass == 2 && body->size == 3 && none == NULL);
    INVALID(jc_resource(world, orc, jc_at("body"), NULL));

    OK(jc_snapshot_new(&snapshot));
    OK(jc_snapshot_take(world, snapshot));
    OK(jc_set(world, orc, jc_at("size"), jc_int(4)));
    OK(jc_snapshot_restore(world, snapshot));
    CHECK(traced("") && body_of(orc) == body);
    OK(jc_set(world, orc, jc_at("body/mass"), jc_int(5)));
    CHECK(traced("-3+3") && body_of(orc)->mass == 5);
    OK(jc_destroy(world, orc));
    OK(jc_snapshot_restore(world, snapshot));
    CHECK(traced("-2+6") && body_of(orc)->mass == 2);
    jc_snapshot_free(snapshot);

    Saved saved = save(NULL);
    OK(jc_load(world, saved.data, saved.len, NULL, NULL));
    CHECK(traced("-4+4"));
    OK(jc_remount(world, &(jc_mounting){&patch, NULL, NULL}, 1, NULL, NULL));
    CHECK(traced("-5+5") && body_of(orc)->mass == 6);
    renew(NULL);
    CHECK(traced("-7") && ended == 1);
    free(saved.data);
}

static void a_failure_is_logged_with_its_place(void) {
    jc_type half = {.size = sizeof half, .name = "half", .value_size = 1, .detach = detach};
    void *none;
    INVALID(jc_register_type(world, &half, NULL, NULL));
    OK(jc_register_type(world, &BODY, NULL, NULL));
    jc_handle game = start("{ \"size\": 1,\n  \"body\": \"=body -1\" }");
    const jc_message *message = logged();
    CHECK(message->location.line == 2 && strstr(message->summary, "a mass is not negative") != NULL);
    GIVES(JC_ERROR_SCRIPT, jc_resource(world, game, jc_at("body"), &none));
    renew(NULL);
    CHECK(traced(""));
}

void resources_tests(void) {
    RUN(each_hook_is_told_why);
    RUN(a_failure_is_logged_with_its_place);
}
