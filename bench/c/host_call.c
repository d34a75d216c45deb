// The row `host_call`: the host calls the movement method of `script_move` on each of 10,000 objects.
#include "lauxlib.h"
#include "lualib.h"
#include "pairs.h"

enum { BALLS = 10000, FRAMES = 50 };
// What stays on Lua's stack.
enum { GAME = 1, LIST, MOVE };

static const double DT = 1.0 / 64;

static jc_world *world;
static jc_handle game, balls[BALLS];
static jc_compiled_path *move;
static lua_State *lua;

static void require(bool holds, const char *otherwise) {
    if (holds) return;
    fprintf(stderr, "host_call: %s\n", otherwise);
    exit(1);
}

static void check_lua(int status) {
    if (status != LUA_OK) require(false, lua_tostring(lua, -1));
}

static Round ours(void) {
    jc_value dt = jc_float(DT), sum;
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < BALLS; i++) check(world, jc_call(world, balls[i], jc_at_compiled(move), &dt, 1, NULL));
    }
    double nanoseconds = (seconds() - start) * 1e9 / BALLS / FRAMES;
    check(world, jc_call(world, game, jc_at("checksum"), NULL, 0, &sum));
    return (Round){nanoseconds, sum.as.number};
}

// All the balls have the same method, so Lua is spared looking it up.
static Round peer(void) {
    double start = seconds();
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < BALLS; i++) {
            lua_pushvalue(lua, MOVE);
            lua_rawgeti(lua, LIST, i + 1);
            lua_pushnumber(lua, DT);
            check_lua(lua_pcall(lua, 2, 0, 0));
        }
    }
    Round round = {(seconds() - start) * 1e9 / BALLS / FRAMES, 0};
    lua_getfield(lua, GAME, "checksum");
    check_lua(lua_pcall(lua, 0, 1, 0));
    round.checksum = lua_tonumber(lua, -1);
    lua_settop(lua, MOVE);
    return round;
}

// The game of `script_move`, with a plain method in place of the subscriber.
static const char *our_game(void) {
    static char text[8192];
    const char subscriber[] = "=on CLOCK/tick", method[] = "=fn";
    FILE *file = fopen("games/move.json", "rb");
    require(file && fread(text, 1, sizeof text - 1, file) > 0, "cannot read games/move.json");
    fclose(file);
    char *head = strstr(text, subscriber);
    require(head, "games/move.json has no subscriber");
    memset(head, ' ', strlen(subscriber));
    memcpy(head, method, strlen(method));
    return text;
}

static void set_up_ours(void) {
    jc_value count = jc_int(BALLS);
    jc_handle list;
    check(world, jc_world_new(NULL, &world));
    check(world, jc_mount_text(world, "main.json", our_game()));
    check(world, jc_start_game(world, jc_at("main"), &game));
    check(world, jc_call(world, game, jc_at("fill"), &count, 1, NULL));
    check(world, jc_get_handle(world, game, jc_at("balls"), &list));
    for (int i = 0; i < BALLS; i++) check(world, jc_get_handle(world, list, jc_at_index(i), &balls[i]));
    check(world, jc_path_compile(world, jc_at("move"), &move));
}

static void set_up_peer(void) {
    lua = luaL_newstate();
    luaL_openlibs(lua);
    check_lua(luaL_dofile(lua, "games/move.lua"));
    lua_getfield(lua, GAME, "fill");
    lua_pushinteger(lua, BALLS);
    check_lua(lua_pcall(lua, 1, 0, 0));
    lua_getfield(lua, GAME, "checksum");
    const char *upvalue = lua_getupvalue(lua, -1, 1);
    require(upvalue && strcmp(upvalue, "balls") == 0, "`checksum` in games/move.lua does not use `balls`");
    lua_replace(lua, LIST);
    lua_rawgeti(lua, LIST, 1);
    lua_getfield(lua, -1, "move");
    lua_replace(lua, MOVE);
}

int main(void) {
    set_up_ours();
    set_up_peer();
    return compare("host_call", ours, peer, LUA_RELEASE);
}
