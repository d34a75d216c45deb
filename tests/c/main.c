#include "check.h"

jc_world *world;

void check(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n  last error: %s\n", file, line, what, jc_error_text(world));
    exit(1);
}

void check_status(jc_status got, jc_status wanted, const char *what, const char *file, int line) {
    if (got != wanted) fprintf(stderr, "got \"%s\", wanted \"%s\"\n", jc_status_name(got), jc_status_name(wanted));
    check(got == wanted, what, file, line);
}

jc_handle start(const char *json) {
    jc_handle game;
    OK(jc_mount_text(world, "main.json", json));
    OK(jc_start_game(world, jc_at("main"), &game));
    return game;
}

int64_t int_at(jc_handle from, const char *path) {
    int64_t value;
    OK(jc_get_int(world, from, jc_at(path), &value));
    return value;
}

jc_handle handle_at(jc_handle from, const char *path) {
    jc_handle handle;
    OK(jc_get_handle(world, from, jc_at(path), &handle));
    return handle;
}

bool text_is(jc_str text, const char *wanted) {
    bool same = text.len == strlen(wanted) && strcmp(text.data, wanted) == 0;
    if (!same) fprintf(stderr, "the text is: %s\n", text.data);
    return same;
}

bool json_is(jc_handle from, const char *path, const char *json) {
    jc_str text;
    OK(jc_to_json(world, from, jc_at(path), 0, &text));
    return text_is(text, json);
}

bool alive(jc_handle handle) {
    bool is_alive;
    OK(jc_is_alive(world, handle, &is_alive));
    return is_alive;
}

void renew(const jc_options *options) {
    OK(jc_world_free(world));
    world = NULL;
    OK(jc_world_new(options, &world));
}

Saved save(const jc_save_options *options) {
    const void *data;
    size_t len;
    OK(jc_save(world, options, &data, &len));
    return (Saved){memcpy(malloc(len), data, len), len};
}

const jc_message *logged(void) {
    const jc_message *const *messages;
    size_t count;
    OK(jc_take_messages(world, &messages, &count));
    CHECK(count == 1 && messages[0]->severity == JC_SEVERITY_ERROR);
    return messages[0];
}

void count_call(void *user) { ++*(int *)user; }

void count_and_knock(void *user) {
    jc_handle root;
    count_call(user);
    GIVES(JC_ERROR_BUSY, jc_root(world, &root));
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
}

void run(const char *name, void (*test)(void)) {
    const jc_message *const *messages;
    size_t count;
    puts(name);
    OK(jc_world_new(NULL, &world));
    test();
    OK(jc_take_messages(world, &messages, &count));
    check(count == 0, count ? messages[0]->text : "", name, 0);
    OK(jc_world_free(world));
    world = NULL;
}

int main(void) {
    CHECK(jc_abi_version() == JC_ABI_VERSION);
    tree_tests();
    files_tests();
    mods_tests();
    events_tests();
    listeners_tests();
    extend_tests();
    native_tests();
    saves_tests();
    archives_tests();
    resources_tests();
    components_tests();
    assets_tests();
    services_tests();
    states_tests();
    actions_tests();
    tasks_tests();
    templates_tests();
    input_tests();
    loop_tests();
    record_tests();
    reentry_tests();
    arguments_tests();
    stage_tests();
    threads_tests();
    profile_tests();
    tools_tests();
    inspect_tests();
    updates_tests();
    puts("all passed");
    return 0;
}
