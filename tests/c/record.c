// Reruns, the sync test, recordings and replays.
#define _POSIX_C_SOURCE 200809L
#include <stddef.h>
#include <unistd.h>

#include "check.h"

static const char *const GAME = JSON({
    "sum": 0, "gauge": "=gauge 1", "add": ["=fn n", "@sum $n + !sum"], "step": ["=on CLOCK/tick", "@sum roll + !sum"]
});

typedef struct gauge {
    int32_t level;
} gauge;

static int rolls, reruns;

// Its result depends on what no snapshot has.
CALLBACK(roll) {
    bool is_rerun;
    OK(jc_is_rerun(world, &is_rerun));
    reruns += is_rerun;
    return jc_reply_value(reply, jc_int(++rolls));
}

CALLBACK(steady) { return jc_reply_value(reply, jc_int(1)); }

CALLBACK(knock) {
    bool more;
    GIVES(JC_ERROR_BUSY, jc_start_recording(world, 1));
    GIVES(JC_ERROR_BUSY, jc_stop_recording(world, NULL, NULL));
    GIVES(JC_ERROR_BUSY, jc_replay_frame(world, &more));
    GIVES(JC_ERROR_BUSY, jc_stop_replay(world));
    GIVES(JC_ERROR_BUSY, jc_sync_test(world, 1));
    return steady(given, call, reply, user);
}

static void prepare(jc_callback word) {
    static const jc_field FIELDS[] = {{"level", offsetof(gauge, level), JC_FIELD_I32}};
    jc_type type = {.size = sizeof type, .name = "gauge", .value_size = sizeof(gauge), .fields = FIELDS, .field_count = 1};
    rolls = reruns = 0;
    OK(jc_register_type(world, &type, NULL, NULL));
    OK(jc_register_word(world, "roll", 0, 1, word, NULL, NULL));
}

static bool is(jc_status (*ask)(jc_world *, bool *)) {
    bool answer;
    OK(ask(world, &answer));
    return answer;
}

static uint64_t hash(void) {
    uint64_t value;
    OK(jc_hash(world, &value));
    return value;
}

static void a_frame_after_a_restore_is_a_rerun(void) {
    jc_snapshot *snapshot;
    prepare(roll);
    start(GAME);
    OK(jc_snapshot_new(&snapshot));
    OK(jc_snapshot_take(world, snapshot));
    OK(jc_frame(world, 1));
    CHECK(!is(jc_is_rerun));
    OK(jc_snapshot_restore(world, snapshot));
    OK(jc_frame(world, 1));
    OK(jc_frame(world, 1));
    CHECK(rolls == 3 && reruns == 1);
    jc_snapshot_free(snapshot);
}

static void the_sync_test_names_the_path(void) {
    prepare(roll);
    jc_handle game = start(GAME);
    GIVES(JC_ERROR_DIVERGED, jc_sync_test(world, 1));
    SAYS("DOCS/main__json/sum");
    CHECK(int_at(game, "sum") == 1 && strcmp(jc_status_name(JC_ERROR_DIVERGED), "diverged") == 0);
    renew(NULL);
    prepare(knock);
    start(GAME);
    OK(jc_sync_test(world, 1));
    INVALID(jc_sync_test(world, -1));
}

// Records three frames, from the middle of a game. The sum ends at 1 + 2 + 3 + 4 + 300.
static void record(void) {
    jc_value hundred = jc_int(100);
    void *borrowed;
    prepare(roll);
    jc_handle game = start(GAME);
    OK(jc_frame(world, 1));
    OK(jc_start_recording(world, 1));
    for (int i = 0; i < 3; i++) {
        OK(jc_call(world, game, jc_at("add"), &hundred, 1, NULL));
        OK(jc_frame(world, 0.5));
    }
    OK(jc_borrow_mut(world, game, jc_at("gauge"), "gauge", &borrowed));
    ((gauge *)borrowed)->level = 7;
}

static jc_handle replayer(const char *json) {
    jc_handle root;
    renew(NULL);
    prepare(roll);
    OK(jc_mount_text(world, "main.json", json));
    OK(jc_root(world, &root));
    return root;
}

static void a_recording_replays_with_no_callback(void) {
    const void *data;
    size_t len;
    int frames = 0;
    INVALID(jc_recording(world, &data, &len));
    record();
    CHECK(is(jc_is_recording));
    INVALID(jc_is_recording(world, NULL));
    INVALID(jc_start_recording(world, 1));
    INVALID(jc_recording(world, NULL, &len));
    OK(jc_recording(world, &data, &len));
    size_t so_far = len;
    INVALID(jc_stop_recording(world, &data, NULL));
    OK(jc_stop_recording(world, &data, &len));
    CHECK(len == so_far);
    CHECK(!is(jc_is_recording));
    INVALID(jc_stop_recording(world, NULL, NULL));
    void *copy = memcpy(malloc(len), data, len);
    uint64_t recorded = hash();

    jc_handle root = replayer(GAME);
    INVALID(jc_start_replay(world, NULL, len));
    CHECK(jc_start_replay(world, copy, len - 1) != JC_OK && !is(jc_is_replaying));
    OK(jc_start_replay(world, copy, len));
    free(copy);
    CHECK(is(jc_is_replaying));
    INVALID(jc_is_replaying(world, NULL));
    INVALID(jc_replay_frame(world, NULL));
    INVALID(jc_set(world, root, jc_at("GAME/sum"), jc_int(0)));
    while (is(jc_replay_frame)) frames++;
    CHECK(frames == 3 && rolls == 0 && hash() == recorded && !is(jc_is_replaying));
    CHECK(int_at(root, "GAME/sum") == 310 && int_at(root, "GAME/gauge/level") == 7);
}

static void a_file_replays_and_other_content_diverges(void) {
    char file[] = "/tmp/jc-recording-XXXXXX", other[200];
    bool more;
    CHECK(close(mkstemp(file)) == 0);
    record();
    INVALID(jc_write_recording(world, NULL));
    GIVES(JC_ERROR_IO, jc_write_recording(world, "/absent/folder/run.jcr"));
    OK(jc_write_recording(world, file));

    jc_handle root = replayer(GAME);
    OK(jc_start_replay_file(world, file));
    CHECK(is(jc_replay_frame));
    OK(jc_stop_replay(world));
    OK(jc_frame(world, 1));
    CHECK(int_at(root, "GAME/sum") == 104 && rolls == 1);

    *strchr(strcpy(other, GAME), '+') = '-';
    replayer(other);
    OK(jc_start_replay_file(world, file));
    GIVES(JC_ERROR_DIVERGED, jc_replay_frame(world, &more));
    SAYS("frame 1");
    CHECK(remove(file) == 0);
    GIVES(JC_ERROR_IO, jc_start_replay_file(world, file));
}

void record_tests(void) {
    RUN(a_frame_after_a_restore_is_a_rerun);
    RUN(the_sync_test_names_the_path);
    RUN(a_recording_replays_with_no_callback);
    RUN(a_file_replays_and_other_content_diverges);
}
