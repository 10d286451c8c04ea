format: 1
language: cmn
phones: SIL b p m f d t n l g k h j q x zh ch sh r z c s Y W YV A AI AN ANG AO E EI EN ENG ER EH EHN O OU ONG I IN ING
  IZ IR U V VN
features:
  kind: log_mel
  prior_q8: [4798, 5364, 5764, 6015, 6051, 6026, 5909, 5814, 5839, 5856, 5826, 5802, 5782, 5783, 5763, 5717, 5707, 5757,
    5780, 5780, 5728, 5701, 5736, 5828, 5947, 6034, 6087, 6108, 6115, 6141, 6159, 6094, 5964, 5854, 5813, 5853, 5958,
    6058, 6093, 6026]
network: {frames_per_step: 4, outputs_per_step: 2, delay_steps: 5, crc32: 2994916278}
search: {beam: 50, nbest_beam: 12, word_cost: 3, filler_start_cost: 8, filler_frame_cost: 4, free_beam: 9, free_phone_cost: 2,
  well_fitting_frame_cost: 1.2}
confidence:
  sentence: [4.031, 1.318, 0.0765, 0.7819, 0.3829, 0.6554, 0.3921, 1.4312]
  word: [0.6246, -0.0887, 1.6569, -0.9937, 0.5915, 0.603]
  temperature: 8.18
guesses_words: false
numbers:
  small:
    0: [零]
    1: [一]
    2: [二]
    3: [三]
    4: [四]
    5: [五]
    6: [六]
    7: [七]
    8: [八]
    9: [九]
    10: [十, 一十]
    20: [二十]
    30: [三十]
    40: [四十]
    50: [五十]
    60: [六十]
    70: [七十]
    80: [八十]
    90: [九十]
  scales:
    100: [百]
    1000: [千]
    10000: [万]
    100000000: [亿]
  one_before_scale: []
  joiners: []
  minus: [负, 零下]
  counts:
    2: [两]
  digits:
    1: [幺]
  empty_place: [零]
