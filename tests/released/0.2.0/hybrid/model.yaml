format: 1
language: xx
phones: SIL a e k l n o s y
features:
  kind: log_mel
  prior_q8: [5648, 6140, 6181, 6020, 5925, 5952, 5993, 5961, 5782, 5615, 5504, 5376, 5320, 5354, 5336, 5242, 5317, 5345,
    5336, 5388, 5459, 5572, 5834, 6053, 6231, 6283, 6281, 6449, 6529, 6414, 6303, 6206, 6007, 5776, 5840, 5942, 5968,
    6074, 6243, 5991]
network: {frames_per_step: 4, outputs_per_step: 2, delay_steps: 2, crc32: 1655519928}
search: {beam: 50, nbest_beam: 12, word_cost: 1, filler_start_cost: 8, filler_frame_cost: 4, free_beam: 9, free_phone_cost: 2,
  well_fitting_frame_cost: 1.2}
confidence:
  sentence: [1.0821, 1.8187, -0.3159, -0.1344, -0.1727, -0.1142, 0.8339, 0.9343, 0.121, 0.8044, 0.2607, 0.3367, 0.6224]
  word: [0.7358, -0.1625, 0.8752, -0.3496, 0.224, 0.4956]
  temperature: 14.31
guesses_words: false
numbers:
  small: {}
  scales: {}
  one_before_scale: []
  joiners: []
  minus: []
  counts: {}
  digits: {}
  empty_place: []
speakers_crc32: [936812181, 1972803392, 2976600128, 3815801160]
