# How the built-in types are said in English. The format is in docs/language-data.md.
types:
  date:
    - "[<weekday>] {month} [the] {nth:day} [[of] (<year>|<short_year>)]"
    - "[<weekday>] [the] ({nth:day}|{1..31:day}) [of] {month} [<year>|<short_year>]"
    # "May nineteen eighty four" has no day.
    - "[<weekday>] {month} ({1..31:day} [<year>]|({1..18:day}|{21..31:day}) <short_year>)"
    - "<in_numbers> (<year>|<short_year>)"
  time:
    - "{1..12:hour} [o'clock|<minutes>] <half_of_day>"
    - "(<past>|<to>) {1..12:hour} <half_of_day>"
    - "({13..23:hour}|<zero> {0..9:hour}) (<minutes>|hundred [hours]|o'clock)"
    - "{10..12:hour} hundred [hours]"
    - "[<past>|<to>|twelve] {noon:hour}"
  digits: {1: "{0..9:symbol}", 2: "double {0..9:symbol}", 3: "triple {0..9:symbol}"}
  letters: {1: "({letter}|{u})", 2: "double {letter}"}  # "double u" is W
  ordinal: "{number}"
  decimal:
    - "[{minus:sign}] {number} [point <decimals>|and {fraction:decimals}]"
    - "[{minus:sign}] ([nought] point <decimals>|{fraction:decimals})"
  yes_no:
    yes:
      - "(yes|yeah|yep|yup) [it is|i do|i am|<right>]"
      - (sure|okay|all right|of course|absolutely|certainly|definitely|go ahead|i agree|i do|i am|sounds good|<right>)
    no:
      - "(no|nope|nah) [it isn't|it's not|i don't|i'm not|<wrong>]"
      - (not really|not at all|not now|(absolutely|certainly|definitely|of course) not|i don't [think so|agree]|i'm not|<wrong>)
rules:
  weekday: (monday|tuesday|wednesday|thursday|friday|saturday|sunday)
  zero: (oh|zero)
  two_digits: "(<zero> {1..9:year}|{10..99:year})"
  year:
    - {say: nineteen (<two_digits>|hundred), slots: {year: 1900}}
    - {say: "(twenty <two_digits>|two thousand [[and] {1..99:year}])", slots: {year: 2000}}
  short_year:  # from 20 to 39 it may be in either century
    - {say: "{20..99:year}", slots: {year: 1900}}
    - {say: "(<zero> {0..9:year}|{10..39:year})", slots: {year: 2000}}
  month_number: "([<zero>] {1..9:month}|{10..12:month})"
  day_number: "([<zero>] {1..9:day}|{10..31:day})"
  in_numbers: (<month_number> <day_number>|<day_number> <month_number>)
  minutes: "(<zero> {1..9:minute}|{10..59:minute})"
  past: "({quarter:minute}|{half:minute}|{1..29:minute} [minute|minutes]) (past|after)"
  to: "({quarter:minutes_before}|{1..29:minutes_before} [minute|minutes]) (to|before|till)"
  half_of_day:  # with no words for it, it may be either
    - {say: "[AM|a m|(in the|this) morning]", slots: {from_hour: 0}}
    - {say: "[PM|p m|(in the|this) (afternoon|evening)]", slots: {from_hour: 12}}
    - {say: (at night|tonight), slots: {from_hour: 17}}
  decimals: "({0..9:decimals} [{0..9:decimals} [{0..9:decimals}]]|{10..99:decimals})"
  right: "[that's|that is|it's] (right|correct)|(that's|that is) (fine|it|me)"
  wrong: "[that's|that is|it's] (wrong|incorrect|not (right|correct))|(that's not|that isn't) (it|me)|that isn't (right|correct)"
slots:
  month:
    [{say: january, value: 1}, {say: february, value: 2}, {say: march, value: 3}, {say: april, value: 4},
     {say: may, value: 5}, {say: june, value: 6}, {say: july, value: 7}, {say: august, value: 8},
     {say: september, value: 9}, {say: october, value: 10}, {say: november, value: 11}, {say: december, value: 12}]
  nth: {type: ordinal, range: [1, 31]}
  noon: [{say: (noon|midday), value: 12}, {say: midnight, value: 0}]
  quarter: {say: "[a] quarter", value: 15}
  half: {say: half, value: 30}
  minus: {say: (minus|negative), value: -1}
  fraction: [{say: a half, value: 5}, {say: a quarter, value: 25}, {say: three quarters, value: 75}]
  letter: [(A|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|V|W|X|Y|Z), {say: zed, value: Z}]
  u: U
regions:
  us: {rules: {in_numbers: <month_number> <day_number>}}
  gb: &day_first {rules: {in_numbers: <day_number> <month_number>}}
  au: *day_first
  ie: *day_first
  in: *day_first
  nz: *day_first
