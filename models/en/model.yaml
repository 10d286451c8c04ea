format: 1
language: en
phones: SIL AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH
features:
  kind: log_mel
  prior_q8: [4772, 5504, 5858, 5954, 5940, 6066, 6210, 6222, 6152, 6047, 5947, 5887, 5854, 5833, 5847, 5854, 5903, 5983,
    6048, 6088, 6112, 6134, 6167, 6232, 6312, 6351, 6381, 6389, 6378, 6385, 6394, 6360, 6295, 6220, 6152, 6088, 6051,
    6033, 6016, 5975]
network: {frames_per_step: 4, outputs_per_step: 2, delay_steps: 5, crc32: 1187313215}
search: {beam: 50, nbest_beam: 12, word_cost: 1, filler_start_cost: 8, filler_frame_cost: 4, free_beam: 9, free_phone_cost: 2,
  well_fitting_frame_cost: 1.2}
confidence:
  sentence: [1.6678, 1.7045, -0.1555, 0.2994, 0.1905, 0.055, 0.253, 2.0168, 0.9816, 0.6476, 0.1992, -0.1886, 0.2173]
  word: [0.6599, 0.378, 0.7984, -0.0723, 0.592, 0.5696]
  temperature: 5.38
guesses_words: true
numbers:
  small:
    0: [zero, oh]
    1: [one]
    2: [two]
    3: [three]
    4: [four]
    5: [five]
    6: [six]
    7: [seven]
    8: [eight]
    9: [nine]
    10: [ten]
    11: [eleven]
    12: [twelve]
    13: [thirteen]
    14: [fourteen]
    15: [fifteen]
    16: [sixteen]
    17: [seventeen]
    18: [eighteen]
    19: [nineteen]
    20: [twenty]
    30: [thirty]
    40: [forty]
    50: [fifty]
    60: [sixty]
    70: [seventy]
    80: [eighty]
    90: [ninety]
  scales:
    100: [hundred]
    1000: [thousand]
    1000000: [million]
  one_before_scale: [a]
  joiners: [and]
  minus: [minus, negative]
  counts: {}
  digits: {}
  empty_place: []
asides:
  before: [AH M, AH, ER, ER M, HH M, HH AY, HH AH L OW, HH EH L OW, HH EY, OW K EY, W EH L, P L IY Z]
  within: [AH M, AH, ER]
  after: [AH M, AH, P L IY Z, TH AE NG K S, TH AE NG K Y UW]
