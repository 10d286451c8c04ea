"""A kiosk's own program. Run it beside: myna serve -g examples/tickets.yaml"""

import sys

from myna_client import DEFAULT_URL, Client

FARES = {"Leeds": 4, "York": 9, "Manchester": 12, "Birmingham": 30}
client = Client(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_URL, lists={("default", "station"): list(FARES)})


def say(text: str) -> None:
    print(text, flush=True)
    client.reply(text)  # with speak=True, it is also said aloud


for event in client.events():
    if event["status"] in ("ok", "amended") and "destination" in event.get("slots", {}):
        station, count = event["slots"]["destination"], event["slots"].get("count", 1)
        check = " Please check that I heard you right." if event["doubtful"] else ""
        say(f"{count} to {station}: {count * FARES[station]} pounds.{check}")
    elif event.get("reason") == "withdrawn":
        say("All right, not that.")
    elif event.get("question"):
        say(f"Sorry, I missed the {event['question']['slot']}. Please say it all again.")
    elif event["status"] == "microphone":
        print(f"The microphone is {event['state']}.", flush=True)
