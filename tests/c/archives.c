// Native types that save themselves.
#include "check.h"

typedef struct { jc_handle target; char note[8]; unsigned char seen[3]; int64_t range; } Aim;

// How the hooks behave.
static enum { FIRST_VERSION, SECOND_VERSION, WRONG_KIND, TOO_MANY, REFUSES, WRONG_SIDE, WRITES_A_LIST } mode;
static int living;

static void aim_init(void *value, UNUSED void *user) {
    ((Aim *)value)->range = 5;
    living++;
}

static void aim_copy(UNUSED void *to, UNUSED const void *from, UNUSED void *user) { living++; }
static void aim_drop(UNUSED void *value, UNUSED void *user) { living--; }

static jc_status aim_save(const void *value, jc_archive *archive, UNUSED jc_reply *reply, UNUSED void *user) {
    const Aim *aim = value;
    jc_handle root;
    jc_value item;
    GIVES(JC_ERROR_BUSY, jc_root(world, &root));
    jc_archive_write(archive, (jc_value){JC_HANDLE, {.handle = aim->target}});
    jc_archive_write(archive, jc_string(aim->note));
    jc_archive_write_bytes(archive, aim->seen, sizeof aim->seen);
    if (mode == SECOND_VERSION) jc_archive_write(archive, jc_int(aim->range));
    if (mode == WRONG_SIDE) INVALID(jc_archive_read(archive, JC_NULL, &item));
    if (mode == WRITES_A_LIST) GIVES(JC_ERROR_WRONG_KIND, jc_archive_write(archive, (jc_value){.kind = JC_LIST}));
    return JC_OK;
}

static jc_status aim_load(void *value, jc_archive *archive, jc_reply *reply, UNUSED void *user) {
    Aim *aim = value;
    jc_value item;
    const void *seen;
    size_t len;
    if (mode == REFUSES) return jc_reply_error(reply, "it is cursed");
    if (mode == WRONG_SIDE) INVALID(jc_archive_write(archive, jc_int(1)));
    if (mode == WRONG_KIND) GIVES(JC_ERROR_WRONG_KIND, jc_archive_read(archive, JC_INT, &item));
    OK(jc_archive_read(archive, JC_HANDLE, &item));
    aim->target = item.as.handle;
    OK(jc_archive_read(archive, JC_NULL, &item));
    snprintf(aim->note, sizeof aim->note, "%s", item.as.string.data);
    OK(jc_archive_read_bytes(archive, &seen, &len));
    CHECK(len == sizeof aim->seen);
    memcpy(aim->seen, seen, len);
    if (mode == TOO_MANY) GIVES(JC_ERROR_NOT_FOUND, jc_archive_read(archive, JC_INT, &item));
    if (mode == SECOND_VERSION && !jc_archive_is_at_end(archive)) {
        OK(jc_archive_read(archive, JC_INT, &item));
        aim->range = item.as.integer;
    }
    return JC_OK;
}

static const jc_type AIM = {.size = sizeof(jc_type), .name = "aim", .value_size = sizeof(Aim), .init = aim_init,
                            .copy = aim_copy, .drop = aim_drop, .save = aim_save, .load = aim_load};

static jc_handle begin(void) {
    renew(NULL);
    CHECK(living == 0);
    OK(jc_register_type(world, &AIM, NULL, NULL));
    return start(JSON({"aim": "=aim", "door": {}}));
}

static const Aim *aim_of(jc_handle game) {
    const void *aim;
    OK(jc_borrow(world, game, jc_at("aim"), "aim", &aim));
    return aim;
}

static Saved save_an_aim(int version, uint64_t *hash) {
    jc_handle game = begin();
    Aim aim = {handle_at(game, "door"), "knock", {1, 0, 255}, 9};
    mode = version;
    OK(jc_set(world, game, jc_at("aim"), jc_native("aim", &aim)));
    OK(jc_hash(world, hash));
    return save(NULL);
}

static void a_value_comes_back_in_another_world(void) {
    uint64_t before, after;
    Saved saved = save_an_aim(SECOND_VERSION, &before);
    jc_handle game = begin();
    OK(jc_load(world, saved.data, saved.len, NULL, NULL));
    OK(jc_hash(world, &after));
    Aim aim = *aim_of(game);
    CHECK(after == before && aim.target.bits == handle_at(game, "door").bits);
    CHECK(strcmp(aim.note, "knock") == 0 && aim.seen[2] == 255 && aim.range == 9);

    OK(jc_destroy(world, aim.target));
    Saved later = save(NULL);
    OK(jc_load(world, later.data, later.len, NULL, NULL));
    CHECK(aim_of(game)->target.bits == 0);
    mode = FIRST_VERSION;
    INVALID(jc_load(world, saved.data, saved.len, NULL, NULL));
    SAYS("has 4 items, and the type reads only 3");
    free(saved.data);
    free(later.data);
}

static void a_later_version_reads_an_older_archive(void) {
    uint64_t hash;
    Saved saved = save_an_aim(FIRST_VERSION, &hash);
    jc_handle game = begin();
    mode = SECOND_VERSION;
    OK(jc_load(world, saved.data, saved.len, NULL, NULL));
    CHECK(aim_of(game)->range == 5 && aim_of(game)->seen[0] == 1);
    free(saved.data);
}

static void a_failed_call_fails_its_hook(void) {
    const struct { int mode; const char *says; } loads[] = {
        {WRONG_KIND, "item 1 of its archive: expected a whole number"}, {TOO_MANY, "ends before item 4"},
        {REFUSES, "it is cursed"}, {WRONG_SIDE, "cannot write"}};
    const void *data;
    uint64_t hash;
    size_t len;
    Saved saved = save_an_aim(FIRST_VERSION, &hash);
    for (size_t i = 0; i < COUNT(loads); i++) {
        mode = loads[i].mode;
        INVALID(jc_load(world, saved.data, saved.len, NULL, NULL));
        SAYS(loads[i].says);
    }
    INVALID(jc_save(world, NULL, &data, &len));
    SAYS("cannot read");
    mode = WRITES_A_LIST;
    INVALID(jc_save(world, NULL, &data, &len));
    SAYS("`aim` cannot be saved");
    INVALID(jc_archive_write(NULL, jc_int(1)));
    CHECK(jc_archive_is_at_end(NULL));

    jc_type half = {.size = sizeof half, .name = "half", .value_size = 1, .save = aim_save};
    INVALID(jc_register_type(world, &half, NULL, NULL));
    renew(NULL);
    CHECK(living == 0);
    free(saved.data);
}

void archives_tests(void) {
    RUN(a_value_comes_back_in_another_world);
    RUN(a_later_version_reads_an_older_archive);
    RUN(a_failed_call_fails_its_hook);
}
