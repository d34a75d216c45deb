// Runs a game between calls to two other Rust libraries: beside FOLDER
#include <stdio.h>

#include <jc.h>

int32_t plain_catches_panic(int32_t code);
int32_t hidden_catches_panic(int32_t code);

int main(int argc, char **argv) {
    if (argc != 2) return 2;

    jc_world *world = NULL;
    jc_status status = jc_world_new(NULL, &world);
    if (status == JC_OK) status = jc_mount_folder(world, argv[1]);
    if (status == JC_OK) status = jc_start_game(world, jc_at("main"), NULL);
    for (int32_t frame = 1; frame <= 60 && status == JC_OK; frame++) {
        if (plain_catches_panic(frame) != frame || hidden_catches_panic(frame) != frame) {
            fputs("a panic was not caught\n", stderr);
            return 1;
        }
        status = jc_frame(world, 1.0 / 60);
    }
    if (status != JC_OK) fprintf(stderr, "error: %s\n", jc_error_text(world));
    jc_world_free(world);
    return status != JC_OK;
}
