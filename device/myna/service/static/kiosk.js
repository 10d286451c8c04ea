// The kiosk page: words as they are heard, then what they meant and the answer, above what can be said next.

import { call, connect, on } from "./daemon.js";
import { byId, element, reporting, setText } from "./dom.js";
import { grammarPath, offerEditor } from "./editor.js";
import { wording } from "./labels.js";
import "./status.js";

const FORGET_MS = 30000; // so that the next person does not see this one's query
const ANSWER_MS = 15000; // a reply that comes later is not to the result on the screen
const RETRY_MS = 2000;
const SAME_TURN_SECONDS = 3; // what is refused so soon after a sentence leaves it standing
const SHORTEST_QUERY_SECONDS = 0.9; // a shorter sound may be a sneeze
const SMALLEST_FIT = 0.6;
const APOLOGIES = {
  incomplete: "Sorry, I heard only part of that.",
  too_long: "Sorry, that was too long.",
  withdrawn: "All right, I have dropped that. Please say it again.",
};

let state = {};
const described = new Map(); // what the daemon says of each grammar, and at which revision
let fetching = Promise.resolve();
let forgetting;

// All that is shown. A result also has the name of its `grammar`, and the time `shownAt`.
let result = null;
let partial = null; // covers the result until it turns out to be speech, or only a noise
let reply = null;
let notice = "";
let trigger = null; // of the open listen

const isFollowUp = () => Boolean(reply?.text) && (reply.examples.length > 0 || state.grammar !== state.grammars[0]);
const written = (text) => text.replace(/(?<=^| )i(?=[ ']|$)/g, "I");
const choices = (texts) => new Intl.ListFormat("en", { type: "disjunction" }).format(texts);

function apology({ reason, question, alternatives = [] }, words) {
  const rivals = question?.rivals.map((each) => words.value(question.slot, each)) ?? alternatives.map((each) => each.text);
  const offered = [...new Set(rivals)].filter(Boolean).slice(0, 3);
  if (reason === "ambiguous" && offered.length > 1) return `Did you mean ${choices(offered.map((text) => `“${text}”`))}?`;
  return question ? "Sorry, I missed one detail." : (APOLOGIES[reason] ?? "Sorry, I did not understand that.");
}

function invitation() {
  if (state.mode === "tones") return "Tone practice is going on.";
  if (trigger === "call" || trigger === "wake") return "I am listening.";
  if (state.mode === "wake") return `Say “${state.wake_phrase}” or tap Speak, and then talk to me.`;
  return state.mode === "push" ? "Tap Speak, and then talk to me." : "Just talk to me.";
}

function hint(phase, answer) {
  if (phase === "hearing" || !state.mode) return "";
  // Only a program can take a single detail for an answer.
  const again = phase === "rejected" && !answer && (result.question || result.reason === "ambiguous");
  const invites = phase === "idle" || (state.mode !== "always" && (phase === "rejected" || isFollowUp()));
  return [again && "Please say the whole sentence again.", invites && invitation()].filter(Boolean).join(" ");
}

function showMeaning({ intent, slots = {}, doubtful = [], slot: missing }, words) {
  const detail = (name, texts, isDoubtful) =>
    element(
      "div",
      isDoubtful ? { class: "doubtful" } : {},
      element("dt", {}, words.slot(name)),
      ...texts.map((text) => element("dd", {}, text)),
    );
  const details = Object.entries(slots).map(([name, given]) => {
    const mark = doubtful.includes(name) ? "?" : "";
    return detail(name, [given].flat().map((each) => words.value(name, each) + mark), mark);
  });
  setText("intent", intent ? words.intent(intent) : "");
  replaceIfChanged("slots", [...details, ...(missing ? [detail(missing, ["?"], true)] : [])]);
}

// Or a screen reader would say it again.
function replaceIfChanged(id, nodes) {
  const old = byId(id).children;
  if (nodes.length !== old.length || nodes.some((node, at) => !node.isEqualNode(old[at]))) byId(id).replaceChildren(...nodes);
}

// A long answer gets smaller type before it gets a scroll bar.
function fit() {
  const box = byId("query");
  for (let scale = 1; scale >= SMALLEST_FIT; scale -= 0.05) {
    box.style.setProperty("--fit", scale);
    if (box.scrollHeight <= box.clientHeight) break;
  }
}

function render() {
  const [grammar, first] = [described.get(state.grammar), described.get(state.grammars?.[0])];
  const shown = partial ?? result;
  const words = wording(described.get(shown?.grammar)?.labels);
  const phase = partial ? "hearing" : !result ? "idle" : result.status === "rejected" ? "rejected" : "understood";
  const answer = phase !== "hearing" || isFollowUp() ? reply?.text : "";
  const headings = {
    idle: () => (answer ? "" : grammar?.greeting || "How can I help?"),
    hearing: () => `${written(partial.text)} …`,
    understood: () => `“${written(result.text)}”`,
    rejected: () => (answer ? "" : apology(result, words)), // the kiosk's program has its own words for it
  };
  byId("kiosk").dataset.phase = phase;
  setText("title", (document.title = grammar?.title || first?.title || "Welcome"));
  setText("words", headings[phase]());
  showMeaning((phase === "rejected" ? result.question : shown) ?? {}, words);
  setText("raw", shown?.intent && `${shown.intent} ${JSON.stringify(shown.slots)}`); // beside the editor
  setText("reply", answer);

  const doubt = result?.doubtful?.length ? "Please check that I heard the marked part right." : "";
  const alert = phase === "hearing" ? "" : notice || doubt;
  setText("hint", alert || hint(phase, answer));
  byId("hint").classList.toggle("notice", Boolean(alert));

  const examples = reply?.examples.length ? reply.examples : (grammar?.examples ?? []);
  replaceIfChanged("examples", examples.map((text) => element("li", {}, text)));
  byId("recording").hidden = !state.keeps_refused_audio;
  byId("speak").hidden = state.mode !== "push" && state.mode !== "wake";
  byId("speak").classList.toggle("open", Boolean(trigger));
  setText("action", trigger ? "Done" : "Speak");
  fit();
}

function forgetLater() {
  clearTimeout(forgetting);
  forgetting = setTimeout(() => {
    [result, reply, notice] = [null, null, ""];
    render();
  }, FORGET_MS);
}

function showResult(latest, grammar) {
  [result, reply, notice] = [{ ...latest, grammar, shownAt: performance.now() }, null, ""];
  describe(grammar);
  forgetLater();
  render();
}

// A sneeze or a bystander leaves the screen as it is. Somebody's new question must not get the last one's answer.
function leavesStanding(refusal) {
  if (refusal.reason === "withdrawn" || refusal.question || refusal.reason === "ambiguous") return false;
  if (isFollowUp()) return true;
  const isBrief = refusal.end - refusal.start < SHORTEST_QUERY_SECONDS;
  return Boolean(result?.intent) && (isBrief || refusal.start - result.end < SAME_TURN_SECONDS);
}

// One call at a time leaves the daemon room for the kiosk's own program.
function describe(name) {
  async function fetchIt() {
    const { revision } = state;
    if (!state.grammars.includes(name)) return;
    if (described.get(name)?.revision !== revision) described.set(name, { ...(await call("GET", grammarPath(name))), revision });
    offerEditor(described.get(name).editable ? state : null, showResult);
    render();
  }
  fetching = fetching.then(fetchIt).catch(() => setTimeout(describe, RETRY_MS, name));
}

let heardWith; // the grammar of the open listen, which the kiosk's program may change before the listen closes

on("online", () => {
  for (const each of described.values()) each.revision = null; // a new daemon counts from the start
});
on("offline", () => (reply = null)); // the daemon sends it again if it still stands
on("state", (event) => {
  state = event;
  for (const name of new Set([state.grammar, state.grammars[0]])) describe(name);
});
on("listening", (event) => {
  [trigger, heardWith] = [event.trigger, state.grammar];
  if (trigger !== "speech") notice = "";
});
on("partial", (event) => (partial = { ...event, grammar: heardWith ?? state.grammar }));
on("ok amended rejected", (event) => {
  if (state.mode === "tones" || event.syllables) return;
  if (event.status === "rejected" && leavesStanding(event)) notice = "Sorry, I did not catch that last part.";
  else showResult(event, (event.status === "amended" ? result?.grammar : heardWith) ?? state.grammar);
});
on("no_speech", () => {
  if (trigger !== "call" && trigger !== "wake") return;
  notice = `I did not hear anything. ${state.mode === "always" ? "Please try again." : "Tap Speak to try again."}`;
  forgetLater();
});
on("cancelled", ({ reason }) => {
  if (reason !== "speaking" && reason !== "error") return;
  notice = "Sorry, I missed that. Please say it again.";
  forgetLater();
});
on("ok amended rejected no_speech cancelled offline", () => (partial = trigger = heardWith = null));
on("reply", (event) => {
  [reply, notice] = [event, ""];
  if (result && performance.now() - result.shownAt > ANSWER_MS) result = null;
  forgetLater();
});
on("state microphone listening partial ok amended rejected no_speech cancelled offline reply", render);
new ResizeObserver(fit).observe(byId("query"));

byId("speak").onclick = reporting(() => call("POST", trigger ? "/stop" : "/listen"));
connect();
