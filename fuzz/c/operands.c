// Turning the input into arguments, and reading what comes back.
#include <math.h>

#include "fuzz.h"

static struct { const uint8_t *at; size_t left; } input;
static struct { jc_handle handles[16]; size_t count; } kept;

static const char *const PATHS[] = {
    "", "hp", "name", "any", "box", "box/n", "box/at/x", "mobs", "mobs/0", "mobs/1", "mobs/0/hp", "mobs/0/body", "orc",
    "orc/body", "body", "body/position", "index", "index/a", "long", "long/66", "weak", "strong", "slow", "slow/scale",
    "slow/parent", "mood", "work", "scene", "ping", "hit", "talk", "breed", "cull", "native", "made", "_CLOCK", "&/&",
    "GAME", "GAME/mobs", "GAME/mobs/0", "GAME/orc", "GAME/ping", "GAME/hit", "GAME/talk", "GAME/box", "ROOT/TIME",
    "DOCS/late", "DOCS/late/heir", "DOCS/late/faulty", "DOCS", "0", "no/such", "~", "\xff"};
static const char *const NAMES[] = {"ping", "hit", "talk", "tick", "body", "mood", "mood/calm", "mood/mad", "rage/hot",
                                    "hp", "jump", "walker", "cull", "", "\xff", NULL};
static const double NUMBERS[] = {0.02, 0.02, 0.25, 0, 1, 0.001, -1, NAN, INFINITY, 1e300};

void begin_input(const uint8_t *data, size_t len) {
    input.at = data;
    input.left = len;
    memset(&kept, 0, sizeof kept);
}

bool has_input(void) { return input.left > 0; }

unsigned draw(void) { return has_input() ? (input.left--, *input.at++) : 0; }

// The first that is kept, which is the game, stays.
void keep(jc_handle handle) {
    kept.handles[kept.count == 0 ? 0 : 1 + (kept.count - 1) % (COUNT(kept.handles) - 1)] = handle;
    kept.count++;
}

static jc_handle draw_handle(void) {
    unsigned choice = draw();
    size_t known = kept.count < COUNT(kept.handles) ? kept.count : COUNT(kept.handles);
    jc_handle handle = kept.handles[choice < 96 || known == 0 ? 0 : choice % known];
    // The top bits tell worlds apart. Without them, a forged handle would get no further than that test.
    if (choice >= 244) handle.bits ^= (uint64_t)1 << draw() % 64;
    return choice == 243 ? jc_none() : handle;
}

static jc_value draw_value(Operands *operands, bool may_nest) {
    static const int64_t INTEGERS[] = {0, 1, 2, -1, 70, INT64_MAX, INT64_MIN};
    unsigned choice = draw();
    double number = NUMBERS[choice / 16 % COUNT(NUMBERS)];
    jc_value value = jc_null();
    switch (choice % 16) {
    case 0: case 1: case 2: return jc_int(INTEGERS[choice / 16 % COUNT(INTEGERS)]);
    case 3: return jc_float(number);
    case 4: return jc_bool(choice & 16);
    case 5: return jc_string(operands->name);
    case 6: return choice & 16 ? jc_v2(1, (float)(choice / 32)) : jc_v3(number > 1 ? INFINITY : (float)number, 2, 3);
    case 7: case 8: case 9: return jc_ref(draw_handle());
    case 10: return jc_strong(draw_handle());
    case 11: return jc_native(choice < 240 ? "box" : "no", &operands->box);
    case 12: return may_nest ? jc_list(operands->items, choice / 16 % 3) : value;
    case 13: return may_nest ? jc_object(operands->members, choice / 16 % 3) : value;
    default: value.kind = choice == 255 ? 99 : choice == 254 ? JC_METHOD : JC_NULL; return value;
    }
}

void draw_operands(Operands *operands) {
    unsigned choice = draw();
    operands->small = choice % 4;
    operands->count = choice / 4 % 3;
    operands->seconds = NUMBERS[choice / 12 % COUNT(NUMBERS)];
    operands->from = draw_handle();
    operands->other = draw_handle();
    operands->name = PICK(NAMES);
    operands->path_text = PICK(PATHS);
    choice = draw();
    operands->path = choice < 200   ? jc_at(operands->path_text)
                     : choice < 240 ? jc_at_key(jc_key(jc_text(operands->path_text)))
                     : choice < 254 ? jc_at_index(choice - 240)
                                    : jc_at_index(SIZE_MAX);
    operands->own = 5;
    operands->box = (Box){1, {2, 3}, &operands->own};
    for (size_t i = 0; i < 2; i++) {
        operands->items[i] = draw_value(operands, false);
        operands->members[i] = (jc_member){jc_text(i ? operands->path_text : "hp"), operands->items[i]};
        operands->values[i] = draw_value(operands, true);
    }
}

void see_bytes(const void *data, size_t len) {
    static volatile uint8_t seen;
    if (len > 0) seen ^= ((const uint8_t *)data)[0] ^ ((const uint8_t *)data)[len - 1];
}

void see_values(const jc_value *values, size_t count) {
    for (const jc_value *value = values; count-- > 0; value++) {
        if (value->kind == JC_STRING) see_bytes(value->as.string.data, value->as.string.len);
        if (value->kind == JC_HANDLE) keep(value->as.handle);
        if (value->kind == JC_NATIVE && strcmp(value->as.native.type_name, "box") == 0) {
            see_bytes(((const Box *)value->as.native.data)->own, sizeof(int64_t));
        }
    }
}

void see_message(const jc_message *message) {
    REQUIRE(strlen(message->text) >= strlen(message->summary));
    for (size_t i = 0; i < message->caller_count; i++) see_bytes(message->callers[i].method, 1);
}

bool ok(jc_status status) {
    REQUIRE(status >= JC_OK && status != JC_ERROR_PANIC);
    const jc_message *message = status == JC_OK ? NULL : jc_last_error(world);
    if (message) see_message(message);
    return status == JC_OK;
}
