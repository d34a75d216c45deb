// What the C tests share. A check that fails prints its place, and ends the program with status 1.
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "jc.h"

// The world under test, stored as an engine stores it. Callbacks use this in place of the one that they are given.
extern jc_world *world;

void check(bool holds, const char *what, const char *file, int line);
void check_status(jc_status got, jc_status wanted, const char *what, const char *file, int line);

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define GIVES(status, call) check_status((call), (status), #call, __FILE__, __LINE__)
#define OK(call) GIVES(JC_OK, call)
#define INVALID(call) GIVES(JC_ERROR_INVALID, call)
#define SAYS(part) CHECK(strstr(jc_error_text(world), part) != NULL)
#define COUNT(array) (sizeof(array) / sizeof *(array))

// The head of a `jc_callback`, which need not use all its parameters.
#define UNUSED __attribute__((unused))
#define CALLBACK(name) \
    static jc_status name(UNUSED jc_world *given, UNUSED const jc_invocation *call, UNUSED jc_reply *reply, \
                          UNUSED void *user)

// JSON, without escaping each quote.
#define JSON(...) #__VA_ARGS__

// Mounts `json` as main.json, and starts it as the game.
jc_handle start(const char *json);

int64_t int_at(jc_handle from, const char *path);
jc_handle handle_at(jc_handle from, const char *path);
bool json_is(jc_handle from, const char *path, const char *json);
bool text_is(jc_str text, const char *wanted);
bool alive(jc_handle handle);

// Frees the world and makes another.
void renew(const jc_options *options);

// A copy of a save of the world, for the test to free.
typedef struct { void *data; size_t len; } Saved;
Saved save(const jc_save_options *options);

// The one message that has been logged since the last look, which is an error.
const jc_message *logged(void);

// A destructor that adds one to the int at `user`.
void count_call(void *user);

// The same, where the world has to be busy.
void count_and_knock(void *user);

// Runs a test in a new world, where it has to leave no message unread.
void run(const char *name, void (*test)(void));
#define RUN(test) run(#test, test)

void actions_tests(void);
void archives_tests(void);
void arguments_tests(void);
void assets_tests(void);
void components_tests(void);
void events_tests(void);
void extend_tests(void);
void files_tests(void);
void input_tests(void);
void inspect_tests(void);
void listeners_tests(void);
void loop_tests(void);
void mods_tests(void);
void native_tests(void);
void profile_tests(void);
void record_tests(void);
void reentry_tests(void);
void resources_tests(void);
void saves_tests(void);
void services_tests(void);
void stage_tests(void);
void states_tests(void);
void tasks_tests(void);
void templates_tests(void);
void threads_tests(void);
void tools_tests(void);
void tree_tests(void);
void updates_tests(void);

#endif
