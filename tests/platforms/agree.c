// Plays fixed games, and writes what they come to into the folder that it is given. `.ci/platforms` runs it from the
// top of the repository on each platform, and the folders have to be the same, byte for byte.
//
// It reads the files itself, since in WebAssembly the library may have no way to.
#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "jc.h"

#define JSON(...) #__VA_ARGS__
#define CHECK(condition) check((condition), #condition, __LINE__)
#define OK(call) CHECK((call) == JC_OK)
#define REFUSED(call, why) CHECK((call) != JC_OK && strstr(jc_error_text(world), why))

static jc_world *world;
static const char *results;
static char printed[1 << 20];

static void check(bool holds, const char *what, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n  last error: %s\n", __FILE__, line, what, jc_error_text(world));
    exit(1);
}

// Valid until the next call.
static const char *joined(const char *folder, const char *name) {
    static char path[1024];
    CHECK(snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path);
    return path;
}

// Valid until the next call.
static jc_str contents(const char *path) {
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    check(file != NULL, path, __LINE__);
    size_t len = fread(bytes, 1, sizeof bytes - 1, file);
    CHECK(feof(file) && fclose(file) == 0);
    bytes[len] = '\0';
    return (jc_str){bytes, len};
}

static void keep(const char *name, const void *data, size_t len) {
    FILE *file = fopen(joined(results, name), "wb");
    CHECK(file && fwrite(data, 1, len, file) == len && fclose(file) == 0);
}

static jc_status list_folder(const char *folder, jc_reply *reply, void *top) {
    char here[512], name[512];
    CHECK(snprintf(here, sizeof here, "%s/%s", (const char *)top, folder) < (int)sizeof here);
    DIR *entries = opendir(here);
    CHECK(entries != NULL);
    for (struct dirent *entry; (entry = readdir(entries));) {
        struct stat about;
        if (entry->d_name[0] == '.') continue;
        CHECK(stat(joined(here, entry->d_name), &about) == 0);
        snprintf(name, sizeof name, "%s%s", entry->d_name, S_ISDIR(about.st_mode) ? "/" : "");
        OK(jc_reply_value(reply, jc_string(name)));
    }
    closedir(entries);
    return JC_OK;
}

static jc_status read_file(const char *file, size_t limit, jc_reply *reply, void *top) {
    (void)limit;
    jc_str bytes = contents(joined(top, file));
    return jc_reply_bytes(reply, bytes.data, bytes.len);
}

static void print(jc_str line, void *user) {
    (void)user;
    CHECK(strlen(printed) + line.len + 2 <= sizeof printed);
    strcat(strncat(printed, line.data, line.len), "\n");
}

// Ends the last world, which has to have logged nothing, and makes another over `folder`, unless that is null.
static void renew(const char *folder, uint64_t seed) {
    if (world) {
        const jc_message *const *messages;
        size_t count;
        OK(jc_take_messages(world, &messages, &count));
        check(count == 0, count ? messages[0]->text : "", __LINE__);
        OK(jc_world_free(world));
    }
    jc_options options = {.size = sizeof options, .seed = seed};
    jc_source source = {.size = sizeof source, .list = list_folder, .read = read_file};
    printed[0] = '\0';
    OK(jc_world_new(&options, &world));
    OK(jc_on_print(world, print, NULL, NULL));
    if (folder) OK(jc_mount(world, &source, (void *)folder, NULL));
}

static jc_handle start(void) {
    jc_handle game;
    OK(jc_start_game(world, jc_at("main"), &game));
    return game;
}

static void frames(int count, double seconds) {
    while (count--) OK(jc_frame(world, seconds));
}

static uint64_t hash(void) {
    uint64_t value;
    OK(jc_hash(world, &value));
    return value;
}

static void keep_save(const char *name) {
    const void *data;
    size_t len;
    OK(jc_save(world, NULL, &data, &len));
    keep(name, data, len);
}

static void replay(const char *path) {
    jc_str recording = contents(path);
    OK(jc_start_replay(world, recording.data, recording.len));
    for (bool more = true; more;) OK(jc_replay_frame(world, &more));
}

// The run whose hash `jc-cli/tests/saves.rs` pins.
static void village(void) {
    char digits[17];
    const void *data;
    size_t len;
    renew("examples/village", 7);
    start();
    frames(1900, 0.25);
    OK(jc_start_recording(world, 10));
    frames(100, 0.25);
    OK(jc_recording(world, &data, &len));
    keep("village.jcr", data, len);
    keep("village.txt", printed, strlen(printed));
    keep_save("village.sav");
    uint64_t last = hash();
    keep("village.hash", digits, (size_t)snprintf(digits, sizeof digits, "%016" PRIx64, last));

    renew("examples/village", 0);
    replay(joined(results, "village.jcr"));
    CHECK(hash() == last);
}

#define SAVES "tests/fixtures/saves/1"

static void save_fixture(void) {
    renew(SAVES, 0);
    OK(jc_set_task_budget(world, JC_BUDGET_STEPS, 300));
    start();
    frames(2, 0.5);
    keep_save("everything.sav");

    renew(SAVES, 0);
    OK(jc_set_task_budget(world, JC_BUDGET_STEPS, 300));
    jc_str save = contents(SAVES "/game.sav");
    OK(jc_load(world, save.data, save.len, NULL, NULL));
    frames(8, 0.5);
    CHECK(strcmp(printed, contents(SAVES "/output.txt").data) == 0);
}

static jc_status never_called(jc_world *given, const jc_invocation *call, jc_reply *reply, void *user) {
    (void)given, (void)call, (void)user;
    return jc_reply_error(reply, "a replay has called the host");
}

// Its size depends on the platform.
typedef struct { uint8_t r, g; void *unsaved[4]; } Tint;

static void register_tint(void) {
    static const jc_field fields[] = {{"r", offsetof(Tint, r), JC_FIELD_U8}, {"g", offsetof(Tint, g), JC_FIELD_U8}};
    jc_type tint = {.size = sizeof tint, .name = "tint", .value_size = sizeof(Tint), .alignment = sizeof(void *),
                    .fields = fields, .field_count = 2};
    OK(jc_register_type(world, &tint, NULL, NULL));
}

#define RECORDINGS "tests/fixtures/recordings/1"

// It has a frame with a budget of time, which a replay needs no clock for.
static void recording_fixture(void) {
    jc_handle root;
    int64_t sum;
    renew(RECORDINGS "/game", 0);
    register_tint();
    OK(jc_register_word(world, "roll", 0, 1, never_called, NULL, NULL));
    OK(jc_register_word(world, "again", 0, 0, never_called, NULL, NULL));
    OK(jc_register_waiting_word(world, "ask", 0, 1, never_called, NULL, NULL));
    replay(RECORDINGS "/run.jcr");
    OK(jc_root(world, &root));
    OK(jc_get_int(world, root, jc_at("GAME/sum"), &sum));
    CHECK(sum == 1108);
}

// What processors and word sizes tend to disagree on. How far the task gets shows what each of its steps has cost.
static void arithmetic(void) {
    renew(NULL, 0);
    register_tint();
    OK(jc_mount_text(world, "main.json", JSON({
        "nan": 0.0, "nans": "=v2 0 0", "sum": 0.0, "tint": "=tint 1 2",
        "weigh": ["=rhai", "let all = []; all.pad(60, this.tint); let copy = all; copy.len() + 2.5 ** 1.5"],
        "huge": ["=rhai", "let all = []; all.pad(4294967296, 0);"],
        "work": {"=": "task", "run": ["=fn", "[ true ] [ @sum ?weigh + !sum ] while"]},
        "wave": ["=on CLOCK/tick", "@sum now sin now cos atan2 + random 0.3 pow + 1000.5 % !sum"],
        "init": ["=fn", "1e308 10 * dup - !nan  @nan @nan neg v2 !nans"]})));
    jc_handle game = start();
    frames(20, 0.37);
    keep_save("arithmetic.sav");
    REFUSED(jc_call(world, game, jc_at("huge"), NULL, 0, NULL), "passes the limit");
    const jc_message *const *messages;
    size_t count;
    OK(jc_take_messages(world, &messages, &count));
}

#if defined(__wasm__) && !defined(__EMSCRIPTEN__)

static uint64_t now(void *time) { return *(uint64_t *)time += 100000; }
static void pass_time(uint64_t nanoseconds, void *time) { *(uint64_t *)time += nanoseconds; }

static jc_status pump(jc_world *given, bool *quit, void *left) {
    (void)given;
    *quit = (*(int *)left)-- == 0;
    return JC_OK;
}

// With no clock, files or threads, what needs one is an error. A panic would end the program.
static void system_services(void) {
    static uint64_t time;
    int left = 3;
    jc_loop loop = {.size = sizeof loop, .pump = pump};
    jc_clock clock = {.size = sizeof clock, .now = now};
    jc_scene *scene;
    renew("examples/tasks", 0);
    start();
    REFUSED(jc_watch(world, true), "cannot watch");
    REFUSED(jc_save_file(world, "game.sav", NULL), "not supported");
    REFUSED(jc_load_file(world, "game.sav", NULL, NULL), "not supported");
    REFUSED(jc_run_loop(world, &loop, &left, NULL), "needs a clock");
    REFUSED(jc_run_tasks(world, JC_BUDGET_TIME, 0.001), "needs a clock");
    OK(jc_set_task_budget(world, JC_BUDGET_TIME, 0.001));
    REFUSED(jc_frame(world, 0.1), "needs a clock");
    REFUSED(jc_set_clock(world, &clock, &time, NULL), "needs both");

    clock.sleep = pass_time;
    OK(jc_set_clock(world, &clock, &time, NULL));
    frames(1, 0.1);
    OK(jc_run_loop(world, &loop, &left, NULL));
    CHECK(left == -1 && time >= 3 * UINT64_C(16000000));

    uint64_t before = hash();
    OK(jc_scene_new(world, NULL, NULL, NULL, &scene));
    CHECK(jc_scene_start(scene) == JC_ERROR_LIMIT && strstr(jc_scene_last_error(scene)->text, "cannot start a thread"));
    OK(jc_scene_advance(scene, 0.05));
    OK(jc_scene_free(scene));
    CHECK(hash() != before);
}

#else

// The library's own access to files, with a save that takes the place of another.
static void system_services(void) {
    renew(NULL, 0);
    OK(jc_mount_folder(world, "examples/village"));
    start();
    OK(jc_save_file(world, joined(results, "over.sav"), NULL));
    frames(10, 0.25);
    OK(jc_save_file(world, joined(results, "over.sav"), NULL));
    uint64_t saved = hash();
    frames(10, 0.25);
    OK(jc_load_file(world, joined(results, "over.sav"), NULL, NULL));
    CHECK(hash() == saved && remove(joined(results, "over.sav")) == 0);
}

#endif

int main(int count, char **arguments) {
    CHECK(count == 2);
    results = arguments[1];
    village();
    save_fixture();
    recording_fixture();
    arithmetic();
    system_services();
    renew(NULL, 0);
    OK(jc_world_free(world));
    return 0;
}
