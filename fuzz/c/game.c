// The game that the calls are made on, and the host's callbacks, all of which call back in.
#include "fuzz.h"

#define JSON(...) #__VA_ARGS__

static const char MAIN[] = JSON({
    "hp": 9, "name": "Ann", "any": null, "box": "=box 1", "mobs": [], "long": [], "index": { "=": "sorted", "b": {} },
    "weak": "=p -w GAME/mobs/0", "strong": "=p -s FILE/index/b", "slow": { "=": "timer", "step": 0.1 },
    "native": "=native back", "made": "=walker", "_INCL__shared": "=p -r DOCS/late/base",
    "orc": { "=": "prefab", "hp": 3, "box": "=box 2", "own": "=p -tw body",
        "body": { "=": "component body", "hp": 1, "position": "=v3 1 2 3", "update": ["=fn", "1 +!hp"] },
        "init": ["=fn a", "$a back drop"], "deinit": ["=fn", "self back drop"],
        "hit": ["=on GAME/hit a", "[ 1 back drop ] defer 0.1 wait self destroy"] },
    "mood": { "=": "states calm", "calm": { "exit": ["=fn", "0 back drop"] },
        "mad": { "enter": ["=fn", "0.3 wait 'mood/calm' goto"], "ping": "=native back",
            "rage": { "=": "states warm", "warm": {}, "hot": { "tick": ["=on slow/tick", ".native"] } } } },
    "work": { "=": "task", "run": ["=fn", "400 [ drop ] times 1 back"] },
    "scene": ["=actions", "=delay 0.1", "=tween hp 8 0.2", ["=fn", "2 back drop"]],
    "hit": ["=fn a b", "$a back !any $b"], "talk": ["=fn a", "$a ask ->b $a print $b !any $a"],
    "breed": ["=fn", "@orc @mobs spawn"], "cull": ["=fn", "@mobs [ dup back drop destroy ] each"],
    "init": ["=fn", ".breed .breed 70 [ ->i @long $i push ] times"]
});
static const char LATE[] = JSON({
    "base": { "gold": 1, "box": "=box 3" }, "heir": { "_INCL__": "=p -l FILE/base", "n": "=form 1" }, "faulty": "=no"
});

// Where the world is busy, these calls have to be refused and do no harm.
static void call_back_in(void) {
    static unsigned depth;
    unsigned choice = depth < 3 ? draw() : 0;
    depth++;
    for (unsigned calls = choice < 160 ? 0 : 1 + choice % 3; calls > 0; calls--) make_call();
    depth--;
}

jc_status call_back(jc_world *given, const jc_invocation *call, jc_reply *reply, void *user) {
    Operands operands;
    unsigned choice = draw();
    (void)given, (void)user;
    keep(call->object);
    call_back_in();
    see_values(call->args, call->count);
    if (choice >= 250) return choice % 2 ? jc_reply_error(reply, "no") : (jc_status)(choice % 10);
    if (choice < 200) return jc_reply_value(reply, call->count > 0 ? call->args[0] : jc_null());
    draw_operands(&operands);
    return jc_reply_value(reply, operands.values[0]);
}

static jc_status ask(jc_world *given, const jc_invocation *call, jc_reply *reply, void *user) {
    (void)reply, (void)user;
    call_back_in();
    return draw() < 230 ? JC_OK : jc_finish_ticket(given, call->ticket, call->args[0]);
}

static jc_status read_form(const jc_form *form, jc_reply *reply, void *user) {
    (void)user;
    call_back_in();
    return jc_reply_value(reply, jc_string_n(form->words.data, form->words.len));
}

static int64_t *own(int64_t number) {
    int64_t *memory = malloc(sizeof *memory);
    *memory = number;
    return memory;
}

static void init_box(void *value, void *user) { (void)user, ((Box *)value)->own = own(5); }
static void copy_box(void *to, const void *from, void *user) {
    (void)user;
    ((Box *)to)->own = own(*((const Box *)from)->own);
}
static void drop_box(void *value, void *user) { (void)user, free(((Box *)value)->own); }

static jc_status attach(jc_world *given, jc_handle owner, const void *value, jc_why why, void **resource,
                        jc_reply *reply, void *user) {
    (void)given, (void)why, (void)user;
    keep(owner);
    call_back_in();
    if (value) see_bytes(((const Box *)value)->own, sizeof(int64_t));
    if (draw() == 255) return jc_reply_error(reply, "no");
    *resource = own(0);
    return JC_OK;
}

static void detach(void *resource, jc_why why, void *user) {
    (void)why, (void)user;
    call_back_in();
    free(resource);
}

static jc_status join(jc_world *given, jc_handle component, jc_why why, void **data, jc_reply *reply, void *user) {
    return attach(given, component, NULL, why, data, reply, user);
}

static jc_status update(jc_world *given, const jc_step *step, jc_reply *reply, void *user) {
    (void)given, (void)reply, (void)user;
    call_back_in();
    for (size_t i = 0; i < step->awake_count; i++) see_bytes(step->awake[i].data, sizeof(int64_t));
    see_values(step->args, step->arg_count);
    return JC_OK;
}

static void log_message(const jc_message *message, void *user) { (void)user, call_back_in(), see_message(message); }
static void print_line(jc_str line, void *user) { (void)user, call_back_in(), see_bytes(line.data, line.len); }

void start_game(void) {
    static const jc_field fields[] = {{"n", offsetof(Box, n), JC_FIELD_I32}, {"at", offsetof(Box, at), JC_FIELD_V2}};
    static const char *const events[] = {"ping"};
    const jc_type box = {.size = sizeof box, .name = "box", .value_size = sizeof(Box), .alignment = 8, .fields = fields,
                         .field_count = COUNT(fields), .init = init_box, .copy = copy_box, .drop = drop_box,
                         .attach = attach, .detach = detach};
    const jc_subsystem bodies = {.size = sizeof bodies, .attach = join, .detach = detach, .update = update,
                                 .hear = update, .events = events, .event_count = COUNT(events)};
    const jc_entry entries[] = {{.path = "hp", .value = jc_int(1)},
                                {.path = "hit", .method = call_back, .on = "GAME/ping"}};
    const jc_template walker = {.size = sizeof walker, .entries = entries, .entry_count = COUNT(entries)};
    const jc_file files[] = {{"main.json", jc_text(MAIN)}, {"late.json", jc_text(LATE)}};
    const jc_source source = {.size = sizeof source, .texts = files, .text_count = COUNT(files)};
    jc_handle game;

    REQUIRE(ok(jc_register_type(world, &box, NULL, NULL)));
    REQUIRE(ok(jc_register_subsystem(world, "body", &bodies, NULL, NULL)));
    REQUIRE(ok(jc_register_template(world, "walker", &walker, NULL, NULL)));
    REQUIRE(ok(jc_register_word(world, "back", 1, 1, call_back, own(0), free)));
    REQUIRE(ok(jc_register_waiting_word(world, "ask", 1, 1, ask, NULL, NULL)));
    REQUIRE(ok(jc_register_method(world, "back", call_back, NULL, NULL, NULL)));
    REQUIRE(ok(jc_register_form(world, "form", read_form, NULL, NULL)));
    REQUIRE(ok(jc_on_log(world, log_message, NULL, NULL)) && ok(jc_on_print(world, print_line, NULL, NULL)));
    REQUIRE(ok(jc_set_task_budget(world, JC_BUDGET_STEPS, 300)));
    REQUIRE(ok(jc_mount(world, &source, NULL, NULL)) && ok(jc_start_game(world, jc_at("main"), &game)));
    uint64_t errors;
    REQUIRE(ok(jc_error_count(world, &errors)) && errors == 0);
}
