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

static void holding_inputs_is_no_press(void) {
    jc_handle game = start(JSON({
        "speed": 0, "jumps": 0, "walk": ["=fn speed", "$speed !speed"], "jump": ["=fn", "1 +!jumps"],
        "controls": {"=": "component input",
                     "commands": {"jump": "key/w", "walk": {"on": "change", "inputs": ["key/d", "pad/x"]}}}}));
    jc_held held[] = {{1, "key/w"}, {2, "pad/x"}, {1, "key/w"}};
    uint64_t before, after;
    OK(jc_input(world, "key/d", 5, NULL));
    OK(jc_hold_inputs(world, held, 2));
    CHECK(int_at(game, "speed") == 2 && int_at(game, "jumps") == 0);
    OK(jc_hash(world, &before));
    OK(jc_hold_inputs(world, held, 2));
    INVALID(jc_hold_inputs(world, held, 3));
    SAYS("twice");
    OK(jc_hash(world, &after));
    OK(jc_input(world, "key/w", 1, NULL));
    OK(jc_hold_inputs(world, NULL, 0));
    CHECK(before == after && int_at(game, "speed") == 0 && int_at(game, "jumps") == 0);
}

static void a_bad_input_is_refused(void) {
    INVALID(jc_input(world, NULL, 1, NULL));
    INVALID(jc_input(world, "space", 1, NULL));
    SAYS("`space`");
    INVALID(jc_release_inputs(NULL));
}

void input_tests(void) {
    RUN(an_input_calls_its_command_and_can_be_rebound);
    RUN(holding_inputs_is_no_press);
    RUN(a_bad_input_is_refused);
}
