// The header of both pages: whether Myna is listening, how loud the room is, and a lost microphone.

import { NOT_ANSWERING, on } from "./daemon.js";
import { byId, setText } from "./dom.js";

const FAULTS = {
  lost: "The microphone is lost. Check that it is plugged in.",
  off: "No microphone is configured.",
};
const WAITING = { always: "Ready", tones: "Ready", push: "Waiting", wake: "Waiting" };

let state = {};
let microphone = "opening";
let listening = false;

function summary() {
  if (microphone === "offline") return ["deaf", "Not connected"];
  if (microphone !== "open") return ["deaf", microphone === "opening" ? "Starting" : "No microphone"];
  if (state.speaking) return ["speaking", "Speaking"];
  if (state.muted) return ["muted", "Not listening"];
  return listening ? ["listening", "Listening"] : ["ready", WAITING[state.mode]];
}

on("state microphone offline listening ok amended rejected no_speech cancelled", (event) => {
  if (event.status === "state") state = event;
  else listening = event.status === "listening";
  if (event.status === "microphone" || event.status === "offline") {
    microphone = event.state ?? "offline";
    setText("fault", event.state ? FAULTS[event.state] : event.message);
  }
  const [kind, words] = summary();
  document.body.dataset.state = kind;
  setText("state", words);
  if (kind !== "ready" && kind !== "listening") byId("level").value = byId("level").min;
});

// The banner says it while it is true.
on("online offline", () => byId("problem").textContent === NOT_ANSWERING && setText("problem", ""));
on("level", ({ dbfs }) => (byId("level").value = dbfs));
