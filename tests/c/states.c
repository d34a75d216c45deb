// States, and disabling an object.
#include "check.h"

static const char *const HERO = JSON({
    "jumps": 0,
    "life": { "=": "states alive", "alive": {}, "dead": {}, "cursed": { "enter": ["=fn", "@absent drop"] } },
    "move": { "=": "states ground", "_NEEDS": "life/alive",
              "ground": { "jump": ["=fn", "@jumps 1 + !jumps"] }, "air": {} }
});

static bool in(jc_handle owner, const char *state) {
    bool is_in;
    OK(jc_in_state(world, owner, state, &is_in));
    return is_in;
}

static bool enabled(jc_handle object) {
    bool is_enabled;
    OK(jc_is_enabled(world, object, &is_enabled));
    return is_enabled;
}

static void moving_between_states(void) {
    jc_handle hero = start(HERO);
    const jc_str *states;
    jc_str state;
    size_t count;
    bool can;
    CHECK(in(hero, "move/ground") && !in(hero, "move/air"));
    OK(jc_can_goto(world, hero, "move/air", &can));
    OK(jc_goto(world, hero, "move/air"));
    OK(jc_states(world, hero, &states, &count));
    OK(jc_state(world, hero, "move", &state));
    CHECK(can && text_is(state, "air"));
    CHECK(count == 2 && text_is(states[0], "life/alive") && text_is(states[1], "move/air"));

    OK(jc_goto(world, hero, "life/dead"));
    OK(jc_state(world, hero, "move", &state));
    OK(jc_can_goto(world, hero, "move/air", &can));
    CHECK(state.data == NULL && state.len == 0 && !can);
    GIVES(JC_ERROR_SCRIPT, jc_goto(world, hero, "move/air"));
    SAYS("needs `life/alive`");
    OK(jc_force_goto(world, hero, "move/air"));
    CHECK(in(hero, "life/alive") && in(hero, "move/air"));

    OK(jc_states(world, handle_at(hero, "life/dead"), &states, &count));
    CHECK(count == 0);
}

static void faults_in_states(void) {
    jc_handle hero = start(HERO);
    jc_str state;
    bool yes;
    GIVES(JC_ERROR_NOT_FOUND, jc_goto(world, hero, "move/iar"));
    SAYS("iar");
    GIVES(JC_ERROR_NOT_FOUND, jc_force_goto(world, hero, ""));
    GIVES(JC_ERROR_NOT_FOUND, jc_can_goto(world, hero, "move", &yes));
    GIVES(JC_ERROR_NOT_FOUND, jc_in_state(world, hero, "mood/sad", &yes));
    GIVES(JC_ERROR_NOT_FOUND, jc_state(world, hero, "mood", &state));
    GIVES(JC_ERROR_WRONG_KIND, jc_goto(world, handle_at(hero, "jumps"), "move/air"));
    GIVES(JC_ERROR_WRONG_KIND, jc_set_enabled(world, handle_at(hero, "jumps"), false));
    INVALID(jc_goto(world, hero, "\xff"));
    CHECK(in(hero, "move/ground"));

    OK(jc_goto(world, hero, "life/cursed"));
    CHECK(strstr(logged()->summary, "absent") && in(hero, "life/cursed"));
}

CALLBACK(land_at_once) {
    jc_handle hero = handle_at(call->object, "GAME");
    OK(jc_goto(world, hero, "move/ground"));
    CHECK(in(hero, "move/air"));
    count_call(user);
    return JC_OK;
}

static void a_goto_during_a_transition_waits_in_line(void) {
    jc_handle hero = start(HERO);
    int entered = 0;
    OK(jc_connect(world, handle_at(hero, "move/air"), "enter", land_at_once, &entered, NULL, NULL));
    OK(jc_goto(world, hero, "move/air"));
    CHECK(entered == 1 && in(hero, "move/ground"));
}

static void a_disabled_object_hears_nothing(void) {
    jc_handle hero = start(HERO), inner = handle_at(hero, "move");
    OK(jc_set_enabled(world, hero, false));
    OK(jc_call(world, hero, jc_at("jump"), NULL, 0, NULL));
    CHECK(!enabled(hero) && !enabled(inner) && int_at(hero, "jumps") == 0);
    OK(jc_set_enabled(world, hero, true));
    OK(jc_call(world, hero, jc_at("jump"), NULL, 0, NULL));
    CHECK(enabled(hero) && enabled(inner) && int_at(hero, "jumps") == 1);
}

void states_tests(void) {
    RUN(moving_between_states);
    RUN(faults_in_states);
    RUN(a_goto_during_a_transition_waits_in_line);
    RUN(a_disabled_object_hears_nothing);
}
