# How the built-in types are said in Mandarin. The format is in docs/language-data.md.
types:
  date: "[<year>年]{1..12:month}月{1..31:day}[号|日]"
  time:
    - "<part_of_day>{1..12:hour}点[<minutes>]"
    - "<part_of_day>差<before>{1..12:hour}点"
    - "<part_of_day>{1..12:hour}点差<before>"
    - "[凌晨|下午|晚上]({0..0:hour}|{13..23:hour})点[<minutes>]"
  letters: {1: "{letter}"}
  ordinal: "[第]{number}"
  decimal: "[{minus:sign}]{number}[点{0..9:decimals}[{0..9:decimals}[{0..9:decimals}]]]"
  yes_no:
    yes: ["(是|对|好|行)[的|啊]", (可以|没错|没问题|正确|确认|确定|同意|当然|要|嗯)]
    no: ["不[是|对|好|行|要|用|可以|正确|同意][的|了]", (错了|错|没有|算了|否)]
rules:
  two_digits: "({early_tens:year}|{late_tens:year}){0..9:year}"
  year:
    - {say: "(一九<two_digits>|{late_tens:year}{0..9:year})", slots: {year: 1900}}
    - {say: "(二零<two_digits>|{early_tens:year}{0..9:year}|两千[零{1..9:year}])", slots: {year: 2000}}
  part_of_day:  # with no words for it, it may be either
    - {say: "[凌晨|早上|早晨]", slots: {from_hour: 0}}
    - {say: 上午, slots: {from_hour: 1}}
    - {say: 中午, slots: {from_hour: 10}}
    - {say: "[下午|傍晚]", slots: {from_hour: 12}}
    - {say: (晚上|夜里|半夜), slots: {from_hour: 17}}
  minutes: "(钟|整|{part:minute}|零{1..9:minute}[分]|{1..9:minute}分|{10..59:minute}[分])"
  before: "({quarter:minutes_before}|{1..29:minutes_before}分)"
slots:
  early_tens: [{say: 零, value: 0}, {say: 一, value: 10}, &twenty {say: 二, value: 20}, &thirty {say: 三, value: 30}]
  late_tens:
    [*twenty, *thirty, {say: 四, value: 40}, {say: 五, value: 50}, {say: 六, value: 60}, {say: 七, value: 70},
     {say: 八, value: 80}, {say: 九, value: 90}]
  quarter: &quarter {say: 一刻, value: 15}
  part: [*quarter, {say: 半, value: 30}, {say: 三刻, value: 45}]
  minus: {say: (负|零下), value: -1}
  letter: (A|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z)
