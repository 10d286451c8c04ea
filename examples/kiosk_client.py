"""A kiosk's own program. Run it beside: myna serve -g examples/tickets.yaml"""

import json
import sys
from typing import Any
from urllib.request import Request, urlopen

URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8573"
FARES = {"Leeds": 4, "York": 9, "Manchester": 12, "Birmingham": 30}


def put(path: str, body: Any) -> None:
    urlopen(Request(URL + path, json.dumps(body).encode(), method="PUT")).close()


def say(text: str) -> None:
    put("/mute", {"muted": True, "seconds": 10})  # so that the kiosk does not hear itself
    print(text, flush=True)  # speak here
    put("/mute", {"muted": False})


put("/grammars/default/slots/station", list(FARES))
for line in urlopen(URL + "/events"):
    event = json.loads(line.removeprefix(b"data:")) if line.startswith(b"data:") else {"status": ""}
    if event["status"] in ("ok", "amended") and "destination" in event.get("slots", {}):
        station, count = event["slots"]["destination"], event["slots"].get("count", 1)
        say(f"{count} to {station}: {count * FARES[station]} pounds.")
    elif event.get("reason") == "withdrawn":
        say("All right, not that.")
    elif event.get("question"):
        say(f"Sorry, which {event['question']['slot']}?")
    elif event["status"] == "rejected":
        say("Sorry. Try: how much is a ticket to York?")
    elif event["status"] == "microphone":
        print(f"The microphone is {event['state']}.", flush=True)
