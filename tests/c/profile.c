// Profiler zones, and the memory report.
#include "check.h"

static const char GAME[] = "{\n"
                           "\"move\": [\"=on CLOCK/tick\", \".slip\"],\n"
                           "\"slip\": [\"=fn\", \"@missing\"],\n"
                           "\"quit\": [\"=fn\", \"stop\"]\n"
                           "}";

typedef struct {
    char trace[512];
    const jc_zone *slip;
    int depth, freed;
} Profile;

static void add(Profile *profile, const char *text) {
    CHECK(strlen(profile->trace) + strlen(text) < sizeof profile->trace);
    strcat(profile->trace, text);
}

static void begin(const jc_zone *zone, void *user) {
    Profile *profile = user;
    jc_handle root;
    GIVES(JC_ERROR_BUSY, jc_root(world, &root));
    if (strcmp(zone->name, "slip") == 0) {
        CHECK(profile->slip == NULL || profile->slip == zone);
        profile->slip = zone;
    }
    if (strcmp(zone->name, "frame") == 0) CHECK(zone->kind == JC_ZONE_FRAME && *zone->file == 0 && zone->line == 0);
    if (strcmp(zone->name, "tick") == 0) CHECK(zone->kind == JC_ZONE_PHASE);
    if (strcmp(zone->name, "main.json") == 0) CHECK(zone->kind == JC_ZONE_FILE);
    add(profile, zone->name);
    add(profile, "(");
    profile->depth++;
}

static void end(void *user) {
    Profile *profile = user;
    GIVES(JC_ERROR_BUSY, jc_world_free(world));
    CHECK(profile->depth-- > 0);
    add(profile, ")");
}

static void finish(void *user) {
    Profile *profile = user;
    CHECK(profile->depth == 0 && (profile->slip == NULL || strcmp(profile->slip->name, "slip") == 0));
    count_and_knock(&profile->freed);
}

CALLBACK(stop) { return jc_on_zone(world, NULL, NULL, NULL, NULL); }

static void zones_nest_and_say_where_they_are(void) {
    Profile profile = {0};
    OK(jc_register_word(world, "stop", 0, 0, stop, NULL, NULL));
    OK(jc_on_zone(world, begin, end, &profile, finish));
    jc_handle game = start(GAME);
    CHECK(strcmp(profile.trace, "main.json()") == 0);
    for (int frame = 0; frame < 2; frame++) {
        profile.trace[0] = 0;
        OK(jc_frame(world, 0.1));
        CHECK(strcmp(profile.trace, "frame(inbox()timers(waits()tick(move(slip())))posted())") == 0);
        CHECK(logged()->location.line == 3);
    }
    CHECK(profile.slip->kind == JC_ZONE_METHOD && strcmp(profile.slip->file, "main.json") == 0);
    CHECK(profile.slip->line == 3);

    // Switched off from inside a zone, which still ends.
    profile.trace[0] = 0;
    OK(jc_call(world, game, jc_at("quit"), NULL, 0, NULL));
    OK(jc_call(world, game, jc_at("quit"), NULL, 0, NULL));
    CHECK(strcmp(profile.trace, "quit()") == 0 && profile.freed == 1);
}

static void each_profiler_is_freed_once(void) {
    Profile first = {0}, second = {0};
    int unused = 0;
    OK(jc_on_zone(world, NULL, NULL, &unused, count_call));
    OK(jc_on_zone(world, begin, end, &first, finish));
    INVALID(jc_on_zone(world, begin, NULL, &unused, count_call));
    SAYS("both");
    INVALID(jc_on_zone(NULL, begin, end, &unused, count_call));
    CHECK(unused == 3 && first.freed == 0);
    OK(jc_on_zone(world, begin, end, &second, finish));
    CHECK(first.freed == 1 && second.freed == 0);
    renew(NULL);
    CHECK(first.freed == 1 && second.freed == 1);
}

static void the_memory_report_fits_any_version(void) {
    jc_memory_report report = {.size = sizeof report}, older = {.size = 2 * sizeof(size_t), .definitions = 7};
    struct { jc_memory_report known; size_t more; } newer = {{.size = sizeof newer}, 7};
    size_t bytes;
    start(JSON({"hp": 3}));
    OK(jc_memory(world, &bytes));
    OK(jc_memory_use(world, &report));
    CHECK(report.size == sizeof report && report.total == bytes);
    CHECK(report.definitions > 0 && report.game > 0 && report.definitions + report.game == bytes);
    OK(jc_memory_use(world, &older));
    CHECK(older.total == bytes && older.definitions == 7);
    OK(jc_memory_use(world, &newer.known));
    CHECK(newer.known.size == sizeof newer && newer.known.game == report.game && newer.more == 0);
    report.size = 0;
    INVALID(jc_memory_use(world, &report));
    INVALID(jc_memory_use(world, NULL));
}

void profile_tests(void) {
    RUN(zones_nest_and_say_where_they_are);
    RUN(each_profiler_is_freed_once);
    RUN(the_memory_report_fits_any_version);
}
