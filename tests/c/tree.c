// Values, paths, reading and writing, objects, batches and snapshots.
#include "check.h"

static const char *const GAME = JSON({
    "hp": 10, "speed": 1.5, "name": "Ada", "any": null, "at": "=v3 1 2 3", "bag": [3, 1, 2], "mobs": [],
    "orc": { "=": "prefab", "hp": 5, "name": "orc", "init": ["=fn hp", "$hp [ $hp !hp ] if"],
             "hurt": ["=fn n", "@hp $n - !hp @hp"] },
    "echo": ["=fn x", "$x"]
});

static jc_value echo(jc_handle game, jc_value value) {
    OK(jc_call(world, game, jc_at("echo"), &value, 1, &value));
    return value;
}

static void each_kind_of_value_comes_back(void) {
    jc_handle game = start(GAME);
    CHECK(echo(game, jc_null()).kind == JC_NULL);
    jc_value v = echo(game, jc_bool(true));
    CHECK(v.kind == JC_BOOL && v.as.boolean);
    v = echo(game, jc_int(INT64_MIN));
    CHECK(v.kind == JC_INT && v.as.integer == INT64_MIN);
    v = echo(game, jc_float(0.25));
    CHECK(v.kind == JC_FLOAT && v.as.number == 0.25);
    v = echo(game, jc_v2(1, 2));
    CHECK(v.kind == JC_V2 && v.as.v2.x == 1 && v.as.v2.y == 2);
    v = echo(game, jc_v3(1, 2, 3));
    CHECK(v.kind == JC_V3 && v.as.v3.x == 1 && v.as.v3.y == 2 && v.as.v3.z == 3);
    v = echo(game, echo(game, jc_string_n("a\0b", 3)));
    CHECK(v.kind == JC_STRING && v.as.string.len == 3 && memcmp(v.as.string.data, "a\0b", 4) == 0);
    v = echo(game, jc_ref(game));
    CHECK(v.kind == JC_HANDLE && v.as.handle.bits == game.bits);

    jc_value items[] = {jc_int(1), jc_string("two")};
    jc_member members[] = {{jc_text("list"), jc_list(items, 2)}, {jc_text("yes"), jc_bool(true)}};
    v = echo(game, jc_object(members, 2));
    CHECK(v.kind == JC_HANDLE && json_is(v.as.handle, "", "{\"list\":[1,\"two\"],\"yes\":true}"));
}

static void each_kind_of_path_leads_there(void) {
    jc_handle game = start(GAME), root;
    jc_compiled_path *second;
    int64_t n;
    OK(jc_root(world, &root));
    OK(jc_path_compile(world, jc_at("GAME/bag/2"), &second));
    OK(jc_get_int(world, root, jc_at_compiled(second), &n));
    CHECK(n == 2);
    OK(jc_get_int(world, handle_at(game, "bag"), jc_at_index(0), &n));
    CHECK(n == 3);
    OK(jc_get_int(world, handle_at(game, "orc/hp"), jc_here(), &n));
    CHECK(n == 5);
    OK(jc_get_int(world, game, jc_at_n("hp and more", 2), &n));
    CHECK(n == 10);
    CHECK(jc_key(jc_text("foobar")) == 0x85944171f73967e8u);
    OK(jc_put(world, game, jc_at("a~1b"), jc_int(7)));
    OK(jc_get_int(world, game, jc_at_key(jc_key(jc_text("a/b"))), &n));
    CHECK(n == 7);

    renew(NULL);
    OK(jc_get_int(world, start(JSON({"bag": [0, 0, 9]})), jc_at_compiled(second), &n));
    CHECK(n == 9);
    jc_path_free(second);
}

static void reading(void) {
    jc_handle game = start(GAME), orc = handle_at(game, "orc"), parent;
    const jc_str *keys;
    const jc_value *values;
    const jc_field_info *fields;
    jc_value name;
    jc_str text;
    jc_kind kind;
    size_t count;
    int64_t index;
    double number;
    bool has;

    OK(jc_get(world, game, jc_at("name"), &name));
    OK(jc_keys(world, orc, jc_here(), &keys, &count));
    CHECK(count == 4);
    OK(jc_values(world, orc, jc_here(), &values, &count));
    CHECK(count == 4 && values[0].as.integer == 5 && values[3].kind == JC_HANDLE);
    OK(jc_fields(world, game, jc_at("at"), &fields, &count));
    CHECK(count == 3);
    OK(jc_type_name(world, game, jc_at("at"), &text));
    // Each function's result outlasts calls of the others.
    CHECK(text_is(name.as.string, "Ada") && text_is(keys[3], "hurt") && text_is(values[1].as.string, "orc"));
    CHECK(strcmp(fields[2].name, "z") == 0 && fields[2].kind == JC_FLOAT && text_is(text, "v3"));

    OK(jc_get_float(world, game, jc_at("hp"), &number));
    CHECK(number == 10);
    GIVES(JC_ERROR_WRONG_KIND, jc_get_int(world, game, jc_at("speed"), &index));
    OK(jc_has(world, game, jc_at("at/z"), &has));
    CHECK(has);
    OK(jc_has(world, game, jc_at("mana"), &has));
    CHECK(!has);
    OK(jc_kind_of(world, game, jc_at("bag"), &kind));
    CHECK(kind == JC_LIST);
    OK(jc_kind_of(world, game, jc_at("echo"), &kind));
    CHECK(kind == JC_METHOD);
    OK(jc_len(world, game, jc_at("bag"), &count));
    CHECK(count == 3);
    OK(jc_find(world, game, jc_at("bag"), jc_int(2), &index));
    CHECK(index == 2);
    OK(jc_find(world, game, jc_at("bag"), jc_int(9), &index));
    CHECK(index == -1);
    OK(jc_parent(world, orc, &parent));
    CHECK(parent.bits == game.bits);
    OK(jc_path_of(world, orc, &text));
    CHECK(text_is(text, "ROOT/DOCS/main__json/orc"));
    OK(jc_to_json(world, orc, jc_here(), JC_JSON_PRETTY | JC_JSON_KEEP_FORMS, &text));
    CHECK(strchr(text.data, '\n') && strstr(text.data, "@hp $n - !hp"));
}

static void writing(void) {
    jc_handle game = start(GAME);
    jc_value keys[] = {jc_int(3), jc_int(0), jc_int(2), jc_int(1)};
    OK(jc_set(world, game, jc_at("hp"), jc_int(4)));
    GIVES(JC_ERROR_WRONG_KIND, jc_set(world, game, jc_at("hp"), jc_string("x")));
    GIVES(JC_ERROR_NOT_FOUND, jc_set(world, game, jc_at("mana"), jc_int(1)));
    CHECK(int_at(game, "hp") == 4);
    OK(jc_put(world, game, jc_at("hp"), jc_string("x")));
    CHECK(json_is(game, "hp", "\"x\""));
    OK(jc_push(world, game, jc_at("bag"), jc_int(8)));
    OK(jc_insert(world, game, jc_at("bag"), 1, jc_int(7)));
    OK(jc_delete(world, game, jc_at("bag/2")));
    CHECK(json_is(game, "bag", "[3,7,2,8]"));
    OK(jc_sort(world, game, jc_at("bag"), keys, COUNT(keys)));
    CHECK(json_is(game, "bag", "[7,8,2,3]"));
}

static void the_life_of_objects(void) {
    jc_handle game = start(GAME), orc = handle_at(game, "orc"), mobs = handle_at(game, "mobs");
    jc_handle gold, chest, mob, found;
    jc_value hp = jc_int(30);
    jc_str path;
    int64_t id;

    OK(jc_create(world, jc_int(10), &gold));
    OK(jc_create_sorted(world, &chest));
    OK(jc_put(world, chest, jc_at("gold"), jc_ref(gold)));
    OK(jc_put(world, chest, jc_at("axe"), jc_int(1)));
    OK(jc_set(world, gold, jc_here(), jc_int(25)));
    CHECK(json_is(chest, "", "{\"axe\":1,\"gold\":25}"));
    OK(jc_path_of(world, chest, &path));
    CHECK(path.data == NULL);
    OK(jc_release(world, chest));
    CHECK(!alive(chest) && !alive(gold));

    OK(jc_copy(world, orc, &mob));
    OK(jc_start(world, mob, &hp, 1));
    CHECK(int_at(mob, "hp") == 30 && int_at(orc, "hp") == 5);

    OK(jc_spawn(world, orc, mobs, NULL, 0, NULL));
    OK(jc_spawn(world, orc, mobs, &hp, 1, &mob));
    CHECK(int_at(mobs, "0/hp") == 5 && int_at(mobs, "1/hp") == 30);
    OK(jc_id(world, mob, &id));
    OK(jc_by_id(world, id, &found));
    CHECK(found.bits == mob.bits);
    OK(jc_take(world, mob));
    OK(jc_parent(world, mob, &found));
    CHECK(found.bits == 0);
    OK(jc_push(world, mobs, jc_here(), jc_ref(mob)));

    OK(jc_retain(world, mob));
    OK(jc_destroy(world, mob));
    CHECK(!alive(mob) && int_at(mob, "hp") == 30);
    OK(jc_by_id(world, id, &found));
    CHECK(found.bits == 0);
    OK(jc_release(world, mob));
    GIVES(JC_ERROR_STALE, jc_get_int(world, mob, jc_at("hp"), &id));
}

static void strong_references_and_their_cycles(void) {
    jc_handle game = start(GAME), orc = handle_at(game, "orc"), mobs = handle_at(game, "mobs"), a, b;
    size_t freed, bytes;
    OK(jc_spawn(world, orc, mobs, NULL, 0, &a));
    OK(jc_spawn(world, orc, mobs, NULL, 0, &b));
    OK(jc_put(world, a, jc_at("pal"), jc_strong(b)));
    OK(jc_put(world, b, jc_at("pal"), jc_strong(a)));
    OK(jc_set(world, game, jc_at("any"), jc_ref(b)));
    OK(jc_destroy(world, b));
    CHECK(int_at(a, "pal/hp") == 5 && json_is(game, "any", "null"));
    OK(jc_destroy(world, a));
    OK(jc_collect_cycles(world, &freed));
    CHECK(freed == 2);
    OK(jc_memory(world, &bytes));
    CHECK(bytes > 0);
}

static void batches(void) {
    jc_handle game = start(GAME), mobs[2];
    jc_path paths[] = {jc_at("hp"), jc_at("name")};
    jc_value values[] = {jc_int(10), jc_string("a"), jc_int(20), jc_string("b")}, out[4], three = jc_int(3);
    for (int i = 0; i < 2; i++) OK(jc_spawn(world, handle_at(game, "orc"), handle_at(game, "mobs"), NULL, 0, &mobs[i]));
    OK(jc_set_many(world, mobs, 2, paths, 2, values));

    jc_batched_call calls[] = {
        {mobs[0], jc_at("hurt"), &three, 1}, {jc_none(), jc_at("hurt"), &three, 1}, {mobs[1], jc_at("hurt"), &three, 1}};
    GIVES(JC_ERROR_INVALID, jc_call_many(world, calls, COUNT(calls)));
    OK(jc_get_many(world, mobs, 2, paths, 2, out));
    CHECK(out[0].as.integer == 7 && text_is(out[1].as.string, "a"));
    CHECK(out[2].as.integer == 17 && text_is(out[3].as.string, "b"));

    OK(jc_destroy(world, mobs[1]));
    out[0] = jc_int(-1);
    GIVES(JC_ERROR_STALE, jc_get_many(world, mobs, 2, paths, 2, out));
    CHECK(out[0].as.integer == -1);
    values[0] = jc_string("no number");
    values[1] = jc_string("c");
    GIVES(JC_ERROR_WRONG_KIND, jc_set_many(world, mobs, 2, paths, 2, values));
    CHECK(json_is(mobs[0], "name", "\"c\""));
    OK(jc_get_many(world, NULL, 0, paths, 2, NULL));
}

static void snapshots(void) {
    jc_handle game = start(GAME), mob;
    jc_snapshot *snapshot;
    uint64_t before, after;
    OK(jc_snapshot_new(&snapshot));
    GIVES(JC_ERROR_STALE, jc_snapshot_restore(world, snapshot));
    OK(jc_snapshot_take(world, snapshot));
    OK(jc_hash(world, &before));
    OK(jc_spawn(world, handle_at(game, "orc"), handle_at(game, "mobs"), NULL, 0, &mob));
    OK(jc_hash(world, &after));
    CHECK(after != before);
    OK(jc_snapshot_restore(world, snapshot));
    OK(jc_hash(world, &after));
    CHECK(after == before && alive(game) && !alive(mob));
    renew(NULL);
    GIVES(JC_ERROR_STALE, jc_snapshot_restore(world, snapshot));
    jc_snapshot_free(snapshot);
}

static double first_random(uint64_t seed) {
    jc_options options = {.size = sizeof options, .seed = seed};
    double number;
    renew(&options);
    OK(jc_random(world, &number));
    return number;
}

static void options(void) {
    CHECK(first_random(1) == first_random(1) && first_random(1) != first_random(2));

    renew(&(jc_options){.size = sizeof(jc_options), .flags = JC_PLAIN});
    CHECK(json_is(start(JSON({"a": "=unknown"})), "a", "\"=unknown\""));

    renew(&(jc_options){.size = sizeof(jc_options), .steps = 1000});
    jc_handle game = start(JSON({"spin": ["=fn", "[ true ] [ ] while"]}));
    GIVES(JC_ERROR_LIMIT, jc_call(world, game, jc_at("spin"), NULL, 0, NULL));
    CHECK(strstr(logged()->text, "1000 steps"));
}

void tree_tests(void) {
    RUN(each_kind_of_value_comes_back);
    RUN(each_kind_of_path_leads_there);
    RUN(reading);
    RUN(writing);
    RUN(the_life_of_objects);
    RUN(strong_references_and_their_cycles);
    RUN(batches);
    RUN(snapshots);
    RUN(options);
}
