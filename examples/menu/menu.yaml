# A fast-food counter. Try: myna grammar test examples/menu/menu.yaml examples/menu/cases.yaml
language: en
intents:
  order: "[i'd like|can i have] <lines>"
  remove: "(remove|take off|cancel) [the] {item}"
  change: <change> # said by itself, after the kiosk has read the order back
  price: "how much (is|are) [a|an|the] [{size}] {item}"
  pay: [that's all, that's it, "(pay|check out) [now]"]
  start_again: [start again, start over, cancel (my|the) order]
rules:
  lines: "{line} [[and] <lines>|<replacement>]"
  change:
    correction: "[no|sorry|actually] make (that|it) ([a] {size}|{amount:count})"
  replacement:
    correction: "(no|sorry) [i mean] {line}"
slots:
  line:
    group: {say: "[{count}] [{size}] {item} [{extra}] [<change>]", slots: {count: 1}}
  count: [{say: (a|an), value: 1}, {range: [1, 9]}]
  amount: {range: [1, 9]}
  size: [small, {say: (medium|regular), value: medium}, large]
  item: {file: menu.csv}
  extra:
    - {say: "(without|[with] no) ice", value: no ice}
    - {say: "(without|[with] no) onion[s]", value: no onions}
    - {say: "with [extra] cheese", value: extra cheese}
skip_words: [also, maybe]
display:
  title: Order here
  greeting: What would you like?
  examples: [Two cheeseburgers and a large coke, "How much is a BLT?", Take off the fries, That's all]
  intents: {order: "", remove: Take off, change: Change the last item, pay: Ready to pay}
  slots: {line: You asked for, count: How many}
