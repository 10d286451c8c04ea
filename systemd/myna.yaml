# Settings of `myna serve`. The values shown behind a # are defaults or examples.
# `sudo systemctl reload myna` takes up changes here and in the grammars; addresses and ports need a restart.
# Paths are relative to this file.

# Part of the microphone's name, as `myna doctor` lists it. Left out, it is the system's default, which for a service
# is often not the one you mean. `none` serves posted audio only.
# microphone: USB

# The one channel to listen to, counted from 0. Set it for an array that also gives what its loudspeaker plays.
# channel: 0

# always: listen all the time.        push: listen after each call to /listen.
# wake: listen after the wake phrase. tones: grade Mandarin tones.
mode: always

# The first is in use at the start; the API chooses among them. `grammar: FILE` is short for one named default.
grammars:
  tickets: tickets.yaml

# A shipped model's name or a model's folder. Left out, each grammar's language picks a shipped one.
# model: en
# tone_model: cmn

# Results with less confidence are rejected.
# threshold: 0.6

# Above 1, results list so many sentences in all, for "did you mean". At most 16.
# nbest: 1

# The silences that end an utterance, in seconds; docs/recognition.md explains each.
# pauses: {closed: 0.12, falling: 0.5, open: 1.2, inner: 2, stray: 0.6, amend: 3}

# How long a listen waits for speech to start, after a call or the wake phrase.
# listen_seconds: 8

# Three syllables or more work best. A higher threshold gives fewer false wakes and more misses.
# wake_phrase: hey myna
# wake_pronunciations: {myna: M AY N AH}
# wake_threshold: 0.75

# For replies with "speak": true, which need: sudo apt install alsa-utils espeak-ng
# The voice is one of espeak-ng's, or the .onnx file of a Piper voice. Left out, the grammar's language picks one.
# The loudspeaker is a name from `aplay -L`, such as plughw:CARD=Headphones.
# voice: en-gb
# loudspeaker: default

# A folder in which to keep the audio of refused speech, for `myna-train review`. Left out, no audio is ever stored.
# The oldest clips go when there are more megabytes, or when they are older than the days. Tell your customers first.
# refused_audio: /var/lib/myna/refused
# refused_megabytes: 50
# refused_days: 30

# Lets whoever can open the kiosk page rewrite the grammars. Turn it off again before the public arrives.
# grammar_editing: false

# The folder for learners' progress and the teacher's lessons; a change needs a restart. The teacher's view stays shut
# until it has a PIN of 6 to 12 digits (docs/classroom.md).
# classroom: /var/lib/myna/classroom
# teacher_pin: DIGITS

# The API. Without a token it answers only root, the daemon's own user and the group myna-clients. With one it answers
# whoever has the token. Any address but loopback needs one, and under systemd an IPAddressAllow line (docs/service.md).
# host: 127.0.0.1
# port: 8573
# token: the-output-of-openssl-rand-hex-16

# Web pages served from elsewhere that may call the API.
# allowed_origins: ["http://localhost:3000"]

# Speech to text for Home Assistant. It is off until it has a port. The protocol has no password, so only the listed
# addresses or networks may connect, and from this machine only the accounts above.
# wyoming_host: 127.0.0.1
# wyoming_port: 10300
# wyoming_allowed: [127.0.0.1]
