// Native types.
#include "check.h"

typedef struct {
    bool b; int8_t i8; int16_t i16; int32_t i32; int64_t i64; uint8_t u8; uint16_t u16; uint32_t u32;
    float f32; double f64; jc_vec2 v2; jc_vec3 v3;
} Plain;

#define FIELD(name, storage) {#name, offsetof(Plain, name), JC_FIELD_##storage}

static const jc_field PLAIN_FIELDS[] = {
    FIELD(b, BOOL),  FIELD(i8, I8),   FIELD(i16, I16), FIELD(i32, I32), FIELD(i64, I64), FIELD(u8, U8),
    FIELD(u16, U16), FIELD(u32, U32), FIELD(f32, F32), FIELD(f64, F64), FIELD(v2, V2),   FIELD(v3, V3)};

static const jc_type PLAIN = {.size = sizeof(jc_type), .name = "plain", .value_size = sizeof(Plain), .alignment = 64,
                              .fields = PLAIN_FIELDS, .field_count = COUNT(PLAIN_FIELDS)};

static void plain_data(void) {
    Plain mine = {true, -8, -16, -32, -64, 200, 60000, 4000000000u, 0.5f, 0.25, {1, 2}, {3, 4, 5}};
    const jc_field_info *fields;
    const void *seen;
    void *changed;
    jc_value value;
    jc_str name;
    size_t count;
    double number;
    OK(jc_register_type(world, &PLAIN, NULL, NULL));
    jc_handle game = start(JSON({"a": {"=": "plain", "i32": 7}, "b": "=p -c a", "n": 0}));
    OK(jc_type_name(world, game, jc_at("a"), &name));
    OK(jc_fields(world, game, jc_at("a"), &fields, &count));
    CHECK(text_is(name, "plain") && count == COUNT(PLAIN_FIELDS) && fields[0].kind == JC_BOOL);

    OK(jc_borrow(world, game, jc_at("a"), "plain", &seen));
    CHECK(((const Plain *)seen)->i32 == 7 && (uintptr_t)seen % 64 == 0);
    OK(jc_borrow_mut(world, game, jc_at("a"), "plain", &changed));
    ((Plain *)changed)->i32 = 8;
    CHECK(int_at(game, "a/i32") == 8 && int_at(game, "b/i32") == 7);
    GIVES(JC_ERROR_WRONG_KIND, jc_borrow(world, game, jc_at("n"), "plain", &seen));
    GIVES(JC_ERROR_NOT_FOUND, jc_borrow_mut(world, game, jc_at("a"), "other", &changed));

    OK(jc_set(world, game, jc_at("a"), jc_native("plain", &mine)));
    CHECK(json_is(game, "a/b", "true") && int_at(game, "a/i8") == -8 && int_at(game, "a/i16") == -16);
    CHECK(int_at(game, "a/i32") == -32 && int_at(game, "a/i64") == -64 && int_at(game, "a/u8") == 200);
    CHECK(int_at(game, "a/u16") == 60000 && int_at(game, "a/u32") == 4000000000);
    CHECK(int_at(game, "a/v2/y") == 2 && int_at(game, "a/v3/z") == 5 && json_is(game, "a/f64", "0.25"));
    OK(jc_get_float(world, game, jc_at("a/f32"), &number));
    CHECK(number == 0.5);

    GIVES(JC_ERROR_WRONG_KIND, jc_set(world, game, jc_at("a/u8"), jc_int(256)));
    OK(jc_set(world, game, jc_at("a/u8"), jc_int(255)));
    OK(jc_get(world, game, jc_at("a"), &value));
    CHECK(value.kind == JC_NATIVE && strcmp(value.as.native.type_name, "plain") == 0);
    CHECK(((const Plain *)value.as.native.data)->u8 == 255);
    GIVES(JC_ERROR_INVALID, jc_set(world, game, jc_at("a"), jc_native("plain", NULL)));
    GIVES(JC_ERROR_NOT_FOUND, jc_set(world, game, jc_at("a"), jc_native("other", &mine)));
}

// A value that owns memory, so that a missing or repeated hook shows.
typedef struct { char *text; } Label;

enum { LABEL_BYTES = 16 };
static int living;
static bool expect_busy;

static void label_init(void *value, UNUSED void *user) {
    if (expect_busy) GIVES(JC_ERROR_BUSY, jc_cancel(world, (jc_job){0}, NULL));
    ((Label *)value)->text = calloc(LABEL_BYTES, 1);
    living++;
}

static void label_copy(void *to, const void *from, void *user) {
    label_init(to, user);
    strcpy(((Label *)to)->text, ((const Label *)from)->text);
}

static void label_drop(void *value, void *ended) {
    if (expect_busy) GIVES(JC_ERROR_BUSY, jc_cancel(world, (jc_job){0}, NULL));
    CHECK(*(int *)ended == 0);
    free(((Label *)value)->text);
    living--;
}

static uint64_t label_hash(const void *value, UNUSED void *user) {
    return jc_key(jc_text(((const Label *)value)->text));
}

static jc_status label_read(void *value, const jc_form *form, jc_reply *reply, UNUSED void *user) {
    if (form->words.len >= LABEL_BYTES) return jc_reply_error(reply, "the label is too long");
    strcpy(((Label *)value)->text, form->words.data);
    return JC_OK;
}

static jc_status label_write(const void *value, jc_reply *reply, UNUSED void *user) {
    const char *text = ((const Label *)value)->text;
    return jc_reply_bytes(reply, text, strlen(text));
}

CALLBACK(same) { return jc_reply_value(reply, call->args[0]); }

static void hooks(void) {
    jc_type type = {.size = sizeof type, .name = "label", .value_size = sizeof(Label), .init = label_init,
                    .copy = label_copy, .drop = label_drop, .hash = label_hash, .read_form = label_read,
                    .write_form = label_write};
    jc_snapshot *snapshot;
    jc_value value;
    uint64_t before, after;
    void *label;
    int ended = 0;
    expect_busy = true;
    OK(jc_register_type(world, &type, &ended, count_call));
    OK(jc_register_word(world, "same", 1, 1, same, NULL, NULL));
    OK(jc_mount_text(world, "bad.json", JSON({"a": "=label far too long for a label"})));
    jc_handle game = start(JSON({"a": "=label old door", "b": null, "f": ["=fn", "@a same !b"]}));
    CHECK(jc_get(world, game, jc_at("DOCS/bad/a"), &value) != JC_OK);
    SAYS("the label is too long");
    OK(jc_call(world, game, jc_at("f"), NULL, 0, NULL));
    CHECK(json_is(game, "b", "\"=label old door\""));

    OK(jc_hash(world, &before));
    OK(jc_borrow_mut(world, game, jc_at("b"), "label", &label));
    ((Label *)label)->text[0] = 'O';
    OK(jc_hash(world, &after));
    CHECK(before != after);
    OK(jc_get(world, game, jc_at("a"), &value));
    CHECK(strcmp(((const Label *)value.as.native.data)->text, "old door") == 0);

    OK(jc_snapshot_new(&snapshot));
    OK(jc_snapshot_take(world, snapshot));
    renew(NULL);
    expect_busy = false;
    CHECK(living > 0 && ended == 0);
    jc_snapshot_free(snapshot);
    CHECK(living == 0 && ended == 1);
}

static void faulty_descriptions(void) {
    jc_field unknown = {"x", 0, 0};
    jc_type types[] = {PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN};
    int ended = 0;
    types[0].size = 0;
    types[1].name = NULL;
    types[2].value_size = 8;
    types[3].value_size = SIZE_MAX;
    types[4].alignment = 3;
    types[5].fields = NULL;
    types[6].fields = &unknown;
    types[6].field_count = 1;
    for (size_t i = 0; i < COUNT(types); i++) {
        GIVES(JC_ERROR_INVALID, jc_register_type(world, &types[i], &ended, count_call));
    }
    OK(jc_register_type(world, &PLAIN, NULL, NULL));
    GIVES(JC_ERROR_INVALID, jc_register_type(world, &PLAIN, &ended, count_call));
    CHECK(ended == COUNT(types) + 1);
}

void native_tests(void) {
    RUN(plain_data);
    RUN(hooks);
    RUN(faulty_descriptions);
}
