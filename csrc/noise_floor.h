/* The noise floor: the lowest level of the last two seconds of frames. Levels are log2 of power, in Q8. */
#ifndef MYNA_NOISE_FLOOR_H
#define MYNA_NOISE_FLOOR_H
#include "fixed.h"

enum {
    FLOOR_BLOCKS = 8,
    FLOOR_BLOCK_FRAMES = 25,
    MUTED_LEVEL_Q8 = 256, /* digital silence says nothing about the room */
};

typedef struct {
    int32_t block_lowest_q8[FLOOR_BLOCKS];
    int32_t clock;
} noise_floor;

static inline void reset_floor(noise_floor *floor) {
    for (int block = 0; block < FLOOR_BLOCKS; block++) floor->block_lowest_q8[block] = INT16_MAX;
    floor->clock = 0;
}

/* Takes in the next frame's level. */
static inline int32_t level_above_floor_q8(noise_floor *floor, int32_t level_q8) {
    if (level_q8 < MUTED_LEVEL_Q8) return 0;
    int32_t *current = &floor->block_lowest_q8[floor->clock / FLOOR_BLOCK_FRAMES];
    *current = floor->clock % FLOOR_BLOCK_FRAMES ? min32(*current, level_q8) : level_q8;
    floor->clock = (floor->clock + 1) % (FLOOR_BLOCKS * FLOOR_BLOCK_FRAMES);
    int32_t lowest_q8 = level_q8;
    for (int block = 0; block < FLOOR_BLOCKS; block++) lowest_q8 = min32(lowest_q8, floor->block_lowest_q8[block]);
    return level_q8 - lowest_q8;
}

#endif
