// Runs a game for one second: hello FOLDER
//
//     cargo build --release -p jc-ffi
//     cc -Iinclude examples/hello/hello.c target/release/libjc.a -lpthread -ldl -lm -o hello
#include <stdio.h>

#include "jc.h"

static void print_line(jc_str line, void *stream) {
    fwrite(line.data, 1, line.len, stream);
    fputc('\n', stream);
}

static void print_message(const jc_message *message, void *stream) {
    fprintf(stream, "%s: %s\n", message->severity == JC_SEVERITY_ERROR ? "error" : "warning", message->text);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: hello FOLDER\n", stderr);
        return 2;
    }

    jc_world *world = NULL;
    jc_status status = jc_world_new(NULL, &world);
    if (status == JC_OK) status = jc_on_print(world, print_line, stdout, NULL);
    if (status == JC_OK) status = jc_on_log(world, print_message, stderr, NULL);
    if (status == JC_OK) status = jc_mount_folder(world, argv[1]);
    if (status == JC_OK) status = jc_start_game(world, jc_at("main.json"), NULL);
    for (int frame = 0; frame < 60 && status == JC_OK; frame++) status = jc_frame(world, 1.0 / 60);

    // An error in a script fails no call: it goes to the log, and the game carries on.
    uint64_t errors = 0;
    if (status == JC_OK) status = jc_error_count(world, &errors);
    if (status != JC_OK) fprintf(stderr, "error: %s\n", jc_error_text(world));

    jc_world_free(world);
    return status != JC_OK || errors > 0;
}
