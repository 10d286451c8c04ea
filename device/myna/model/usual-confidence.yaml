# Where calibration starts. These were fitted to an English network, and to a GMM that was trained on AN4.
network:
  temperature: 8.18
  speech: {bias: -0.11, above_silence: 3.96, barely_speech: 0.61, peak_above_silence: 0.47, speech_length: 0.6,
    above_floor: -1.28}
  sentence: {bias: 4.23, barely_speech: 1.26, peak_above_silence: 0.93, above_floor: -0.39, length: 0.85, gap_stretch: -0.56,
    gap_stretch_in_quiet: -0.56, rushed_stretch: -0.57, unfinished: -0.03, mean_deficit: -0.31, gross_stretch: -0.72,
    stretch: -1.05}
  word: {bias: 1.62, stretch: -1.53, mean_deficit: -0.51, length: 0.5, agreement: 0.9}
classic:
  temperature: 4.07
  speech: {bias: -0.1, above_silence: 4.45, barely_speech: 2.15, peak_above_silence: 1.13, speech_length: 1.2, above_floor: -2.46}
  sentence: {bias: 4.12, barely_speech: 1.43, peak_above_silence: 0.93, above_floor: -0.73, length: 1.1, gap_stretch: -0.51,
    gap_stretch_in_quiet: -0.59, rushed_stretch: -1.33, unfinished: -0.64, mean_deficit: -0.26, gross_stretch: -0.71,
    stretch: -1.29}
  word: {bias: 1.25, stretch: -2.09, mean_deficit: -1.15, length: 1.71, agreement: 0.84}
