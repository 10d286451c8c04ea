# English, apart from its types. The format is in docs/language-data.md.
filler: # phrases with a negation are here to be heard and refused
  before:
    - (hi|hello|hey) [there]
    - good (morning|afternoon|evening)
    - (please|okay|excuse me|let's see|i think|i guess)
    - (can|could|would) you
    - (can|could|may) (i|we) [please] [just]
    - ((i'd|we'd|i would) like|i [don't] (want|need)) to
  requests:
    - (can|could|may) (i|we) [please] [just] (have|get|order|grab|try)
    - (i'll|we'll|i will|i'm going to|i'm gonna|let me) [just] (have|get|take|try|do|go (with|for))
    - (i'd|we'd|i would|we would) [just] (like|love) [to (have|get|order|try)]
    - (i|we) [just|don't|do not] (want|need) [to (have|get|order|try)]
    - "[don't] (give|get|bring) (me|us)"
    - (i|we) (can't|won't|wouldn't|never) (have|take|want|like)
  after:
    - "[and] (that's (all|it|everything)|that is all|(that'll|that will) be all) [for (me|now|today)] [please|thanks|thank you]"
    - (please|if you can|if possible|for me) [thanks|thank you]
    - (thanks|thank you) [(very|so) much]
    - (that's|that is) (wrong|not (all|it|right))
  hesitations: [um, uh, er, erm, hmm, well, please]
  negations:
    [no, not, never, none, nothing, neither, nor, without, except, cannot, don't, doesn't, didn't, can't, won't, wouldn't,
     shouldn't, isn't, aren't, wasn't, haven't, dont, nope, wrong]
pronunciations: # as negations are said in quick speech
  {wouldn't: [W UH D N T, W UH D AH N, W UH D N], won't: W OW N}
letters:
  {a: EY, b: B IY, c: S IY, d: D IY, e: IY, f: EH F, g: JH IY, h: EY CH, i: AY, j: JH EY, k: K EY, l: EH L, m: EH M,
   n: EH N, o: OW, p: P IY, q: K Y UW, r: AA R, s: EH S, t: T IY, u: Y UW, v: V IY, w: D AH B AH L Y UW, x: EH K S,
   y: W AY, z: [Z IY, Z EH D]}
initialisms:
  # No vowel, or a start that no English word has.
  pattern: "[^aeiouy]+|(?![bcfgp][lr]|[cpstw]h|[dt][rw]|s[cklmnpqtw]|kn|wr|.y)[^aeiouy]{2}.*"
ordinals:
  {one: first, two: second, three: third, four: fourth, five: fifth, six: sixth, seven: seventh, eight: eighth,
   nine: ninth, ten: tenth, eleven: eleventh, twelve: twelfth, thirteen: thirteenth, fourteen: fourteenth,
   fifteen: fifteenth, sixteen: sixteenth, seventeen: seventeenth, eighteen: eighteenth, nineteen: nineteenth,
   twenty: twentieth, thirty: thirtieth, forty: fortieth, fifty: fiftieth, sixty: sixtieth, seventy: seventieth,
   eighty: eightieth, ninety: ninetieth, hundred: hundredth, thousand: thousandth, million: millionth}
readings:
  '([1-9]\d?)([1-9]\d)': \1 \2
  '([1-9]\d)0([1-9])': \1 oh \2
  '(1[1-9])00': \1 hundred
  '([\d,]+)\.(?P<digits>\d+)': \1 point \2
  '0\.(?P<digits>\d+)': point \1
  '([1-9]\d*)\.5': \1 and a half
  '-(\d+\.\d+)': (minus|negative) \1
  '(\d+)-(\d+)': \1 [to] \2
  '(\d\d?):00': \1 [o'clock|hundred]
  '(\d\d?):(0[1-9]|[1-5]\d)': \1 \2
  '(\d+)[/.-](\d+)[/.-](\d+)': \1 \2 \3
  '1[/\u2044]2': "[[and] a|one] half"
  '1[/\u2044]4': "[[and] a|one] quarter"
  '3[/\u2044]4': "[and] three quarters"
  '\$([\d,]+)': \1 (dollars|dollar)
  '£([\d,]+)': \1 (pounds|pound)
  '€([\d,]+)': \1 (euros|euro)
  '[$£€](\d+)\.(\d\d)': \1 [dollars|pounds|euros] \2
  '([\d.]+)oz': \1 (ounce|ounces)
  '([\d.]+)lbs?': \1 (pound|pounds)
  '([\d.]+)ml': \1 (milliliter|milliliters|mil|ml)
  '([\d.]+)l': \1 (liter|liters|l)
  '([\d.]+)kg': \1 (kilo|kilos|kilogram|kilograms)
  '([\d.]+)g': \1 (gram|grams|g)
  '°c': degrees [celsius]
  '°f': degrees [fahrenheit]
  '°': degrees|degree
  '&': and
  '\+': plus|and
  '%': percent
  '@': at
  '#': number
  '=': equals
  '/': "[slash]"
  'w/': with
  'w/o': without
rewrites: # make a made-up example read well; each is tried at the end of each word
  '\ba ((?:[aeio]|u(?!ni|s[eu])|hour)\S*)$': an \1
  '\ban ((?:[b-df-gj-np-tv-z]|h(?!our)|uni|us[eu]|eu|one\b)\S*)$': a \1
  '(\b(?:[2-9]|\d\d+) (?:(?!(?:to|for|and|with|at|of|an?)\b)[\w-]+ ){0,3}[\w-]*[^\Ws])$': \1s
  '(\b(?:[2-9]|\d\d+) (?:(?!(?:to|for|and|with|at|of|an?)\b)[\w-]+ ){0,3}\w*(?:ch|sh|x|ss))$': \1es
  '\b([2-9]|\d\d+) person$': \1 people
  '\b([2-9]|\d\d+) child$': \1 children
  '\bi((?:''\w+)?)$': I\1
