// Raw inputs and their commands.
#include "check.h"

static const char *const GAME = JSON({
    "speed": 0, "walk": ["=fn speed", "$speed !speed"],
    "controls": {"=": "component input",
                 "commands": {"walk": {"on": "change", "inputs": [{"input": "key/d", "scale": 3}]}}}});

static void an_input_calls_its_command_and_can_be_rebound(void) {
    jc_handle game = start(GAME);
    bool is_bound;
    OK(jc_input(world, "key/d", 1, &is_bound));
    CHECK(is_bound && int_at(game, "speed") == 3);
    OK(jc_set(world, game, jc_at("controls/commands/walk/inputs/0/input"), jc_string("key/l")));
    OK(jc_input(world, "key/d", 1, &is_bound));
    CHECK(!is_bound && int_at(game, "speed") == 0);
    OK(jc_input(world, "key/l", 1, NULL));
    CHECK(int_at(game, "speed") == 3);
    OK(jc_release_inputs(world));
    CHECK(int_at(game, "speed") == 0);
}

static void a_bad_input_is_refused(void) {
    INVALID(jc_input(world, NULL, 1, NULL));
    INVALID(jc_input(world, "space", 1, NULL));
    SAYS("`space`");
    INVALID(jc_release_inputs(NULL));
}

void input_tests(void) {
    RUN(an_input_calls_its_command_and_can_be_rebound);
    RUN(a_bad_input_is_refused);
}
