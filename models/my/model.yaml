format: 1
language: my
phones: SIL a A i I u U e E o O q N k kh g ng c ch j ny t th d n hn p ph b m hm T D s z sh y r l hl w h
features:
  kind: log_mel
  prior_q8: [4735, 5352, 5604, 5668, 5675, 5795, 5908, 5917, 5857, 5769, 5693, 5640, 5611, 5599, 5606, 5603, 5652, 5720,
    5774, 5809, 5824, 5845, 5892, 5966, 6033, 6054, 6069, 6096, 6106, 6101, 6087, 6045, 5986, 5923, 5877, 5834, 5811,
    5818, 5807, 5679]
network: {frames_per_step: 4, outputs_per_step: 2, delay_steps: 5, crc32: 1122846206}
search: {beam: 50, nbest_beam: 20, word_cost: 1, filler_start_cost: 8, filler_frame_cost: 4, free_beam: 9, free_phone_cost: 2,
  well_fitting_frame_cost: 1.2}
confidence:
  temperature: 7.12
  speech: {bias: -0.269, above_silence: 4.755, barely_speech: 0.388, peak_above_silence: 0.486, speech_length: 0.453,
    above_floor: -1.857}
  sentence: {bias: 4.75, barely_speech: 1.233, peak_above_silence: 0.859, above_floor: -0.604, length: 1.046, gap_stretch: -0.806,
    gap_stretch_in_quiet: -0.416, rushed_stretch: -0.532, unfinished: -0.142, mean_deficit: -0.259, gross_stretch: -0.858,
    stretch: -1.049}
  word: {bias: 1.736, stretch: -1.305, mean_deficit: -0.873, length: 0.406, agreement: 0.924}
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
