// A host that makes whatever calls its input chooses, and keeps only the header's rules on pointers.
#ifndef FUZZ_H
#define FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "jc.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) ((array)[draw() % COUNT(array)])
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "broken: %s\n", #condition), abort()))

// A native value that owns memory, so that the sanitizer sees a copy or a drop too many or too few.
typedef struct { int32_t n; jc_vec2 at; int64_t *own; } Box;

// All that a call may need. They are drawn beforehand, since C does not say in which order arguments are evaluated.
typedef struct {
    jc_handle from, other;
    jc_path path;
    const char *path_text, *name;
    jc_value values[2], items[2];
    jc_member members[2];
    Box box;
    int64_t own;
    size_t count;
    unsigned small;
    double seconds;
} Operands;

extern jc_world *world;

// operands.c

void begin_input(const uint8_t *input, size_t len);
bool has_input(void);
// The next byte of the input, or 0.
unsigned draw(void);
void draw_operands(Operands *operands);
// Adds a handle to those that are drawn, where it stays when it goes stale.
void keep(jc_handle handle);
// These read all that is pointed at, for the sanitizer, and keep the handles.
void see_bytes(const void *data, size_t len);
void see_values(const jc_value *values, size_t count);
void see_message(const jc_message *message);
// Whether a call succeeded. No call may panic.
bool ok(jc_status status);

// game.c

// Registers the host's names, mounts the files and starts the game.
void start_game(void);
// Makes a few calls of its own, and then answers or fails.
jc_status call_back(jc_world *given, const jc_invocation *call, jc_reply *reply, void *user);

// calls.c

void make_call(void);
void run_calls(const uint8_t *input, size_t len);

#endif
