# Mandarin, apart from its types. The format is in docs/language-data.md.
filler:
  before: [(你好|您好|请问|請問|那个|那個), "(请|請|麻烦[你]|麻煩[你])", (帮|幫)我]
  requests:
    - 我[不](想要|想|要)[买|買]
    - "[请|請](给|給)我[来|來]"
  after: ["(就这些|就这样|就這些|就這樣)[谢谢|謝謝]", "(谢谢|謝謝)[你]"]
  hesitations: [嗯, 呃]
  negations: [不, 没, 沒, 别, 別, 无, 無, 非, 勿, 未]
pronunciations:  # interjections whose readings in dictionaries are not syllables
  {嗯: en, 呣: mu, 呒: mu, 嘸: mu, 噷: hen}
letters:
  {a: ei, b: bi, c: xi, d: di, e: yi, f: ai fu, g: ji, h: [ai chi, ei qu], i: ai, j: [zhei, jie], k: kei, l: [ai le, ai lu],
   m: ai mu, n: en, o: ou, p: pi, q: qiu, r: [a er, a], s: ai si, t: ti, u: you, v: wei, w: da bu liu, x: ai ke si, y: wai,
   z: [zei, zi]}
readings:
  '([\d,]+)\.(?P<digits>\d+)': \1 点 \2
  '-(\d+\.\d+)': (负|零下) \1
  '(\d+)-(\d+)': \1 [到] \2
  '(\d\d?):00': \1 点
  '(\d\d?):(0[1-9]|[1-5]\d)': \1 点 \2 [分]
  '(\d{4})[/.-]0?(\d\d?)[/.-]0?(\d\d?)': \1 年 \2 月 \3 (日|号)
  '([\d.]+)%': 百分之 \1
  '¥([\d.]+)': \1 (元|块)
  '°c?': 度
  '&': 和
  '\+': 加
  '/': ""
codes: {usual: zh} # as other programs name it
