// The row `read_batch`: the position and the sprite of 10,000 objects, into the host's arrays.
#include "lauxlib.h"
#include "pairs.h"

enum { OBJECTS = 10000, FRAMES = 100 };

static jc_vec2 positions[OBJECTS];
static int32_t sprites[OBJECTS];
static jc_world *world;
static jc_query *query;
static lua_State *lua;

static Round timed(void (*frame)(void)) {
    memset(positions, 0, sizeof positions);
    memset(sprites, 0, sizeof sprites);
    double start = seconds();
    for (int i = 0; i < FRAMES; i++) frame();
    Round round = {(seconds() - start) * 1e9 / OBJECTS / FRAMES, 0};
    for (int i = 0; i < OBJECTS; i++) round.checksum += (positions[i].x + 3 * positions[i].y + 5 * sprites[i]) * (i % 7 + 1);
    return round;
}

static void our_frame(void) {
    jc_rows rows;
    check(world, jc_query_run(world, query, &rows));
    check(world, jc_query_read(world, query, 0, JC_AS_V2, positions, 0, OBJECTS));
    check(world, jc_query_read(world, query, 1, JC_AS_I32, sprites, 0, OBJECTS));
}

// The list is at 1 on the stack, and the four keys after it, so that no string is hashed.
static void raw_get(int table, int key) {
    lua_pushvalue(lua, key);
    lua_rawget(lua, table);
}

static void peer_frame(void) {
    for (int i = 0; i < OBJECTS; i++) {
        lua_rawgeti(lua, 1, i + 1);
        raw_get(6, 2);
        raw_get(7, 3);
        raw_get(7, 4);
        raw_get(6, 5);
        positions[i] = (jc_vec2){(float)lua_tonumber(lua, 8), (float)lua_tonumber(lua, 9)};
        sprites[i] = (int32_t)lua_tointeger(lua, 10);
        lua_settop(lua, 5);
    }
}

static Round ours(void) { return timed(our_frame); }
static Round peer(void) { return timed(peer_frame); }

int main(void) {
    const char *columns[] = {"pos", "sprite"}, *keys[] = {"pos", "x", "y", "sprite"};
    check(world, jc_world_new(NULL, &world));
    check(world, jc_mount_text(world, "main.json",
        "{ all: [], thing: ['=then', '=component drawn', { '=': 'prefab', pos: '=v2 0 0', sprite: 0,"
        "    init: ['=fn i', '$i 1000 % $i 13 * 1000 % v2 !pos  $i 50 % !sprite'] }],"
        "  init: ['=fn', '10000 [ ->i @thing @all ( $i ) spawn drop ] times'] }"));
    check(world, jc_start_game(world, jc_at("main"), NULL));
    check(world, jc_query_new(world, "drawn", columns, 2, 0, &query));

    lua = luaL_newstate();
    const char *script = "local all = {}\n"
                         "for i = 0, 9999 do all[i + 1] = { pos = { x = i % 1000 + 0.0, y = i * 13 % 1000 + 0.0 }, sprite = i % 50 } end\n"
                         "return all";
    if (luaL_dostring(lua, script) != LUA_OK) return 1;
    for (int i = 0; i < 4; i++) lua_pushstring(lua, keys[i]);
    return compare("read_batch", ours, peer, LUA_RELEASE);
}
