// Mounts, checks, messages and sinks.
#include "check.h"

static void mounts_are_layers(void) {
    jc_file files[] = {{"main.json", jc_text(JSON({"hp": "=add 1"}))}, {"mobs/orc.json", jc_text(JSON({"hp": 5}))}};
    jc_source source = {.size = sizeof source, .texts = files, .text_count = COUNT(files)};
    jc_handle game;
    OK(jc_mount_text(world, "main.json", JSON({"hp": 1})));
    OK(jc_mount(world, &source, NULL, NULL));
    GIVES(JC_ERROR_IO, jc_mount_folder(world, "no such folder"));
    OK(jc_start_game(world, jc_at("main"), &game));
    CHECK(int_at(game, "hp") == 2 && int_at(game, "DOCS/mobs/orc/hp") == 5);
    GIVES(JC_ERROR_INVALID, jc_mount(world, &source, NULL, NULL));
}

static int reads;

static jc_status list_folder(const char *folder, jc_reply *reply, UNUSED void *user) {
    const char *top[] = {"maps/", "locked.json", "notes.txt", "VERSION"};
    GIVES(JC_ERROR_BUSY, jc_frame(world, 0));
    if (strcmp(folder, "maps") == 0) return jc_reply_value(reply, jc_string("cave.ldtk"));
    for (size_t i = 0; i < COUNT(top); i++) OK(jc_reply_value(reply, jc_string(top[i])));
    return JC_OK;
}

static jc_status read_file(const char *file, size_t limit, jc_reply *reply, UNUSED void *user) {
    jc_handle root;
    reads++;
    CHECK(limit == 1000);
    GIVES(JC_ERROR_BUSY, jc_root(world, &root));
    if (strcmp(file, "locked.json") == 0) return jc_reply_error(reply, "it is locked");
    if (strcmp(file, "VERSION") == 0) return jc_reply_bytes(reply, "3", 1);
    OK(jc_reply_bytes(reply, "{\"width\":", 9));
    return jc_reply_bytes(reply, "64}", 3);
}

static void the_host_reads_the_files(void) {
    const char *ending = "ldtk", *extra = "VERSION";
    jc_source source = {.size = sizeof source, .list = list_folder, .read = read_file, .label = "base.pak/",
                        .endings = &ending, .ending_count = 1, .extra_files = &extra, .extra_file_count = 1};
    jc_handle root;
    jc_value value;
    int ended = 0;
    renew(&(jc_options){.size = sizeof(jc_options), .file_bytes = 1000});
    OK(jc_mount(world, &source, &ended, count_call));
    OK(jc_root(world, &root));
    CHECK(reads == 0);
    CHECK(int_at(root, "DOCS/maps/cave/width") == 64 && reads == 1);
    CHECK(int_at(root, "DOCS/VERSION") == 3);
    GIVES(JC_ERROR_NOT_FOUND, jc_get(world, root, jc_at("DOCS/notes.txt"), &value));
    GIVES(JC_ERROR_IO, jc_get(world, root, jc_at("DOCS/locked"), &value));
    SAYS("base.pak/locked.json: it is locked");
    CHECK(ended == 0);
    renew(NULL);
    CHECK(ended == 1);
}

static void a_message_has_its_place(void) {
    size_t errors;
    uint64_t total;
    CHECK(jc_last_error(world) == NULL && *jc_error_text(world) == '\0');
    OK(jc_mount_text(world, "good.json", "{}"));
    OK(jc_mount_text(world, "main.json", "{ \"goblin\": 1,\n  \"a\": \"=p -c gobiln\" }"));
    OK(jc_check(world, jc_at("good"), &errors));
    CHECK(errors == 0);
    GIVES(JC_ERROR_NOT_FOUND, jc_check(world, jc_at("absent"), &errors));
    OK(jc_check(world, jc_here(), &errors));
    OK(jc_error_count(world, &total));
    CHECK(errors == 1 && total == 1);

    const jc_message *message = logged();
    jc_location at = message->location;
    CHECK(strcmp(at.file, "main.json") == 0 && at.line == 2 && at.column == at.span_start + 1);
    CHECK(at.span_start < at.span_end && at.span_end <= strlen(at.excerpt) && strstr(at.excerpt, "gobiln"));
    CHECK(strstr(message->summary, "`gobiln`") && strstr(message->help, "`goblin`"));
    CHECK(strstr(message->text, "main.json:2:") == message->text);
}

static void a_failed_call_has_its_callers(void) {
    jc_handle game = start(JSON({"outer": ["=fn", "?inner"], "inner": ["=fn", "1 0 //"]}));
    GIVES(JC_ERROR_SCRIPT, jc_call(world, game, jc_at("outer"), NULL, 0, NULL));
    const jc_message *error = jc_last_error(world);
    CHECK(error->status == JC_ERROR_SCRIPT && error->location.line == 1 && error->caller_count > 0);
    jc_caller outermost = error->callers[error->caller_count - 1];
    CHECK(strstr(outermost.method, "outer") && strcmp(outermost.location.file, "main.json") == 0);
    CHECK(strcmp(logged()->text, error->text) == 0);
}

static int lines, warnings;

static void on_line(jc_str line, UNUSED void *user) {
    lines += text_is(line, "hello");
    GIVES(JC_ERROR_BUSY, jc_on_print(world, on_line, NULL, NULL));
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
}

static void on_message(const jc_message *message, UNUSED void *user) {
    uint64_t errors;
    GIVES(JC_ERROR_BUSY, jc_error_count(world, &errors));
    warnings += message->severity == JC_SEVERITY_WARNING && strstr(message->text, "main.json:1:");
}

static void sinks(void) {
    int replaced = 0, ended = 0;
    OK(jc_on_print(world, on_line, &replaced, count_call));
    OK(jc_on_print(world, on_line, &ended, count_call));
    OK(jc_on_log(world, on_message, &ended, count_call));
    CHECK(replaced == 1 && ended == 0);
    start(JSON({"twice": 1, "twice": 2, "init": ["=fn", "'hello' print"]}));
    CHECK(lines == 1 && warnings == 1);
    renew(NULL);
    CHECK(replaced == 1 && ended == 2);
}

void files_tests(void) {
    RUN(mounts_are_layers);
    RUN(the_host_reads_the_files);
    RUN(a_message_has_its_place);
    RUN(a_failed_call_has_its_callers);
    RUN(sinks);
}
