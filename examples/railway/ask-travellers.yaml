# The answer to "How many are travelling?"
language: en
intents:
  answer: ["{1..9:travellers} [person|people]"]
  cancel: [cancel, never mind]
display:
  intents: {answer: ""}
  examples: [one person, two people, five, cancel]
