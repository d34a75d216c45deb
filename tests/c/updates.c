// Stores and updates, from the site in tests/fixtures.
#define _XOPEN_SOURCE 700
#include <ftw.h>
#include <pthread.h>

#include "check.h"

#define FIXTURE "tests/fixtures/updates/1/"

static size_t read_file(const char *folder, const char *path, char *buffer, size_t room) {
    char whole[256];
    snprintf(whole, sizeof whole, FIXTURE "%s%s", folder, path);
    FILE *file = fopen(whole, "rb");
    CHECK(file != NULL);
    size_t len = fread(buffer, 1, room - 1, file);
    buffer[len] = 0;
    fclose(file);
    return len;
}

static jc_status list_shipped(const char *folder, jc_reply *reply, UNUSED void *user) {
    if (*folder) return jc_reply_value(reply, jc_string("bell.bin"));
    OK(jc_reply_value(reply, jc_string("main.json")));
    OK(jc_reply_value(reply, jc_string("old.json")));
    return jc_reply_value(reply, jc_string("sounds/"));
}

static jc_status read_shipped(const char *file, UNUSED size_t limit, jc_reply *reply, UNUSED void *user) {
    char buffer[4096];
    return jc_reply_bytes(reply, buffer, read_file("shipped/", file, buffer, sizeof buffer));
}

static int remove_one(const char *path, UNUSED const struct stat *about, UNUSED int kind, UNUSED struct FTW *walk) {
    return remove(path);
}

static jc_status begin(const jc_store *store, size_t file_bytes, jc_update **out) {
    char key[256];
    const char *keys[] = {key};
    read_file("", "studio.pub", key, sizeof key);
    return jc_update_begin(world, store, &(jc_update_options){sizeof(jc_update_options), keys, 1, file_bytes, 0}, out);
}

static jc_status fetch_all(jc_update *update) {
    const jc_update_request *request;
    jc_status status;
    while ((status = jc_update_next_request(update, &request)) == JC_OK && request) {
        char buffer[4096];
        size_t len = read_file("site/", request->path, buffer, sizeof buffer), offset = (size_t)request->offset;
        CHECK(request->size == 0 || request->size == len);
        OK(jc_update_receive(update, buffer + offset, len - offset));
        if ((status = jc_update_end_request(update)) != JC_OK) break;
    }
    return status;
}

static void *update_on_a_thread(void *update) {
    jc_progress progress = {.size = sizeof progress};
    bool changed = false;
    OK(fetch_all(update));
    OK(jc_update_progress(update, &progress));
    OK(jc_update_commit(update, &changed));
    CHECK(changed && progress.version == 3 && progress.total > 0 && progress.received == progress.total);
    return NULL;
}

static void a_running_game_is_updated_and_goes_back(void) {
    char folder[] = "/tmp/jc-store-XXXXXX";
    jc_source shipped = {.size = sizeof shipped, .list = list_shipped, .read = read_shipped};
    jc_store *store;
    jc_update *update;
    jc_handle game;
    pthread_t thread;
    uint64_t version;
    const void *data;
    size_t len;
    jc_str path;
    int freed = 0;
    CHECK(mkdtemp(folder) != NULL);
    OK(jc_store_open(world, &shipped, &freed, count_call, folder, &store));
    // A store outlasts the world that it was opened through.
    renew(NULL);
    jc_source source = {.size = sizeof source, .store = store};
    OK(jc_mount(world, &source, NULL, NULL));
    OK(jc_start_game(world, jc_at("main"), &game));

    OK(begin(store, 0, &update));
    CHECK(pthread_create(&thread, NULL, update_on_a_thread, update) == 0);
    CHECK(int_at(game, "DOCS/old/n") == 1 && int_at(game, "speed") == 1);
    CHECK(pthread_join(thread, NULL) == 0);
    GIVES(JC_ERROR_STALE, jc_update_commit(update, NULL));
    jc_update_free(update);

    OK(jc_remount(world, &(jc_mounting){.source = &source}, 1, NULL, NULL));
    OK(jc_store_version(world, store, &version));
    OK(jc_store_read(world, store, "notes.txt", &data, &len));
    CHECK(version == 3 && int_at(game, "speed") == 3 && len == 6 && memcmp(data, "hello\n", len) == 0);
    OK(jc_store_locate(world, store, "notes.txt", &path));
    CHECK(strncmp(path.data, folder, strlen(folder)) == 0);
    GIVES(JC_ERROR_NOT_FOUND, jc_store_locate(world, store, "sounds/chime.bin", &path));
    GIVES(JC_ERROR_NOT_FOUND, jc_store_read(world, store, "old.json", &data, &len));

    OK(jc_store_restore_previous(world, store, NULL));
    OK(jc_remount(world, &(jc_mounting){.source = &source}, 1, NULL, NULL));
    jc_store_free(store);
    CHECK(int_at(game, "speed") == 1 && freed == 0);
    renew(NULL);
    CHECK(freed == 1 && nftw(folder, remove_one, 8, FTW_DEPTH) == 0);
}

static void a_faulty_update_says_why(void) {
    char folder[] = "/tmp/jc-store-XXXXXX";
    jc_source shipped = {.size = sizeof shipped, .folder = FIXTURE "shipped"};
    const char *keys[] = {"no key"};
    const jc_update_request *request;
    jc_store *store;
    jc_update *update, *second;
    CHECK(mkdtemp(folder) != NULL);
    INVALID(jc_store_open(world, &shipped, NULL, NULL, NULL, &store));
    OK(jc_store_open(world, &shipped, NULL, NULL, folder, &store));
    shipped.store = store;
    INVALID(jc_mount(world, &shipped, NULL, NULL));
    INVALID(jc_update_begin(world, store, &(jc_update_options){sizeof(jc_update_options), keys, 1, 0, 0}, &update));
    INVALID(begin(NULL, 0, &update));

    OK(begin(store, 5, &update));
    GIVES(JC_ERROR_BUSY, begin(store, 0, &second));
    jc_store_free(store);
    CHECK(jc_update_last_error(update) == NULL && jc_update_last_error(NULL) == NULL);
    INVALID(jc_update_receive(update, "x", 1));
    INVALID(jc_update_next_request(NULL, &request));
    OK(jc_update_next_request(update, &request));
    OK(jc_update_receive(update, "<html>", 6));
    GIVES(JC_ERROR_CONTENT, jc_update_end_request(update));
    CHECK(strstr(jc_update_last_error(update)->text, "is not from a site") != NULL);
    GIVES(JC_ERROR_LIMIT, fetch_all(update));
    INVALID(jc_update_commit(update, NULL));
    jc_update_free(update);
    CHECK(nftw(folder, remove_one, 8, FTW_DEPTH) == 0);
}

void updates_tests(void) {
    RUN(a_running_game_is_updated_and_goes_back);
    RUN(a_faulty_update_says_why);
}
