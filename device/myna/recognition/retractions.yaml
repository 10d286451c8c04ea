# For each language, what people start with when they take back or change what they have just said.
# The words are those of the language's lexicon, so Mandarin's are toneless syllables.
en: ["no", nope, not, wait, without, don't, cancel, stop, sorry, actually, except, instead, minus, remove, scratch that,
  never mind, hold on, hang on, hold the, i mean, i meant, i don't, make that, make it, change that, forget it,
  that's wrong, that's not, but no, but not, but without, with no, and no, oh no, oh wait, oops]
cmn: [bu yao, bu dui, bu shi, bu bu, bu yong, deng deng, deng yi xia, suan le, qu xiao, cuo le, shuo cuo, gai cheng,
  huan cheng]
hi: [नहीं, रुको, रुकिए, बिना, मत, गलत]
bn: [না, দাঁড়ান, থামুন, ভুল, বাতিল]
