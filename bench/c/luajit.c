// The row `script_move_luajit`: the game of `script_move`, beside LuaJIT with its compiler on. Run it in `bench`.
#include <lauxlib.h>
#include <luajit.h>
#include <lualib.h>

#include "pairs.h"

enum { BALLS = 10000, FRAMES = 100 };

static jc_world *world;
static jc_handle game;
static lua_State *lua;

static Round ours(void) {
    jc_value sum;
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) check(world, jc_frame(world, 1.0 / 64));
    double time = seconds() - start;
    check(world, jc_call(world, game, jc_at("checksum"), NULL, 0, &sum));
    return (Round){time * 1e9 / (BALLS * FRAMES), sum.as.number};
}

static double call_lua(const char *function, double argument) {
    lua_getfield(lua, 1, function);
    lua_pushnumber(lua, argument);
    lua_call(lua, 1, 1);
    double result = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return result;
}

static Round peer(void) {
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) call_lua("frame", 1.0 / 64);
    double time = seconds() - start;
    return (Round){time * 1e9 / (BALLS * FRAMES), call_lua("checksum", 0)};
}

int main(void) {
    jc_value fill[] = {jc_int(BALLS), jc_string("ball")};
    check(world, jc_world_new(NULL, &world));
    check(world, jc_mount_folder(world, "games"));
    check(world, jc_start_game(world, jc_at("move"), &game));
    check(world, jc_call(world, game, jc_at("fill"), fill, 2, NULL));

    luaL_openlibs(lua = luaL_newstate());
    if (luaL_dofile(lua, "games/move.lua")) return fprintf(stderr, "error: %s\n", lua_tostring(lua, -1)), 1;
    call_lua("fill", BALLS);
    return compare("script_move_luajit", ours, peer, LUAJIT_VERSION);
}
