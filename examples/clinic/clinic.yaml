# A clinic's check-in. Try: myna grammar test examples/clinic/clinic.yaml examples/clinic/cases.yaml
language: en-GB # so that a date in numbers has its day first
intents:
  check_in:
    - "(i'm here|i have an appointment) to see {doctor} [at {time}]"
    - "i have an appointment (with {doctor} [at {time}]|at {time} [with {doctor}])"
    - check in
  give_code: "[my (booking|appointment) (code|number) is] {code}"
  give_birth_date: "[my date of birth is|i was born on|it's] {born}"
  spell_surname: "(my (surname|last name) is|it's) spelled {surname}"
  find_room: "(where is|how do i get to) (the {floor} floor|{place})"
  answer: "{agree}"
  help: [help, i need help, "(talk|speak) to (someone|a person|the receptionist)"]
slots:
  doctor: {file: doctors.csv}
  time: {type: time, range: ["07:30", "19:00"]} # opening hours, so "half past two" is 14:30
  code: {type: digits, length: 6}
  born: {type: date}
  surname: {type: letters, length: [2, 20]}
  floor: {type: ordinal, range: [1, 6]}
  agree: {type: yes_no}
  place:
    - {say: "[the] (x ray|radiology) [department]", value: radiology}
    - {say: "[the] MRI [scanner]", value: radiology}
    - {say: "[the] (A&E|emergency room)", value: emergency}
    - {say: the pharmacy, value: pharmacy}
    - {say: "the (toilet[s]|restroom)", value: toilets}
display:
  title: Clinic reception
  examples: [I'd like to check in, I'm here to see doctor Okafor, "Where is the pharmacy?", I need help]
  intents: {give_code: "", give_birth_date: "", spell_surname: "", answer: "", find_room: Directions}
  slots: {code: Booking code, born: Date of birth, agree: Your answer, doctor: With}
  values: {doctor: {D6: Doctor Nguyen}}
