// Action lists as jobs.
#include "check.h"

static const char *const SCENE = JSON({
    "x": 0, "said": "",
    "walk": ["=actions line", "=tween x 8 4", ["=fn line", "$line !said"]],
    "bow": ["=fn", "'bows' !said"],
    "nap": ["=fn", "1 wait"],
    "trip": ["=fn", "@absent drop"]
});

static bool running(jc_job job) {
    bool is_running;
    OK(jc_is_running(world, job, &is_running));
    return is_running;
}

static void a_list_is_played_paused_and_resumed(void) {
    jc_handle game = start(SCENE);
    jc_value line = jc_string("here");
    jc_job job;
    bool was_running;
    OK(jc_play(world, game, jc_at("walk"), &line, 1, &job));
    OK(jc_frame(world, 1));
    OK(jc_set_paused(world, job, true, &was_running));
    OK(jc_frame(world, 10));
    CHECK(was_running && running(job) && int_at(game, "x") == 2);
    OK(jc_set_paused(world, job, false, NULL));
    OK(jc_frame(world, 3));
    CHECK(!running(job) && int_at(game, "x") == 8 && json_is(game, "said", "\"here\""));
    OK(jc_set_paused(world, job, true, &was_running));
    CHECK(!was_running);

    OK(jc_play(world, game, jc_at("walk"), NULL, 0, &job));
    OK(jc_cancel(world, job, &was_running));
    CHECK(was_running && !running(job));
    OK(jc_play(world, game, jc_at("bow"), NULL, 0, &job));
    CHECK(job.number == 0 && !running(job) && json_is(game, "said", "\"bows\""));
}

static void orders_are_added_to_a_list(void) {
    jc_handle game = start(SCENE), back;
    jc_value line = jc_string("here");
    jc_job job;
    OK(jc_play(world, game, jc_at("walk"), &line, 1, &job));
    OK(jc_create_from(world, "tween", &back));
    OK(jc_put(world, back, jc_at("member"), jc_string("x")));
    OK(jc_put(world, back, jc_at("to"), jc_int(0)));
    OK(jc_put(world, back, jc_at("seconds"), jc_int(2)));
    OK(jc_enqueue(world, job, jc_ref(back)));
    OK(jc_release(world, back));
    OK(jc_enqueue(world, job, jc_ref(handle_at(game, "bow"))));
    OK(jc_frame(world, 4));
    OK(jc_frame(world, 1));
    CHECK(running(job) && int_at(game, "x") == 4);
    OK(jc_frame(world, 1));
    CHECK(!running(job) && int_at(game, "x") == 0 && json_is(game, "said", "\"bows\""));
}

static void faults_in_jobs(void) {
    jc_handle game = start(SCENE);
    jc_value bow = jc_ref(handle_at(game, "bow"));
    jc_job job = {-7};
    GIVES(JC_ERROR_NOT_FOUND, jc_play(world, game, jc_at("wlak"), NULL, 0, &job));
    SAYS("wlak");
    GIVES(JC_ERROR_WRONG_KIND, jc_play(world, game, jc_at("x"), NULL, 0, &job));
    GIVES(JC_ERROR_NOT_FOUND, jc_play(world, game, jc_at("trip"), NULL, 0, &job));
    CHECK(strstr(logged()->summary, "absent") && job.number == -7 && !running(job));
    GIVES(JC_ERROR_STALE, jc_enqueue(world, job, bow));
    GIVES(JC_ERROR_STALE, jc_enqueue(world, (jc_job){0}, bow));

    OK(jc_play(world, game, jc_at("nap"), NULL, 0, &job));
    GIVES(JC_ERROR_WRONG_KIND, jc_enqueue(world, job, bow));
    SAYS("not an action list");
    OK(jc_play(world, game, jc_at("walk"), NULL, 0, &job));
    GIVES(JC_ERROR_WRONG_KIND, jc_enqueue(world, job, jc_int(3)));
    OK(jc_cancel(world, job, NULL));
    GIVES(JC_ERROR_STALE, jc_enqueue(world, job, bow));
}

void actions_tests(void) {
    RUN(a_list_is_played_paused_and_resumed);
    RUN(orders_are_added_to_a_list);
    RUN(faults_in_jobs);
}
