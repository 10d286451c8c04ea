- text: Hello, I'm here to see doctor Okafor at half past two
  intent: check_in
  slots: {doctor: D1, time: "14:30"}
- text: I have an appointment at 9:15 with doctor Łukasz Nowak
  intent: check_in
  slots: {time: "09:15", doctor: D2}
- {text: I have an appointment with doctor Nguyen, intent: check_in, slots: {doctor: D6}}
- {text: I'm here to see doctor Mary Smith, intent: check_in, slots: {doctor: D5}}
- {text: I'd like to check in please, intent: check_in}
- {text: my booking code is oh double four seven double two, intent: give_code, slots: {code: "044722"}}
- {text: I was born on the fifth of March nineteen eighty four, intent: give_birth_date, slots: {born: 1984-03-05}}
- {text: 5/3/1984, intent: give_birth_date, slots: {born: 1984-03-05}}
- {text: my surname is spelled h a double l, intent: spell_surname, slots: {surname: HALL}}
- {text: where is the 3rd floor, intent: find_room, slots: {floor: 3}}
- {text: "Excuse me, how do I get to A and E?", intent: find_room, slots: {place: emergency}}
- {text: that's not right, intent: answer, slots: {agree: false}}
- {text: yes please, intent: answer, slots: {agree: true}}
# A case with no intent must be refused.
- text: I'm here to see doctor Smith # there are two
- text: I was born on the thirtieth of February nineteen eighty
- text: my booking code is four four seven two two
- text: I don't want to check in
