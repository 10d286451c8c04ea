# The pinyin has the dictionary's tones. The tones to say follow from them by rule.
title: Tones that change
items:
  - {characters: 你好, pinyin: nǐ hǎo, meaning: hello}
  - {characters: 很好, pinyin: hěn hǎo, meaning: very good}
  - {characters: 可以, pinyin: kěyǐ, meaning: may}
  - {characters: 小狗, pinyin: xiǎo gǒu, meaning: puppy}
  - {characters: 洗澡, pinyin: xǐzǎo, meaning: to bathe}
  - {characters: 我很好, pinyin: wǒ hěn hǎo, meaning: I am well}
  - {characters: 展览馆, pinyin: zhǎnlǎnguǎn, meaning: exhibition hall}
  - {characters: 不是, pinyin: bù shì, meaning: is not}
  - {characters: 不对, pinyin: bù duì, meaning: not right}
  - {characters: 不要, pinyin: bù yào, meaning: do not}
  - {characters: 不好, pinyin: bù hǎo, meaning: not good}
  - {characters: 不忙, pinyin: bù máng, meaning: not busy}
  - {characters: 不吃, pinyin: bù chī, meaning: not to eat}
  - {characters: 一样, pinyin: yīyàng, meaning: the same}
  - {characters: 一定, pinyin: yīdìng, meaning: certainly}
  - {characters: 一天, pinyin: yī tiān, meaning: one day}
  - {characters: 一直, pinyin: yīzhí, meaning: all along}
  - {characters: 一起, pinyin: yīqǐ, meaning: together}
  - {characters: 第一, pinyin: dì yī, meaning: first}
  - {characters: 十一, pinyin: shíyī, meaning: eleven}
