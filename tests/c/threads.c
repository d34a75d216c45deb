// Senders, and a world that changes threads.
#include <pthread.h>

#include "check.h"

enum { THREADS = 3, POSTS = 200 };

static const char *const GAME = JSON({"total": 0, "add": ["=fn n", "@total $n + !total"]});

static void *post_many(void *sender) {
    jc_value one = jc_int(1);
    for (int i = 0; i < POSTS; i++) OK(jc_sender_post(sender, jc_none(), jc_at("GAME/add"), &one, 1));
    return NULL;
}

static void threads_post_while_frames_run(void) {
    jc_handle game = start(GAME);
    pthread_t threads[THREADS];
    jc_sender *sender;
    OK(jc_sender_new(world, &sender));
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, post_many, sender) == 0);
    for (int i = 0; i < 100; i++) OK(jc_frame(world, 0.01));
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    OK(jc_frame(world, 0.01));
    CHECK(int_at(game, "total") == THREADS * POSTS);
    jc_sender_free(sender);
}

static void a_sender_meets_a_full_inbox_and_outlives_its_world(void) {
    jc_value five = jc_int(5);
    jc_sender *sender;
    renew(&(jc_options){.size = sizeof(jc_options), .inbox = 1});
    jc_handle game = start(GAME);
    OK(jc_sender_new(world, &sender));
    OK(jc_sender_post(sender, game, jc_at("add"), &five, 1));
    GIVES(JC_ERROR_LIMIT, jc_sender_post(sender, game, jc_at("add"), &five, 1));
    OK(jc_frame(world, 0));
    CHECK(int_at(game, "total") == 5);
    renew(NULL);
    GIVES(JC_ERROR_STALE, jc_sender_post(sender, game, jc_at("add"), &five, 1));
    jc_sender_free(sender);
}

static void *start_and_fail(void *game) {
    *(jc_handle *)game = start(GAME);
    GIVES(JC_ERROR_NOT_FOUND, jc_delete(world, *(jc_handle *)game, jc_at("absent")));
    return NULL;
}

static void a_world_and_its_error_change_threads(void) {
    pthread_t thread;
    jc_handle game;
    CHECK(pthread_create(&thread, NULL, start_and_fail, &game) == 0 && pthread_join(thread, NULL) == 0);
    SAYS("`absent`");
    CHECK(int_at(game, "total") == 0);
}

void threads_tests(void) {
    RUN(threads_post_while_frames_run);
    RUN(a_sender_meets_a_full_inbox_and_outlives_its_world);
    RUN(a_world_and_its_error_change_threads);
}
