// Saves, loads and reloads.
#define _POSIX_C_SOURCE 200809L
#include <unistd.h>

#include "check.h"

#define GAME_WITH(members) \
    "{" members JSON("orc": {"=": "prefab", "hp": 10}, "mobs": [], "door": {"open": false}, "gold": 0) "}"
#define DROP_LOST (&(jc_load_options){.size = sizeof(jc_load_options), .flags = JC_DROP_LOST_OBJECTS})

CALLBACK(count_event) {
    count_call(user);
    return JC_OK;
}

static jc_handle spawn_orc(jc_handle game) {
    jc_handle orc;
    OK(jc_spawn(world, handle_at(game, "orc"), handle_at(game, "mobs"), NULL, 0, &orc));
    return orc;
}

static void handles_and_connections_survive_a_load(void) {
    jc_handle game = start(GAME_WITH("")), door = handle_at(game, "door"), orc = spawn_orc(game);
    jc_report report = {NULL, 9};
    uint64_t before, after;
    int heard = 0;
    OK(jc_connect(world, orc, "roar", count_event, &heard, NULL, NULL));
    OK(jc_connect(world, door, "knock", count_event, &heard, NULL, NULL));
    OK(jc_set(world, orc, jc_at("hp"), jc_int(4)));
    OK(jc_hash(world, &before));
    Saved saved = save(NULL);

    jc_handle later = spawn_orc(game);
    OK(jc_set(world, orc, jc_at("hp"), jc_int(1)));
    OK(jc_load(world, saved.data, saved.len, NULL, &report));
    OK(jc_hash(world, &after));
    CHECK(report.count == 0 && after == before && int_at(orc, "hp") == 4 && !alive(later));
    OK(jc_call(world, orc, jc_at("roar"), NULL, 0, NULL));
    OK(jc_call(world, door, jc_at("knock"), NULL, 0, NULL));
    CHECK(heard == 2);
    OK(jc_destroy(world, orc));
    OK(jc_load(world, saved.data, saved.len, NULL, NULL));
    CHECK(int_at(orc, "hp") == 4);

    OK(jc_clear(world, 7));
    CHECK(!alive(orc));
    OK(jc_start_game(world, jc_at("main"), &game));
    CHECK(json_is(game, "mobs", "[]"));
    renew(NULL);
    free(saved.data);
}

static void a_faulty_save_changes_nothing(void) {
    jc_handle game = start(GAME_WITH(""));
    jc_report report = {NULL, 9};
    const jc_save_header *header = NULL;
    Saved saved = save(NULL);
    OK(jc_set(world, game, jc_at("gold"), jc_int(5)));
    GIVES(JC_ERROR_CONTENT, jc_load(world, saved.data, saved.len - 1, NULL, &report));
    SAYS("cannot load");
    GIVES(JC_ERROR_CONTENT, jc_check_save(world, saved.data, saved.len - 1, NULL, &report));
    OK(jc_check_save(world, saved.data, saved.len, NULL, NULL));
    GIVES(JC_ERROR_CONTENT, jc_load(world, NULL, 0, NULL, &report));
    GIVES(JC_ERROR_CONTENT, jc_read_header(world, "not a save at all, but long enough to be one", 44, &header));
    INVALID(jc_load(world, NULL, 1, NULL, &report));
    INVALID(jc_load(world, saved.data, saved.len, &(jc_load_options){.size = 0}, &report));
    INVALID(jc_load(world, saved.data, saved.len, &(jc_load_options){sizeof(jc_load_options), 2}, &report));
    INVALID(jc_save(world, NULL, NULL, &saved.len));
    INVALID(jc_save_file(world, NULL, NULL));
    INVALID(jc_save_file(world, "unwritten", &(jc_save_options){.size = sizeof(jc_save_options), .data_len = 1}));
    INVALID(jc_read_header(world, saved.data, saved.len, NULL));
    CHECK(int_at(game, "gold") == 5 && report.count == 9 && header == NULL);
    free(saved.data);
}

static void mount_version(const char *json, const char *version) {
    jc_file file = {"main.json", jc_text(json)};
    jc_source source = {.size = sizeof source, .texts = &file, .text_count = 1, .name = "base", .version = version};
    OK(jc_mount(world, &source, NULL, NULL));
}

static void a_file_has_a_header_and_a_load_a_report(void) {
    char folder[] = "/tmp/jc-XXXXXX", path[64];
    jc_save_options options = {.size = sizeof options, .title = "The cave", .data = "\0png", .data_len = 4};
    const jc_save_header *header;
    jc_report report;
    jc_handle game;
    CHECK(mkdtemp(folder) != NULL);
    snprintf(path, sizeof path, "%s/slot1", folder);
    mount_version(GAME_WITH(""), "1.0");
    OK(jc_start_game(world, jc_at("main"), &game));
    spawn_orc(game);
    OK(jc_set(world, game, jc_at("gold"), jc_int(5)));
    OK(jc_frame(world, 0.25));
    OK(jc_save_file(world, path, &options));
    Saved saved = save(&options);

    renew(NULL);
    OK(jc_read_header(world, saved.data, saved.len, &header));
    CHECK(strcmp(header->title, "The cave") == 0);
    OK(jc_read_header_file(world, path, &header));
    CHECK(strcmp(header->title, "The cave") == 0 && header->time == 0.25);
    CHECK(header->data_len == 4 && memcmp(header->data, "\0png", 4) == 0 && header->content_count == 1);
    CHECK(strcmp(header->content[0]->name, "base") == 0 && strcmp(header->content[0]->version, "1.0") == 0);

    mount_version(JSON({"mobs": [], "coins": 0, "_WAS": {"coins": "gold"}}), "2.0");
    GIVES(JC_ERROR_NOT_FOUND, jc_load_file(world, path, NULL, NULL));
    SAYS("orc");
    OK(jc_load_file(world, path, DROP_LOST, &report));
    unsigned kinds = 0;
    for (size_t i = 0; i < report.count; i++) kinds |= 1u << report.changes[i].kind;
    CHECK(kinds == (1u << JC_CHANGE_CONTENT | 1u << JC_CHANGE_RENAMED | 1u << JC_CHANGE_DROPPED));
    CHECK(strcmp(report.changes->path, "DOCS") == 0 && strstr(report.changes->message, "2.0") != NULL);
    OK(jc_root(world, &game));
    CHECK(int_at(game, "GAME/coins") == 5);

    CHECK(remove(path) == 0 && rmdir(folder) == 0);
    GIVES(JC_ERROR_IO, jc_load_file(world, path, NULL, NULL));
    GIVES(JC_ERROR_IO, jc_read_header_file(world, path, &header));
    GIVES(JC_ERROR_IO, jc_save_file(world, path, NULL));
    free(saved.data);
}

static void open_tickets_say_what_to_ask_again(void) {
    const jc_open_ticket *const *open;
    size_t count;
    int asked = 0;
    OK(jc_register_waiting_word(world, "ask", 1, 1, count_event, &asked, NULL));
    jc_handle game = start(JSON({"name": "", "init": ["=fn", "'Who?' ask !name"]}));
    Saved saved = save(NULL);
    OK(jc_load(world, saved.data, saved.len, NULL, NULL));
    OK(jc_open_tickets(world, &open, &count));
    CHECK(asked == 1 && count == 1 && strcmp(open[0]->word, "ask") == 0 && open[0]->object.bits == game.bits);
    CHECK(open[0]->input_count == 1 && text_is(open[0]->inputs->as.string, "Who?"));
    OK(jc_finish_ticket(world, open[0]->ticket, jc_string("Ann")));
    OK(jc_open_tickets(world, &open, &count));
    CHECK(count == 0 && json_is(game, "name", "\"Ann\""));
    INVALID(jc_open_tickets(world, NULL, &count));
    free(saved.data);
}

static const char *main_text;

static jc_status list_main(UNUSED const char *folder, jc_reply *reply, UNUSED void *user) {
    return jc_reply_value(reply, jc_string("main.json"));
}

static jc_status read_main(UNUSED const char *file, UNUSED size_t limit, jc_reply *reply, UNUSED void *user) {
    return jc_reply_bytes(reply, main_text, strlen(main_text));
}

static const jc_source MAIN = {.size = sizeof(jc_source), .list = list_main, .read = read_main};

static void handles_and_connections_survive_a_reload(void) {
    const char *path = "main.json", *absent = "absent.json", *none = NULL;
    jc_handle game, root;
    jc_report report;
    int heard = 0, reloads = 0;
    main_text = GAME_WITH("\"speed\": 1, \"old\": 0,");
    OK(jc_mount(world, &MAIN, NULL, NULL));
    OK(jc_start_game(world, jc_at("main"), &game));
    OK(jc_root(world, &root));
    jc_handle door = handle_at(game, "door"), orc = spawn_orc(game);
    OK(jc_connect(world, orc, "roar", count_event, &heard, NULL, NULL));
    OK(jc_connect(world, door, "knock", count_event, &heard, NULL, NULL));
    OK(jc_connect(world, root, "reloaded", count_event, &reloads, NULL, NULL));
    OK(jc_set(world, orc, jc_at("hp"), jc_int(4)));
    OK(jc_set(world, game, jc_at("old"), jc_int(1)));

    main_text = "{ oops";
    GIVES(JC_ERROR_CONTENT, jc_reload(world, &path, 1, NULL, NULL));
    CHECK(strstr(logged()->text, "main.json:1:") != NULL && int_at(game, "speed") == 1);
    main_text = GAME_WITH("\"speed\": 2,");
    GIVES(JC_ERROR_NOT_FOUND, jc_reload(world, &absent, 1, NULL, NULL));
    INVALID(jc_reload(world, &none, 1, NULL, NULL));
    INVALID(jc_reload(world, NULL, 1, NULL, NULL));
    OK(jc_reload(world, &path, 1, NULL, &report));
    CHECK(report.count == 1 && report.changes->kind == JC_CHANGE_DROPPED && strstr(report.changes->path, "/old"));
    CHECK(int_at(game, "speed") == 2 && int_at(orc, "hp") == 4 && reloads == 1);
    OK(jc_call(world, orc, jc_at("roar"), NULL, 0, NULL));
    OK(jc_call(world, door, jc_at("knock"), NULL, 0, NULL));
    CHECK(heard == 2);
    renew(NULL);
}

static void a_remount_ends_each_source_once(void) {
    jc_file file = {"main.json", jc_text(JSON({"gold": "=add 3"}))};
    jc_source mod = {.size = sizeof mod, .texts = &file, .text_count = 1};
    int first = 0, refused = 0, second = 0;
    jc_handle game;
    main_text = GAME_WITH("");
    OK(jc_mount(world, &MAIN, &first, count_and_knock));
    OK(jc_start_game(world, jc_at("main"), &game));
    jc_mounting faulty[] = {{NULL, &refused, count_and_knock}, {&MAIN, &refused, count_and_knock}};
    INVALID(jc_remount(world, faulty, 2, NULL, NULL));
    INVALID(jc_remount(world, NULL, 2, NULL, NULL));
    INVALID(jc_remount(NULL, &(jc_mounting){&MAIN, &refused, count_call}, 1, NULL, NULL));
    CHECK(refused == 3 && first == 0);

    jc_mounting mounts[] = {{&MAIN, &second, count_and_knock}, {&mod, NULL, NULL}};
    OK(jc_remount(world, mounts, 2, NULL, NULL));
    CHECK(int_at(game, "gold") == 3 && first == 1 && second == 0);
    renew(NULL);
    CHECK(first == 1 && second == 1);
}

CALLBACK(try_everything) {
    const Saved *saved = user;
    const char *path = "main.json";
    const jc_save_header *header;
    const void *data;
    size_t len;
    GIVES(JC_ERROR_BUSY, jc_save(world, NULL, &data, &len));
    GIVES(JC_ERROR_BUSY, jc_save_file(world, "no such folder/slot", NULL));
    GIVES(JC_ERROR_BUSY, jc_load(world, saved->data, saved->len, NULL, NULL));
    GIVES(JC_ERROR_BUSY, jc_load_file(world, "no such folder/slot", NULL, NULL));
    GIVES(JC_ERROR_BUSY, jc_clear(world, 0));
    GIVES(JC_ERROR_BUSY, jc_reload(world, &path, 1, NULL, NULL));
    GIVES(JC_ERROR_BUSY, jc_remount(world, &(jc_mounting){&MAIN, NULL, NULL}, 1, NULL, NULL));
    OK(jc_read_header(world, saved->data, saved->len, &header));
    return jc_set(world, call->object, jc_at("gold"), jc_int(9));
}

static void a_callback_finds_the_world_busy(void) {
    jc_handle game = start(GAME_WITH(""));
    Saved saved = save(NULL);
    OK(jc_connect(world, game, "try", try_everything, &saved, NULL, NULL));
    OK(jc_call(world, game, jc_at("try"), NULL, 0, NULL));
    CHECK(int_at(game, "gold") == 9);
    free(saved.data);
}

void saves_tests(void) {
    RUN(handles_and_connections_survive_a_load);
    RUN(a_faulty_save_changes_nothing);
    RUN(a_file_has_a_header_and_a_load_a_report);
    RUN(open_tickets_say_what_to_ask_again);
    RUN(handles_and_connections_survive_a_reload);
    RUN(a_remount_ends_each_source_once);
    RUN(a_callback_finds_the_world_busy);
}
