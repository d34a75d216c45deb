// Our side's world for the rows that spawn one prefab, and the timed read that two of them share.
#include "pairs.h"

static jc_world *world;
static jc_handle thing, all;

// Starts a game whose file has the prefab `thing` and the list `all`.
static inline void start_things(const char *text) {
    jc_handle game;
    check(world, jc_world_new(NULL, &world));
    check(world, jc_mount_text(world, "main.json", text));
    check(world, jc_start_game(world, jc_at("main"), &game));
    check(world, jc_get_handle(world, game, jc_at("thing"), &thing));
    check(world, jc_get_handle(world, game, jc_at("all"), &all));
}

// Reads the int at `path` from each object, once in each frame.
static inline Round read_ints(const jc_handle *objects, int count, const jc_compiled_path *path, int frames) {
    int64_t sum = 0, value;
    double start = seconds();
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < count; i++) {
            check(world, jc_get_int(world, objects[i], jc_at_compiled(path), &value));
            sum += value;
        }
    }
    return (Round){(seconds() - start) * 1e9 / count / frames, (double)sum};
}
