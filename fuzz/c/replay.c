// Runs the inputs that are named, with no fuzzer.
#include "fuzz.h"

int main(int count, char **paths) {
    static uint8_t input[1 << 16];
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file != NULL);
        size_t len = fread(input, 1, sizeof input, file);
        REQUIRE(feof(file) && fclose(file) == 0);
        fprintf(stderr, "%s\n", paths[i]);
        run_calls(input, len);
    }
    printf("%d passed\n", count - 1);
    return 0;
}
