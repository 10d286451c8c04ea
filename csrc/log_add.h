/* Adds probabilities that are held as natural logarithms in Q8. */
#ifndef MYNA_LOG_ADD_H
#define MYNA_LOG_ADD_H
#include "fixed.h"

enum { LOG_ADD_STEP_Q8 = 2, LOG_ADD_STEPS = 800 };

typedef struct {
    uint8_t gain_q8[LOG_ADD_STEPS + 1]; /* the last is 0 */
} log_add_table;

static inline void fill_log_add_table(log_add_table *table) {
    for (int i = 0; i <= LOG_ADD_STEPS; i++) {
        table->gain_q8[i] = (uint8_t)lround(256 * log1p(exp(-(i * LOG_ADD_STEP_Q8 + 0.5) / 256)));
    }
}

/* Their difference must fit in 32 bits. */
static inline int32_t log_add_q8(const log_add_table *table, int32_t a_q8, int32_t b_q8) {
    const int32_t higher_q8 = max32(a_q8, b_q8), gap_q8 = higher_q8 - min32(a_q8, b_q8);
    return higher_q8 + table->gain_q8[min32(gap_q8 / LOG_ADD_STEP_Q8, LOG_ADD_STEPS)];
}

#endif
