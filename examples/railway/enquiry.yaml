# What a traveller may ask. A slot that is left out is asked for, with one of the other grammars.
language: en
intents:
  next_train:
    - "(when|what time) is the next train [to {station:destination}]"
  last_train:
    - "(when|what time) is the last train [to {station:destination}]"
  platform:
    - "which platform [for {station:destination}]"
  fare:
    - "how much is a ticket [to {station:destination}] [for {1..9:travellers} (person|people)]"
slots:
  station: [leeds]  # enquiry.py puts the timetable's stations here
display:
  title: Train enquiries
  slots: {destination: To}
