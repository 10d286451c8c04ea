format: 1
language: my
phones: SIL a A i I u U e E o O q N k kh g ng c ch j ny t th d n hn p ph b m hm T D s z sh y r l hl w h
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
    0: [သုည]
    1: [တစ်]
    2: [နှစ်]
    3: [သုံး]
    4: [လေး]
    5: [ငါး]
    6: [ခြောက်]
    7: [ခုနစ်]
    8: [ရှစ်]
    9: [ကိုး]
  scales:
    10: [ဆယ်, ဆယ့်]
    100: [ရာ, ရာ့]
    1000: [ထောင်, ထောင့်]
    10000: [သောင်း]
    100000: [သိန်း]
    1000000: [သန်း]
  one_before_scale: ['']
  joiners: []
  minus: [အနုတ်]
  counts: {}
  digits: {}
  empty_place: []
