// Timing two sides in turn, so that a noisy machine slows both alike.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "jc.h"

enum { ROUNDS = 15 };

typedef struct {
    double nanoseconds;
    double checksum;
} Round;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void check(jc_world *world, jc_status status) {
    if (status == JC_OK) return;
    fprintf(stderr, "error: %s\n", jc_error_text(world));
    exit(1);
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *values) {
    qsort(values, ROUNDS, sizeof *values, ascending);
    return values[ROUNDS / 2];
}

// Prints a row, and returns the program's status.
static int compare(const char *row, Round (*ours)(void), Round (*peer)(void), const char *peer_name) {
    double our_times[ROUNDS], peer_times[ROUNDS], ratios[ROUNDS];
    // Round -1 warms both up, and does not count.
    for (int round = -1; round < ROUNDS; round++) {
        Round our = ours(), their = peer();
        if (our.checksum != their.checksum) {
            fprintf(stderr, "%s: the checksums differ: ours is %f, and the peer's %f\n", row, our.checksum, their.checksum);
            return 1;
        }
        if (round < 0) continue;
        our_times[round] = our.nanoseconds;
        peer_times[round] = their.nanoseconds;
        ratios[round] = their.nanoseconds / our.nanoseconds;
    }
    printf("{\"row\": \"%s\", \"unit\": \"ns\", \"ours\": %.1f, \"peer\": %.1f, \"peer_name\": \"%s\", \"ratio\": %.2f}\n", row,
           median(our_times), median(peer_times), peer_name, median(ratios));
    return 0;
}
