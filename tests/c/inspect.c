// The inspector.
#include "check.h"

static const char *ask(const char *request) {
    jc_str reply;
    OK(jc_inspect(world, request, strlen(request), &reply));
    return reply.data;
}

static bool is_halted(void) {
    bool halted;
    OK(jc_is_halted(world, &halted));
    return halted;
}

static void requests_change_and_pause_the_game(void) {
    jc_handle game = start(JSON({"n": 0, "count": ["=on CLOCK/tick", "1 +!n"]}));
    jc_str reply;
    CHECK(strstr(ask(JSON([{"op": "set", "path": "GAME/n", "value": 10}, {"op": "step"}])), "\"written\""));
    OK(jc_frame(world, 0.1));
    CHECK(!is_halted());
    OK(jc_frame(world, 0.1));
    CHECK(is_halted() && strcmp(ask(JSON({"op": "get", "path": "GAME/n"})), "{ \"ok\": 11 }") == 0);
    CHECK(strstr(ask("{"), "\"error\""));
    INVALID(jc_inspect(world, NULL, 1, &reply));
    INVALID(jc_inspect(world, "{}", 2, NULL));

    OK(jc_stop_inspecting(world));
    OK(jc_frame(world, 0.1));
    CHECK(!is_halted() && int_at(game, "n") == 12);
}

// These tests are run against libraries with the server and without it.
static void the_server_gives_its_address_or_names_the_feature(void) {
    jc_str address;
    jc_status status = jc_serve_inspector(world, 0, &address);
    if (status == JC_OK) {
        CHECK(strncmp(address.data, "http://127.0.0.1:", 17) == 0);
    } else {
        INVALID(status);
        SAYS("the Cargo feature `inspector`");
    }
    INVALID(jc_serve_inspector(world, 0, NULL));
}

void inspect_tests(void) {
    RUN(requests_change_and_pause_the_game);
    RUN(the_server_gives_its_address_or_names_the_feature);
}
