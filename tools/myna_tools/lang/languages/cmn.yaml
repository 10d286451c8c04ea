# The words are toneless pinyin syllables: tone is judged apart, so that the prompt cannot sway it.
lexicon: pinyin
phones: >-
  b p m f d t n l g k h j q x zh ch sh r z c s Y W YV
  A AI AN ANG AO E EI EN ENG ER EH EHN O OU ONG I IN ING IZ IR U V VN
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
  counts:
    2: [两]
  digits:
    1: [幺]
  empty_place: [零]
  minus: [负, 零下]
