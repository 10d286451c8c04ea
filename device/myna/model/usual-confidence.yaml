network: &a
  temperature: 5
  speech: {bias: 0.3, above_silence: 3.3, barely_speech: 0.4, peak_above_silence: 1.3, speech_length: 0.7, above_floor: -1.3}
  sentence: {bias: 3.52, barely_speech: 1.13, peak_above_silence: 0.74, above_floor: -0.25, length: 0.47, gap_stretch: -0.57,
    gap_stretch_in_quiet: -0.69, rushed_stretch: -0.42, unfinished: -0.17, mean_deficit: -0.48, gross_stretch: -0.72, stretch: -0.64}
  word: {bias: 1, stretch: -1, mean_deficit: 0, length: 0, agreement: 0.6}
classic: *a
