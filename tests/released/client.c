// A host that was compiled against the first header. It passes each struct that may grow, at the size that it had then.
#include <stdio.h>
#include <stdlib.h>

#include "jc.h"

static jc_world *world;

static void check(bool holds, const char *what, int line) {
    if (holds) return;
    fprintf(stderr, "client.c:%d: %s\n%s\n", line, what, jc_error_text(world));
    exit(1);
}

#define CHECK(condition) check((condition), #condition, __LINE__)
#define OK(call) CHECK((call) == JC_OK)

static const char MAIN[] =
    "{ 'hero': { 'hp': 10, 'tint': '=tint 7', 'body': '=body', 'transform': '=transform',\n"
    "            'hurt': ['=fn n', '@hp $n double - !hp  1 wait  .healed'] },\n"
    "  'slip': ['=fn', '@heor drop'] }";

typedef struct {
    int32_t red;
} Tint;

static int64_t int_at(jc_handle from, const char *path) {
    int64_t value;
    OK(jc_get_int(world, from, jc_at(path), &value));
    return value;
}

static jc_status twice(jc_world *given, const jc_invocation *call, jc_reply *reply, void *user) {
    CHECK(given == world && call->count == 1 && user == NULL);
    return jc_reply_value(reply, jc_int(2 * call->args[0].as.integer));
}

static jc_status count_awake(jc_world *given, const jc_step *step, jc_reply *reply, void *awake) {
    CHECK(given && reply && step->seconds == 0.5);
    *(size_t *)awake += step->awake_count;
    return JC_OK;
}

static jc_status pump(jc_world *given, bool *quit, void *frames) {
    *quit = (*(int *)frames)-- == 0;
    return given ? JC_OK : JC_ERROR_INVALID;
}

static uint64_t now(void *time) { return *(uint64_t *)time; }

static void pass_time(uint64_t nanoseconds, void *time) { *(uint64_t *)time += nanoseconds; }

// The 64-bit FNV-1a hash of the UTF-8 bytes.
static void keys(void) {
    CHECK(jc_key(jc_text("")) == 0xcbf29ce484222325u);
    CHECK(jc_key(jc_text("a")) == 0xaf63dc4c8601ec8cu);
    CHECK(jc_key(jc_text("foobar")) == 0x85944171f73967e8u);
    CHECK(jc_key(jc_text("\xc3\xa9p\xc3\xa9\x65")) == 0x3ae05f984f97964au);
}

static jc_handle begin(size_t *awake) {
    jc_file file = {"main.json", {MAIN, sizeof MAIN - 1}};
    jc_field red = {"red", 0, JC_FIELD_I32};
    jc_entry mass = {.path = "mass", .value = {JC_INT, {.integer = 3}}};
    jc_options options = {.size = sizeof options, .seed = 1, .steps = 10000};
    jc_source source = {.size = sizeof source, .texts = &file, .text_count = 1, .version = "1.0"};
    jc_type tint = {.size = sizeof tint, .name = "tint", .value_size = 4, .alignment = 4, .fields = &red, .field_count = 1};
    jc_template body = {.size = sizeof body, .form = "component body", .entries = &mass, .entry_count = 1};
    jc_subsystem bodies = {.size = sizeof bodies, .update = count_awake};
    jc_cubes cubes = {.size = sizeof cubes, .side = 8};
    jc_handle game;
    OK(jc_world_new(&options, &world));
    OK(jc_register_word(world, "double", 1, 1, twice, NULL, NULL));
    OK(jc_register_type(world, &tint, NULL, NULL));
    OK(jc_register_template(world, "body", &body, NULL, NULL));
    OK(jc_register_subsystem(world, "body", &bodies, awake, NULL));
    OK(jc_set_cubes(world, "body", &cubes));
    OK(jc_mount(world, &source, NULL, NULL));
    OK(jc_start_game(world, jc_at("main"), &game));
    return game;
}

static void values_and_errors(jc_handle game) {
    const jc_message *const *messages;
    const void *tint;
    jc_value value;
    size_t count;
    OK(jc_get(world, game, jc_at("hero/transform/pos"), &value));
    OK(jc_borrow(world, game, jc_at("hero/tint"), "tint", &tint));
    CHECK(value.kind == JC_V3 && ((const Tint *)tint)->red == 7 && int_at(game, "hero/body/mass") == 3);
    CHECK(jc_set(world, game, jc_at("hero/hp"), jc_string("ten")) == JC_ERROR_WRONG_KIND);
    CHECK(jc_call(world, game, jc_at("slip"), NULL, 0, NULL) == JC_ERROR_NOT_FOUND);
    OK(jc_take_messages(world, &messages, &count));
    CHECK(count == 1 && messages[0]->location.line == 3 && strstr(messages[0]->help, "hero"));
}

static void a_save_in_mid_wait(jc_handle game) {
    jc_save_options saving = {.size = sizeof saving, .title = "hurt"};
    jc_load_options loading = {.size = sizeof loading};
    jc_value two = jc_int(2);
    const jc_save_header *header;
    const void *save;
    size_t len;
    jc_report report;
    OK(jc_call(world, game, jc_at("hero/hurt"), &two, 1, NULL));
    OK(jc_save(world, &saving, &save, &len));
    OK(jc_set(world, game, jc_at("hero/hp"), jc_int(0)));
    OK(jc_load(world, save, len, &loading, &report));
    OK(jc_read_header(world, save, len, &header));
    CHECK(report.count == 0 && int_at(game, "hero/hp") == 6);
    CHECK(strcmp(header->title, "hurt") == 0 && strcmp(header->content[0]->version, "1.0") == 0);
}

static void frames(void) {
    static uint64_t time;
    jc_clock clock = {.size = sizeof clock, .now = now, .sleep = pass_time};
    jc_loop loop = {.size = sizeof loop, .pump = pump, .frame_rate = 2, .max_frame = 1};
    jc_scene_options options = {.size = sizeof options, .rate = 2};
    const jc_event *events;
    jc_connection connection;
    jc_scene *scene;
    size_t count;
    int left = 2;
    OK(jc_collect(world, jc_none(), "healed", &connection));
    OK(jc_set_clock(world, &clock, &time, NULL));
    OK(jc_run_loop(world, &loop, &left, NULL));
    OK(jc_drain_events(world, &events, &count));
    CHECK(count == 1 && events[0].key == jc_key(jc_text("healed")));
    OK(jc_scene_new(world, &options, NULL, NULL, &scene));
    OK(jc_scene_advance(scene, 0.5));
    OK(jc_scene_free(scene));
}

static void an_update(const char *folder) {
    const char *key = "jc-public-key 809a29840aa1ced8e113cb6babe1aa5ab0441f11a8cfcd5ba4c22f8009ab58b5";
    jc_file file = {"main.json", {"{}", 2}};
    jc_source shipped = {.size = sizeof shipped, .texts = &file, .text_count = 1};
    jc_update_options options = {.size = sizeof options, .keys = &key, .key_count = 1};
    const jc_update_request *request;
    jc_update *update;
    jc_store *store;
    OK(jc_store_open(world, &shipped, NULL, NULL, folder, &store));
    OK(jc_update_begin(world, store, &options, &update));
    OK(jc_update_next_request(update, &request));
    CHECK(request->offset == 0 && request->path[0] != 0);
    jc_update_free(update);
    jc_store_free(store);
}

// The argument is a folder that it may write in.
int main(int count, char **arguments) {
    jc_memory_report memory = {.size = sizeof memory};
    size_t awake = 0;
    CHECK(count == 2 && jc_abi_version() >= JC_ABI_VERSION);
    keys();
    jc_handle game = begin(&awake);
    values_and_errors(game);
    a_save_in_mid_wait(game);
    frames();
    an_update(arguments[1]);
    OK(jc_memory_use(world, &memory));
    CHECK(awake == 3 && memory.total == memory.definitions + memory.game);
    OK(jc_world_free(world));
    return puts("all passed") < 0;
}
