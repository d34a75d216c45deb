// The row `read_path`: one value, three levels down, from each of 10,000 objects that have each written their own.
#include "lauxlib.h"
#include "things.h"

enum { OBJECTS = 10000, FRAMES = 100 };

static jc_handle objects[OBJECTS];
static jc_compiled_path *path;
static lua_State *lua;

static Round ours(void) { return read_ints(objects, OBJECTS, path, FRAMES); }

// The list is at 1 on the stack, and the three keys after it, so that no string is hashed.
static Round peer(void) {
    int64_t sum = 0;
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < OBJECTS; i++) {
            lua_rawgeti(lua, 1, i + 1);
            for (int level = 0; level < 3; level++) {
                lua_pushvalue(lua, 2 + level);
                lua_rawget(lua, 5 + level);
            }
            sum += lua_tointeger(lua, 8);
            lua_settop(lua, 4);
        }
    }
    return (Round){(seconds() - start) * 1e9 / OBJECTS / FRAMES, (double)sum};
}

int main(void) {
    start_things("{ all: [], thing: { '=': 'prefab', kind: 1, stats: { level: 1, health: { now: 0, most: 1000 } } } }");
    check(world, jc_path_compile(world, jc_at("stats/health/now"), &path));
    for (int i = 0; i < OBJECTS; i++) {
        check(world, jc_spawn(world, thing, all, NULL, 0, &objects[i]));
        check(world, jc_set(world, objects[i], jc_at_compiled(path), jc_int(i % 1000)));
    }

    lua = luaL_newstate();
    const char *keys[] = {"stats", "health", "now"};
    const char *script = "local all = {}\n"
                         "for i = 0, 9999 do\n"
                         "  local health = { now = i % 1000, most = 1000 }\n"
                         "  all[i + 1] = { kind = 1, stats = { level = 1, health = health } }\n"
                         "end\n"
                         "return all";
    if (luaL_dostring(lua, script) != LUA_OK) return 1;
    for (int i = 0; i < 3; i++) lua_pushstring(lua, keys[i]);
    return compare("read_path", ours, peer, LUA_RELEASE);
}
