// State groups, actions and tasks that are written in C.
#include "check.h"

#define TEMPLATE(kind, list) {.size = sizeof(jc_template), .form = kind, .entries = list, .entry_count = COUNT(list)}

static jc_status add(jc_handle object, const char *path, int64_t amount) {
    return jc_set(world, object, jc_at(path), jc_int(int_at(object, path) + amount));
}

static bool state_is(jc_handle owner, const char *group, const char *wanted) {
    jc_str state;
    OK(jc_state(world, owner, group, &state));
    return state.data ? text_is(state, wanted) : !*wanted;
}

CALLBACK(go_to) { return jc_goto(world, call->object, user); }

CALLBACK(take_off) {
    ++*(int *)user;
    return jc_set(world, call->object, jc_at("y"), jc_int(int_at(call->object, "move/height")));
}

CALLBACK(fall) {
    OK(add(call->object, "y", -(int64_t)call->args[0].as.number));
    return int_at(call->object, "y") > 0 ? JC_OK : jc_goto(world, call->object, "move/ground");
}

static const jc_entry WALKER[] = {
    {.path = "height", .value = {JC_INT, {.integer = 2}}},
    {.path = "air/enter", .method = take_off},
    {.path = "ground/jump", .method = go_to, .user = "move/air"},
    {.path = "air/fall", .method = fall, .on = "CLOCK/tick"},
    {.path = "stuck", .value = {.kind = JC_OBJECT}},
};

static void register_walker(int *jumps) {
    const char *parameters[] = {"height"};
    jc_template walker = TEMPLATE("states ground", WALKER);
    walker.parameters = parameters;
    walker.parameter_count = COUNT(parameters);
    OK(jc_register_template(world, "walker", &walker, jumps, NULL));
}

static void a_native_state_group(void) {
    int jumps = 0;
    register_walker(&jumps);
    jc_handle game = start(JSON({
        "ann": { "y": 0, "move": "=walker" },
        "bo":  { "y": 0, "move": "=walker 5" },
        "cy":  { "y": 0, "move": { "=": "walker", "air": { "enter": ["=fn", "9 !y"] } } }
    }));
    jc_handle ann = handle_at(game, "ann"), bo = handle_at(game, "bo"), cy = handle_at(game, "cy");
    const jc_handle all[] = {ann, bo, cy, ann};
    for (size_t i = 0; i < COUNT(all); i++) OK(jc_call(world, all[i], jc_at("jump"), NULL, 0, NULL));
    CHECK(jumps == 2 && int_at(ann, "y") == 2 && int_at(bo, "y") == 5 && int_at(cy, "y") == 9);
    for (int frame = 0; frame < 3; frame++) OK(jc_frame(world, 1));
    CHECK(state_is(ann, "move", "ground") && int_at(ann, "y") == 0);
    CHECK(state_is(bo, "move", "air") && int_at(bo, "y") == 2);
    OK(jc_goto(world, bo, "move/stuck"));
    OK(jc_frame(world, 1));
    CHECK(int_at(bo, "y") == 2);
}

static void a_group_is_added_to_a_running_object(void) {
    int jumps = 0;
    jc_handle group;
    register_walker(&jumps);
    jc_handle game = start(JSON({"y": 0}));
    GIVES(JC_ERROR_NOT_FOUND, jc_create_from(world, "wlaker", &group));
    SAYS("walker");
    OK(jc_create_from(world, "walker", &group));
    OK(jc_put(world, game, jc_at("move"), jc_ref(group)));
    OK(jc_start(world, group, NULL, 0));
    OK(jc_call(world, game, jc_at("jump"), NULL, 0, NULL));
    CHECK(jumps == 1 && state_is(game, "move", "air"));
}

static void groups_inside_a_template(void) {
    const jc_entry entries[] = {
        {.path = "life/alive/hit", .method = go_to, .user = "life/dead"},
        {.path = "life", .form = "states alive"},
        {.path = "life/dead", .value = jc_object(NULL, 0)},
        {.path = "mood", .form = "states calm"},
        {.path = "mood/_NEEDS", .value = jc_string("life/alive")},
        {.path = "mood/calm", .value = jc_object(NULL, 0)},
        {.path = "target"},
    };
    OK(jc_register_template(world, "mortal", &(jc_template)TEMPLATE(NULL, entries), NULL, NULL));
    jc_handle orc = handle_at(start(JSON({"orc": "=mortal"})), "orc");
    CHECK(state_is(orc, "mood", "calm") && json_is(orc, "target", "null"));
    OK(jc_call(world, orc, jc_at("hit"), NULL, 0, NULL));
    CHECK(state_is(orc, "life", "dead") && state_is(orc, "mood", ""));
}

CALLBACK(work_off) {
    OK(add(call->object, "left", -1));
    return jc_reply_value(reply, jc_bool(int_at(call->object, "left") == 0));
}

CALLBACK(report) { return add(call->object, "actor/done", 1); }
CALLBACK(refuse) { return jc_reply_error(reply, "out of ink"); }

static const char *const LEFT[] = {"left"};

static void a_native_action(void) {
    const jc_entry entries[] = {{.path = "update", .method = work_off}, {.path = "end", .method = report}};
    jc_template chop = TEMPLATE(NULL, entries);
    chop.parameters = LEFT;
    chop.parameter_count = 1;
    OK(jc_register_template(world, "chop", &chop, NULL, NULL));
    jc_handle game = start(JSON({"done": 0, "work": ["=actions", "=chop 2", "=chop 1"]}));
    OK(jc_play(world, game, jc_at("work"), NULL, 0, NULL));
    for (int frame = 0; frame < 3; frame++) {
        OK(jc_frame(world, 1));
        CHECK(int_at(game, "done") == frame);
    }
}

static void a_native_task(void) {
    const jc_entry bake[] = {{.path = "slice", .method = work_off}, {.path = "left", .value = jc_int(3)}};
    const jc_entry print[] = {{.path = "slice", .method = refuse}};
    OK(jc_register_template(world, "bake", &(jc_template)TEMPLATE("task", bake), NULL, NULL));
    OK(jc_register_template(world, "print", &(jc_template)TEMPLATE("task", print), NULL, NULL));
    jc_handle game = start(JSON({"light": "=bake", "map": "=print"}));
    OK(jc_run_tasks(world, JC_BUDGET_STEPS, 4000));
    CHECK(int_at(game, "light/left") == 1 && json_is(game, "light/status", "\"running\""));
    OK(jc_run_tasks(world, JC_BUDGET_STEPS, 4000));
    CHECK(json_is(game, "light/status", "\"done\"") && json_is(game, "map/status", "\"failed\""));
    CHECK(strstr(logged()->summary, "out of ink"));
}

// The entry comes after a method, so that a failure has something to undo.
static void refused(jc_status status, jc_entry entry, const char *message) {
    const jc_entry entries[] = {{.path = "a/first", .method = report}, entry};
    int ended = 0;
    GIVES(status, jc_register_template(world, "bad", &(jc_template)TEMPLATE(NULL, entries), &ended, count_and_knock));
    SAYS(message);
    CHECK(ended == 1);
}

static void malformed_entries(void) {
    static char deep[200000];
    jc_handle root, made;
    for (size_t i = 0; i + 1 < sizeof deep; i++) deep[i] = i % 2 ? '/' : 'a';
    OK(jc_root(world, &root));
    refused(JC_ERROR_INVALID, (jc_entry){.path = NULL}, "`path` is null");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "\xff"}, "UTF-8");
    refused(JC_ERROR_INVALID, (jc_entry){.path = ""}, "empty");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "a//b"}, "the entry `a//b`");
    refused(JC_ERROR_LIMIT, (jc_entry){.path = deep}, "128 levels");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "a"}, "given `a` already");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "a/first", .method = report}, "given `first` already");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "a/first/b"}, "given `first` already");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .on = "CLOCK/tick"}, "need a `method`");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .user = deep}, "need a `method`");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .method = report, .form = "task"}, "only one");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .method = report, .value = jc_int(1)}, "only one");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .form = "task", .value = jc_int(1)}, "only one");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .form = "states"}, "states INITIAL");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .value = {.kind = 99}}, "kind 99");
    refused(JC_ERROR_INVALID, (jc_entry){.path = "b", .value = jc_ref(root)}, "handle");
    refused(JC_ERROR_CONTENT, (jc_entry){.path = "b", .method = report, .on = ""}, "event");
    GIVES(JC_ERROR_NOT_FOUND, jc_create_from(world, "bad", &made));

    // The host's function is out of reach, since its data has been ended.
    OK(jc_mount_text(world, "main.json", JSON({"f": "=native bad/a/first", "actor": {"done": 0}})));
    CHECK(jc_call(world, root, jc_at("DOCS/main/f"), NULL, 0, NULL) != JC_OK);
    OK(jc_take_messages(world, &(const jc_message *const *){NULL}, &(size_t){0}));
}

static void malformed_templates(void) {
    const char *no_name[] = {NULL};
    const jc_template bad[] = {
        {.size = 0},
        {.size = sizeof *bad, .form = "timer"},
        {.size = sizeof *bad, .entry_count = 1},
        {.size = sizeof *bad, .parameter_count = 1},
        {.size = sizeof *bad, .parameters = no_name, .parameter_count = 1},
    };
    jc_template walker = TEMPLATE("states ground", WALKER), lost = TEMPLATE("states nowhere", WALKER);
    int ended = 0, kept = 0;
    size_t errors;
    for (size_t i = 0; i < COUNT(bad); i++) INVALID(jc_register_template(world, "t", &bad[i], &ended, count_and_knock));
    INVALID(jc_register_template(world, "t", NULL, &ended, count_and_knock));
    INVALID(jc_register_template(world, "two words", &walker, &ended, count_and_knock));
    OK(jc_register_template(world, "no_methods", &(jc_template){.size = sizeof walker}, &ended, count_and_knock));
    CHECK(ended == COUNT(bad) + 3);

    OK(jc_register_template(world, "lost", &lost, &kept, count_and_knock));
    OK(jc_mount_text(world, "main.json", JSON({"move": "=lost"})));
    OK(jc_check(world, jc_here(), &errors));
    CHECK(errors == 1 && strstr(logged()->summary, "nowhere"));
    INVALID(jc_register_template(world, "lost", &walker, &ended, count_and_knock));
    SAYS("too late");
    CHECK(kept == 0);
    renew(NULL);
    CHECK(ended == COUNT(bad) + 4 && kept == 1);
}

void templates_tests(void) {
    RUN(a_native_state_group);
    RUN(a_group_is_added_to_a_running_object);
    RUN(groups_inside_a_template);
    RUN(a_native_action);
    RUN(a_native_task);
    RUN(malformed_entries);
    RUN(malformed_templates);
}
