// The manifest, explanations and the watcher.
#define _POSIX_C_SOURCE 200809L

#include <time.h>
#include <unistd.h>

#include "check.h"

CALLBACK(nothing) { return JC_OK; }

static void the_manifest_lists_what_is_registered(void) {
    jc_str manifest;
    OK(jc_register_word(world, "shake", 2, 0, nothing, NULL, NULL));
    OK(jc_manifest(world, &manifest));
    CHECK(manifest.len == strlen(manifest.data) && strstr(manifest.data, "\"jc_manifest\": 1"));
    CHECK(strstr(manifest.data, "\"shake\": { \"inputs\": 2, \"outputs\": 0 }"));
    INVALID(jc_manifest(world, NULL));
}

static void a_value_is_explained_as_text_or_json(void) {
    jc_str text;
    jc_handle game = start(JSON({"hp": ["=then", 14, "=mul 3"], "bad": "=add 1"}));
    OK(jc_explain(world, game, jc_at("hp"), 0, &text));
    CHECK(text.len == strlen(text.data) && strstr(text.data, "DOCS/main__json/hp is 42\n"));
    CHECK(strstr(text.data, "main.json:1:22  multiplies \"=mul 3\""));
    OK(jc_explain(world, game, jc_at("hp"), JC_EXPLAIN_JSON, &text));
    CHECK(strstr(text.data, "{\"path\":\"DOCS/main__json/hp\",\"value\":\"42\",\"written\":false,\"steps\":[{"));
    OK(jc_explain(world, game, jc_at("bad"), 0, &text));
    CHECK(strstr(text.data, "fails `add` needs a number beneath it"));
    GIVES(JC_ERROR_NOT_FOUND, jc_explain(world, game, jc_at("mana"), 0, &text));
    INVALID(jc_explain(world, game, jc_at("hp"), 2, &text));
    INVALID(jc_explain(world, game, jc_at("hp"), 0, NULL));
}

static void what_the_host_declares_draws_no_warning(void) {
    const jc_message *const *messages;
    size_t count;
    jc_str manifest;
    OK(jc_mount_text(world, "main.json", JSON({"ouch": ["=on touched", "@by 'body' components len print"]})));
    OK(jc_check(world, jc_here(), &count));
    OK(jc_take_messages(world, &messages, &count));
    CHECK(count == 3 && strcmp(messages[0]->code, "unraised-event") == 0 && strcmp(messages[1]->code, "dead-path") == 0);

    OK(jc_declare(world, JC_DECLARED_EVENT, "touched"));
    OK(jc_declare(world, JC_DECLARED_MEMBER, "by"));
    OK(jc_declare(world, JC_DECLARED_FAMILY, "body"));
    OK(jc_check(world, jc_here(), &count));
    OK(jc_take_messages(world, &messages, &count));
    CHECK(count == 0);
    OK(jc_manifest(world, &manifest));
    CHECK(strstr(manifest.data, "\"raises\": {\n    \"touched\": {}"));
    INVALID(jc_declare(world, 0, "touched"));
    INVALID(jc_declare(world, JC_DECLARED_EVENT, NULL));
    CHECK(strcmp(jc_last_error(world)->code, "") == 0);
}

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_watcher_reloads_an_edited_file(void) {
    const struct timespec nap = {0, 10 * 1000 * 1000};
    char folder[] = "/tmp/jc-watch-XXXXXX", path[64];
    jc_handle game;
    CHECK(mkdtemp(folder) != NULL);
    snprintf(path, sizeof path, "%s/main.json", folder);
    write_text(path, JSON({"speed": 1}));
    OK(jc_mount_folder(world, folder));
    OK(jc_watch(world, true));
    OK(jc_start_game(world, jc_at("main"), &game));

    write_text(path, JSON({"speed": 2}));
    for (int naps = 0; int_at(game, "speed") != 2; naps++) {
        CHECK(naps < 6000);
        nanosleep(&nap, NULL);
        OK(jc_frame(world, 0));
    }
    OK(jc_watch(world, false));
    CHECK(unlink(path) == 0 && rmdir(folder) == 0);
    GIVES(JC_ERROR_IO, jc_watch(world, true));
}

void tools_tests(void) {
    RUN(the_manifest_lists_what_is_registered);
    RUN(a_value_is_explained_as_text_or_json);
    RUN(what_the_host_declares_draws_no_warning);
    RUN(the_watcher_reloads_an_edited_file);
}
