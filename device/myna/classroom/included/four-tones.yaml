# Five syllables, each in all four tones.
title: The four tones
items:
  - {characters: 妈, pinyin: mā, meaning: mum}
  - {characters: 麻, pinyin: má, meaning: hemp}
  - {characters: 马, pinyin: mǎ, meaning: horse}
  - {characters: 骂, pinyin: mà, meaning: to scold}
  - {characters: 八, pinyin: bā, meaning: eight}
  - {characters: 拔, pinyin: bá, meaning: to pull out}
  - {characters: 把, pinyin: bǎ, meaning: to hold}
  - {characters: 爸, pinyin: bà, meaning: dad}
  - {characters: 衣, pinyin: yī, meaning: clothes}
  - {characters: 姨, pinyin: yí, meaning: aunt}
  - {characters: 椅, pinyin: yǐ, meaning: chair}
  - {characters: 易, pinyin: yì, meaning: easy}
  - {characters: 汤, pinyin: tāng, meaning: soup}
  - {characters: 糖, pinyin: táng, meaning: sugar}
  - {characters: 躺, pinyin: tǎng, meaning: to lie down}
  - {characters: 烫, pinyin: tàng, meaning: scalding}
  - {characters: 屋, pinyin: wū, meaning: house}
  - {characters: 无, pinyin: wú, meaning: without}
  - {characters: 五, pinyin: wǔ, meaning: five}
  - {characters: 雾, pinyin: wù, meaning: fog}
