/* The whole interface of the fixed-point core.
 *
 * No function does I/O or keeps global state. Only the *_create functions allocate or use floating point; they copy
 * what they are given and return NULL when it is invalid or memory runs out. A handle belongs to one thread at a time.
 * cffi reads this file without its #if, #include and guard lines, so it holds plain declarations only. */
#ifndef MYNA_H
#define MYNA_H
#include <stdint.h>

#define MYNA_SAMPLE_RATE_HZ 16000
#define MYNA_WINDOW_SAMPLES 400
#define MYNA_HOP_SAMPLES 160
#define MYNA_BANDS 40

/* ---- Instruction sets. All give bit-identical results. ---- */

typedef enum { MYNA_SIMD_PLAIN, MYNA_SIMD_AVX2, MYNA_SIMD_NEON } myna_simd;

/* The fastest set that this processor runs. */
myna_simd myna_simd_best(void);

/* ---- Samples to log mel power: log2 in Q8, and 0 for a power of one squared sample step or less. ---- */

typedef struct myna_filterbank myna_filterbank;

myna_filterbank *myna_filterbank_create(myna_simd simd);
void myna_filterbank_destroy(myna_filterbank *bank);
void myna_filterbank_reset(myna_filterbank *bank);
/* Returns the frames written. log_mel_q8 needs room for samples / MYNA_HOP_SAMPLES + 1 frames of MYNA_BANDS. */
int64_t myna_filterbank_push(myna_filterbank *bank, const int16_t *pcm, int64_t samples, int16_t *log_mel_q8);

/* ---- Running mean normalisation and the noise floor. ---- */

typedef struct myna_normaliser myna_normaliser;

/* prior_q8 is the mean log mel frame of the training speech. */
myna_normaliser *myna_normaliser_create(const int16_t *prior_q8);
void myna_normaliser_destroy(myna_normaliser *normaliser);
void myna_normaliser_reset(myna_normaliser *normaliser);
/* Also gives each frame's level above the noise floor, in the same unit. */
void myna_normaliser_push(myna_normaliser *normaliser, const int16_t *log_mel_q8, int64_t frames,
                          int16_t *normalised_q8, int16_t *above_floor_q8);

/* ---- Log mel to cepstra in Q6, each followed by its deltas. Coefficient 0 is always the frame's level. ---- */

typedef enum {
    MYNA_MFCC,          /* orthonormal DCT-II */
    MYNA_LIFTERED_MFCC, /* times a raised sine of length 24 */
    MYNA_LPCC,
    MYNA_PLP,
    MYNA_LOCAL_FEATURES /* Nitta's: the slope in time of 13 MFCCs, then 12 of the DCT of the slope in frequency */
} myna_cepstrum_kind;

typedef struct {
    myna_cepstrum_kind kind;
    int32_t coefficients; /* 1 to MYNA_BANDS for MYNA_MFCC, otherwise 13 */
    int32_t orders;       /* of deltas, 0 to 2; each delays the output by two frames */
    int32_t skipped;      /* 1 leaves out the level, though not its deltas */
} myna_cepstrum_config;

typedef struct myna_cepstrum myna_cepstrum;

#define MYNA_CEPSTRUM_MAX_DELAY_FRAMES 4

myna_cepstrum *myna_cepstrum_create(const myna_cepstrum_config *config);
void myna_cepstrum_destroy(myna_cepstrum *cepstrum);
/* The values in each frame of output. */
int32_t myna_cepstrum_width(const myna_cepstrum *cepstrum);
/* Returns the frames written, at most `frames`. */
int64_t myna_cepstrum_push(myna_cepstrum *cepstrum, const int16_t *log_mel_q8, int64_t frames, int16_t *out_q6);
/* Writes the delayed frames, returns their number and makes ready for a new stream. */
int64_t myna_cepstrum_finish(myna_cepstrum *cepstrum, int16_t *out_q6);

/* ---- Diagonal Gaussian mixtures, over features that have been scaled to a variance of about 1. ---- */

#define MYNA_MAX_FEATURES 48

typedef struct {
    const float *means;       /* a row of `width` for each component, from -12 to 12 */
    const float *variances;   /* likewise, above 1/64 */
    const float *weights;     /* of each component within its unit */
    const int32_t *unit_ends; /* each unit's components end where the next unit's start */
    int32_t component_count, unit_count, width;
    float scale; /* of the log densities, up to 1 */
} myna_mixture_set;

typedef struct myna_mixtures myna_mixtures;

myna_mixtures *myna_mixtures_create(const myna_mixture_set *set, myna_simd simd);
void myna_mixtures_destroy(myna_mixtures *mixtures);
/* Gives each unit's scaled log density less the frame's best. Unless `wanted` is NULL, it has a flag for each unit, and
 * the others get the lowest score at no cost. */
void myna_mixtures_score(myna_mixtures *mixtures, const int16_t *features_q8, int64_t frames, const uint8_t *wanted,
                         int16_t *scores_q6);

/* ---- Pitch, from 60 to 600 Hz, in the same frames as the filterbank's. ---- */

#define MYNA_PITCH_MAX_DELAY_FRAMES 32

typedef enum { MYNA_PITCH_SIFT, MYNA_PITCH_RAPT } myna_pitch_method;

typedef struct {
    int16_t contour_hz_q5; /* never 0: it runs on through unvoiced frames */
    int16_t voiced;
    int16_t strength_q12;   /* normalised correlation at the contour's period */
    int16_t local_hz_q5;    /* this frame's best guess, with no path search */
    int16_t low_level_q8;   /* log2 of the mean power below about 1 kHz */
    int16_t magnitude;      /* mean, of the frame's middle 10 ms */
    int16_t zero_crossings; /* in the same 10 ms */
} myna_pitch_frame;

typedef struct myna_pitch myna_pitch;

myna_pitch *myna_pitch_create(myna_pitch_method method, myna_simd simd);
void myna_pitch_destroy(myna_pitch *pitch);
/* Returns the frames written, at most samples / MYNA_HOP_SAMPLES + 1. */
int64_t myna_pitch_push(myna_pitch *pitch, const int16_t *pcm, int64_t samples, myna_pitch_frame *frames);
/* Writes the delayed frames, returns their number and makes ready for a new stream. */
int64_t myna_pitch_finish(myna_pitch *pitch, myna_pitch_frame *frames);

/* ---- Viterbi beam search. Scores and costs are natural logarithms in Q6; a higher score is better. ---- */

#define MYNA_MAX_SEARCH_FRAMES 16000
#define MYNA_MAX_NBEST 16
#define MYNA_MAX_STATES 2097152
#define MYNA_MAX_ARCS 4194304

/* Flags of a state. */
#define MYNA_STATE_FINAL 1   /* a path may end here */
#define MYNA_STATE_CLOSED 2  /* no word can follow */
#define MYNA_STATE_PAUSE 4   /* silence */
#define MYNA_STATE_OPENING 8 /* no word has been said */
#define MYNA_STATE_WORD_START 256 /* for aligners; the search ignores it */

/* The unit of a state that matches any sound, with the frame's best score less filler_cost_q6. */
#define MYNA_UNIT_FILLER -1

/* Every state takes a frame and loops on itself. Its arcs run from first_arc to the next state's first_arc.
 * The search starts by taking one arc of state 0. */
typedef struct {
    int32_t unit;
    int32_t flags;
    int32_t first_arc;
} myna_state;

/* A label says what ended with the frame before the arc: 0 nothing, positive a word, negative a gap between words.
 * Only the words make two hypotheses different. */
typedef struct {
    int32_t target;
    int32_t label;
    int32_t cost_q6; /* 0 to 32767 */
} myna_arc;

typedef struct {
    const myna_state *states;
    const myna_arc *arcs;
    int32_t state_count;
    int32_t arc_count;
    int32_t unit_count; /* scores in a frame */
} myna_graph;

typedef struct {
    int32_t beam_q6;
    int32_t max_active;    /* states */
    int32_t max_frames;    /* up to MYNA_MAX_SEARCH_FRAMES */
    int32_t nbest;         /* word sequences kept in each state, up to MYNA_MAX_NBEST */
    int32_t nbest_beam_q6; /* how far they may trail the state's best */
    int32_t filler_cost_q6;
} myna_search_config;

/* A labelled stretch of a path. It starts where the one before it ends. */
typedef struct {
    int32_t label;
    int32_t end_frame;
    int32_t score_q6; /* of the path up to end_frame */
} myna_span;

typedef struct myna_search myna_search;

myna_search *myna_search_create(const myna_graph *graph, const myna_search_config *config);
void myna_search_destroy(myna_search *search);
void myna_search_reset(myna_search *search);
/* Returns the frames taken, fewer than given once max_frames is reached. */
int32_t myna_search_push(myna_search *search, const int16_t *scores_q6, int32_t frames);
/* Traces the best path of the given rank (from 0) among those that stand in a state with all of `flags`.
 * spans needs room for max_frames + 1; the last has label 0 and holds the rest of the path and its whole score.
 * Returns the number of spans, or 0 when there is no such path. */
int32_t myna_search_trace(const myna_search *search, int32_t flags, int32_t rank, myna_span *spans);

/* ---- Expands a graph of words into a graph of states. Phone 0 is silence, which may fall between any words. ---- */

/* A word's own label comes halfway through its last phone, the last point at which no other word shares its states.
 * One of these follows at each true boundary and says what has ended. */
#define MYNA_WORD_ENDS -1
#define MYNA_PAUSE_ENDS -2
#define MYNA_FILLER_ENDS -3

#define MYNA_NO_BACK_OFF -1
#define MYNA_NO_FILLER -1

typedef struct {
    int32_t flags;    /* of the states that stand here between words */
    int32_t back_off; /* another node whose words may follow */
    int32_t back_off_cost_q6;
} myna_word_node;

/* One pronunciation of a word. Its phones follow those of the arc before. */
typedef struct {
    int32_t source, target, label, cost_q6, phone_count;
} myna_word_arc;

typedef struct {
    const myna_word_node *nodes; /* the first is the start */
    const myna_word_arc *arcs;
    const int32_t *phones;
    int32_t node_count, arc_count, phone_count;
} myna_word_graph;

typedef struct {
    const int16_t *units; /* [state][phone][neighbour] */
    int32_t states_per_phone, phone_count;
    int32_t word_cost_q6;
    int32_t filler_cost_q6; /* of starting other sounds between words */
} myna_expansion_config;

/* Also NULL past MYNA_MAX_STATES or MYNA_MAX_ARCS. Units, flags, labels and costs are passed on for the search to
 * check, and unit_count is left for the caller to set. */
myna_graph *myna_graph_create(const myna_word_graph *words, const myna_expansion_config *config);
void myna_graph_destroy(myna_graph *graph);

/* ---- Sums over all the paths of a graph that end in a final state. ---- */

#define MYNA_NO_PATH -1000000000000000000

typedef struct myna_trellis myna_trellis;

/* Borrows the graph of a search, which must outlive it and have no filler. */
myna_trellis *myna_trellis_create(const myna_search *search);
void myna_trellis_destroy(myna_trellis *trellis);
/* Returns the log of the sum in Q6, or MYNA_NO_PATH. cells_q8 needs room for every state in every frame. */
int64_t myna_trellis_forward(myna_trellis *trellis, const int16_t *scores_q6, int32_t frames, int32_t *cells_q8);
/* Turns the cells that the forward pass left into the log of the chance that the path is in that state then. */
void myna_trellis_backward(myna_trellis *trellis, const int16_t *scores_q6, int32_t frames, int32_t *cells_q8);

/* ---- Races a grammar's search against a free one and decides when an utterance has ended. ---- */

typedef struct {
    /* The silence that ends an utterance, by where the grammar's best path stands. */
    int32_t closed_pause_frames;  /* after a sentence that fits well and cannot go on */
    int32_t falling_pause_frames; /* after one that could go on: the caller is asked whether it sounds finished */
    int32_t open_pause_frames;    /* after one that could go on */
    int32_t inner_pause_frames;   /* inside a sentence */
    int32_t stray_pause_frames;   /* after sounds that complete no well-fitting sentence and have nowhere to go */
    int32_t well_fitting_cost_q6; /* the most that such a sentence trails the free path, for each frame of speech */
    int32_t least_speech_frames;  /* fewer are a click, and make no utterance */
    int32_t loud_q8;              /* above the noise floor */
    int32_t faint_q8;
    int32_t spotting; /* if set, a sentence that cannot go on ends at once, even though other speech follows */
} myna_endpoint_config;

typedef enum { MYNA_LISTENING, MYNA_PAUSED, MYNA_ENDED_BY_PAUSE, MYNA_ENDED_BY_CAP } myna_ending;

typedef struct {
    int64_t first_frame;                          /* the frame of the stream at which the searches started */
    int32_t speech_frames;                        /* in which the free path was not in silence */
    int32_t speech_start_frame, speech_end_frame; /* counted from first_frame */
    int32_t above_silence_q6; /* the free path's lead over unit 0, summed over the frames of speech */
    myna_ending ending;
} myna_utterance;

typedef struct myna_decoder myna_decoder;

/* Borrows both searches, which must outlive it, get frames from it alone, and agree in units and in max_frames, the
 * cap on an utterance. The grammar's scores are then log ratios to the free path. */
myna_decoder *myna_decoder_create(myna_search *grammar, myna_search *free_path, const myna_endpoint_config *config);
void myna_decoder_destroy(myna_decoder *decoder);
void myna_decoder_reset(myna_decoder *decoder);
/* Returns the frames taken. It stops where an utterance ends or pauses, and the grammar's search can be traced until
 * the next push. above_floor_q8 has one level for each frame of scores. */
int32_t myna_decoder_push(myna_decoder *decoder, const int16_t *scores_q6, const int16_t *above_floor_q8,
                           int32_t frames);
/* Ends an utterance at which a push has stopped with MYNA_PAUSED. Otherwise the next push goes on with it. */
void myna_decoder_end(myna_decoder *decoder);
/* The utterance in hand. The pointer is valid as long as the decoder. */
const myna_utterance *myna_decoder_utterance(const myna_decoder *decoder);

#endif
