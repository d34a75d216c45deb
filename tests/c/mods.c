// The order of mods, and patches.
#include "check.h"

static void mods_are_put_in_order(void) {
    jc_file hard[] = {{"_MOD.json", jc_text(JSON({"name": "hard", "version": "2", "requires": "big"}))},
                      {"main.json", jc_text(JSON({"hp": "=mul 10"}))}};
    jc_file big[] = {{"_MOD.json", jc_text(JSON({"name": "big"}))}, {"main.json", jc_text(JSON({"hp": "=add 1"}))}};
    const jc_content *const *order = NULL;
    size_t count = 0;
    jc_handle game;
    OK(jc_mount_text(world, "main.json", JSON({"hp": 1})));
    OK(jc_mount(world, &(jc_source){.size = sizeof(jc_source), .texts = hard, .text_count = 2}, NULL, NULL));
    GIVES(JC_ERROR_NOT_FOUND, jc_load_order(world, &order, &count));
    SAYS("`hard` requires `big`");
    CHECK(order == NULL && strcmp(jc_last_error(world)->location.file, "_MOD.json") == 0);

    OK(jc_mount(world, &(jc_source){.size = sizeof(jc_source), .texts = big, .text_count = 2}, NULL, NULL));
    INVALID(jc_load_order(world, NULL, &count));
    OK(jc_load_order(world, &order, &count));
    CHECK(count == 3 && *order[0]->name == '\0' && strcmp(order[1]->name, "big") == 0 && *order[1]->version == '\0');
    CHECK(strcmp(order[2]->name, "hard") == 0 && strcmp(order[2]->version, "2") == 0);
    OK(jc_start_game(world, jc_at("main"), &game));
    CHECK(int_at(game, "hp") == 20);
}

static jc_status list_mod(UNUSED const char *folder, jc_reply *reply, UNUSED void *user) {
    const char *names[] = {"_MOD.json", "main.json.patch", "old.json"};
    for (size_t i = 0; i < COUNT(names); i++) OK(jc_reply_value(reply, jc_string(names[i])));
    return JC_OK;
}

static jc_status read_mod(const char *file, UNUSED size_t limit, jc_reply *reply, UNUSED void *user) {
    const char *text = *file == '_'   ? JSON({"name": "fix"})
                       : *file == 'm' ? JSON([{"op": "add", "path": "/l/1", "value": 2}])
                                      : JSON("=unset");
    return jc_reply_bytes(reply, text, strlen(text));
}

static void a_mod_that_the_host_reads_patches_and_removes(void) {
    jc_file files[] = {{"main.json", jc_text(JSON({"l": [1, 3]}))}, {"old.json", jc_text("{")}};
    const jc_content *const *order;
    size_t count;
    jc_handle root;
    OK(jc_mount(world, &(jc_source){.size = sizeof(jc_source), .texts = files, .text_count = 2}, NULL, NULL));
    OK(jc_mount(world, &(jc_source){.size = sizeof(jc_source), .list = list_mod, .read = read_mod}, NULL, NULL));
    OK(jc_root(world, &root));
    CHECK(json_is(root, "DOCS", "{\"main__json\":{\"l\":[1,2,3]}}"));
    OK(jc_load_order(world, &order, &count));
    CHECK(count == 2 && strcmp(order[1]->name, "fix") == 0);
}

static void a_diff_is_a_patch(void) {
    jc_file before = {"before.json", jc_text("[1, 3, /* the last */ 4,]")}, after = {"after.json", jc_text("[1, 2.0, 3, 4]")};
    jc_file patch = {"fix.patch", {0}}, nameless = {NULL, jc_text("1")};
    jc_str result;
    OK(jc_diff(world, before, after, &patch.text));
    CHECK(text_is(patch.text, "[\n  {\"op\": \"add\", \"path\": \"/1\", \"value\": 2.0}\n]"));
    OK(jc_patch(world, before, patch, &result));
    CHECK(text_is(result, "[\n  1,\n  2.0,\n  3,\n  4\n]"));

    GIVES(JC_ERROR_CONTENT, jc_patch(world, (jc_file){"empty.json", jc_text("[]")}, patch, &result));
    SAYS("fix.patch:2:3: ");
    GIVES(JC_ERROR_CONTENT, jc_diff(world, before, (jc_file){"cut.json", jc_text("[")}, &result));
    SAYS("cut.json:1:1: ");
    INVALID(jc_diff(world, nameless, after, &result));
    INVALID(jc_patch(world, before, patch, NULL));
}

void mods_tests(void) {
    RUN(mods_are_put_in_order);
    RUN(a_mod_that_the_host_reads_patches_and_removes);
    RUN(a_diff_is_a_patch);
}
