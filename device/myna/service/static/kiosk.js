// The kiosk page: words as they are heard, then what they meant, or what can be said instead.

import { call, connect, on } from "./daemon.js";
import { byId, element, reporting, setText } from "./dom.js";
import { grammarPath, offerEditor } from "./editor.js";
import "./status.js";

const FORGET_MS = 30000; // so that the next person does not see this one's query
const INVITATIONS = {
  always: "How can I help?",
  push: "Press Speak, then ask.",
  wake: "Say the wake phrase, then ask.",
  tones: "Tone practice is going on.",
};
const APOLOGIES = {
  incomplete: "Sorry, I heard only part of that.",
  too_long: "Sorry, that was too long.",
  withdrawn: "All right, I have dropped that. Please say it again.",
};

let state = {};
let settled; // what was shown before the sound in hand, which may be only a noise
let forgetting;
let fetching = Promise.resolve();

function show(phase, words) {
  byId("query").dataset.phase = phase;
  setText("words", words);
  if (phase !== "hearing") settled = [phase, words];
  if (phase !== "idle") forgetLater();
}

function forgetLater() {
  clearTimeout(forgetting);
  forgetting = setTimeout(forget, FORGET_MS);
}

function forget() {
  setText("reply", "");
  show("idle", INVITATIONS[state.mode]);
}

async function fetchExamples() {
  const grammar = state.grammar ? await call("GET", grammarPath(state.grammar)) : { examples: [] };
  byId("examples").replaceChildren(...grammar.examples.map((text) => element("li", {}, text)));
  offerEditor(grammar.editable ? state : null, showResult);
}

function askAbout({ slot, rivals }) {
  const choices = rivals.length > 1 && rivals.every((each) => typeof each !== "object") ? `: ${rivals.join(" or ")}` : "";
  return `Sorry, which ${slot.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase()}${choices}?`;
}

function showResult(result) {
  if (result.syllables) return;
  if (result.status === "rejected") {
    const apology = APOLOGIES[result.reason] ?? "Sorry, I did not understand that.";
    show("rejected", result.question ? askAbout(result.question) : apology);
    return;
  }
  const pair = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, [value].flat().join(", ")));
  byId("meaning").replaceChildren(...[["intent", result.intent], ...Object.entries(result.slots)].map(pair));
  setText("reply", "");
  show("understood", result.text);
}

on("state", (event) => {
  state = event;
  byId("speak").hidden = state.mode === "always" || state.mode === "tones";
  if (byId("query").dataset.phase === "idle") show("idle", INVITATIONS[state.mode]);
  // One call at a time leaves the daemon room for the kiosk's own program. If it fails, the old examples stay.
  fetching = fetching.then(fetchExamples).catch(console.warn);
});
on("listening", () => state.mode !== "tones" && show("hearing", "…"));
on("partial", ({ text }) => show("hearing", `${text} …`));
on("ok amended rejected", showResult);
on("no_speech cancelled offline", () => byId("query").dataset.phase === "hearing" && show(...settled));
on("reply", ({ text }) => {
  setText("reply", text);
  forgetLater();
});

byId("speak").onclick = reporting(() => call("POST", document.body.dataset.state === "listening" ? "/stop" : "/listen"));
connect();
