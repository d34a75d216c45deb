// The inspector.
#include "check.hpp"

TEST(the_inspector_pauses_the_game) {
    jc::Handle game = start(world, R"({ "n": 0, "count": ["=on CLOCK/tick", "1 +!n"] })");
    CHECK(has(world.inspect(R"({ "op": "pause" })"), R"("paused": true)"));
    world.frame(0.1);
    CHECK(world.is_halted() && game["n"] == 0);
    world.stop_inspecting();
    world.frame(0.1);
    CHECK(!world.is_halted() && game["n"] == 1);
}
