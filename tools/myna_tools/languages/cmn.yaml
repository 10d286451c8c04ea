# The words are toneless pinyin syllables: tone is judged apart, so that the prompt cannot sway it.
lexicon: pinyin
phones: >-
  b p m f d t n l g k h j q x zh ch sh r z c s Y W YV
  A AI AN ANG AO E EI EN ENG ER EH EHN O OU ONG I IN ING IZ IR U V VN
numbers: {}
