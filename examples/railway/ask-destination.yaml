# The answer to "Where are you going?"
language: en
intents:
  answer: ["[to] {station:destination} [please]"]
  cancel: [cancel, never mind]
slots:
  station: [leeds]  # enquiry.py puts the timetable's stations here
display:
  intents: {answer: ""}
  slots: {destination: To}
