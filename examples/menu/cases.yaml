- text: two cokes and a large fries
  intent: order
  slots: {line: [{count: 2, item: D1}, {count: 1, size: large, item: S1}]}
- text: two large cokes and a fries
  intent: order
  slots: {line: [{count: 2, size: large, item: D1}, {count: 1, item: S1}]}
- text: Could I please have a cheeseburger with no onions, that's all
  intent: order
  slots: {line: {count: 1, item: B2, extra: no onions}}
- text: I think I'll go with mac and cheese and also a seven up
  intent: order
  slots: {line: [{count: 1, item: S3}, {count: 1, item: D3}]}
- text: a small coke, no, make that large, and fries
  intent: order
  slots: {line: [{count: 1, size: large, item: D1}, {count: 1, item: S1}]}
- text: a large coke, no, a lemonade
  intent: order
  slots: {line: {count: 1, item: D4}}
- {text: "no, make that large", intent: change, slots: {size: large}}
- {text: take off the onion rings, intent: remove, slots: {item: S2}}
- {text: "How much is a BLT?", intent: price, slots: {item: B6}}
- {text: "that's all, thanks", intent: pay}
# A case with no intent must be refused.
- text: I don't want a cheeseburger
- text: no fries
- text: a large tea
