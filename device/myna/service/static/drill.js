// The drill: the card, the verdicts and hints, and hearing the attempt again.

import { drawCard, drawLive } from "./chart.js";
import { call, on } from "./daemon.js";
import { byId, element, reporting, setText, showView } from "./dom.js";

const ECHO_SECONDS = 0.3; // the room goes on ringing after the loudspeaker stops
const OUTCOMES = { true: ["right", "✓", "Right"], false: ["wrong", "✗", "Wrong"], null: ["unclear", "?", "Unclear"] };

let drill = null; // its latest state, while this page runs one
let onEnded;
let playing;

const toneName = (tone) => (tone === 5 ? "neutral" : `tone ${tone}`);

function heading({ character, pinyin, written, expected }) {
  const change = expected.includes(written) ? [] : [element("small", { lang: "en" }, `say ${toneName(expected[0])}`)];
  return element("div", {}, element("b", {}, character), element("span", {}, pinyin, ...change));
}

function verdict({ correct, tone }) {
  const [kind, mark, word] = OUTCOMES[correct];
  const detail = correct === false ? `: heard ${toneName(tone)}` : "";
  return element("div", { class: kind, "aria-label": word + detail }, mark, element("span", {}, ` ${word}${detail}`));
}

function advice({ card, syllables, correct }) {
  const hints = syllables.flatMap(({ hint }, place) =>
    hint ? [element("p", {}, element("b", {}, `${card.syllables[place].pinyin} `), hint)] : [],
  );
  const meaning = card.meaning ? [element("i", {}, card.meaning), " — "] : [];
  return hints.length ? hints : [element("p", {}, ...meaning, correct ? "Well said." : "Say it aloud.")];
}

function render(state) {
  drill = state;
  setText("title", `${state.learner ?? "Guest"} · ${state.lesson}`);
  setText("warning", state.warning);
  if (!state.card) {
    setText("score", `Finished: ${state.right_first_time} of ${state.total} right the first time.`);
    showView("finished");
    return;
  }
  byId("card").style.setProperty("--syllables", state.card.syllables.length);
  byId("card").classList.toggle("crowded", state.card.syllables.length > 3);
  byId("syllables").replaceChildren(...state.card.syllables.map(heading));
  byId("verdicts").replaceChildren(...state.syllables.map(verdict));
  byId("advice").replaceChildren(...advice(state));
  drawCard(state);
  byId("hear").disabled = !state.attempts;
  byId("hear-corrected").disabled = !state.attempts || state.correct === true;
  Object.assign(byId("progress"), { max: state.total, value: state.done });
  setText("count", `${state.done} / ${state.total}`);
  setText("next", state.attempts ? "Next" : "Skip");
  if (document.activeElement.disabled) byId("next").focus();
}

// The daemon is muted meanwhile, or it would grade its own loudspeaker.
async function play(corrected) {
  playing?.pause();
  const address = URL.createObjectURL(await call("GET", `/drill/audio?corrected=${corrected}`));
  const audio = (playing = new Audio(address));
  await new Promise((resolve, reject) => {
    audio.oncanplaythrough = resolve;
    audio.onerror = () => reject(new Error("This browser cannot play the sound."));
  }).finally(() => URL.revokeObjectURL(address));
  await call("PUT", "/mute", { muted: true, seconds: audio.duration + 2 });
  audio.onended = reporting(() => call("PUT", "/mute", { muted: true, seconds: ECHO_SECONDS }));
  if (audio === playing) await audio.play();
}

export async function startDrill(lesson, learner, whenEnded) {
  await leaveDrill();
  render(await call("PUT", "/drill", { lesson, learner }));
  onEnded = whenEnded;
  showView("drill");
}

export async function leaveDrill() {
  if (!drill) return;
  drill = null;
  playing?.pause();
  await call("DELETE", "/drill");
}

function ended() {
  if (!drill) return;
  drill = null;
  onEnded();
}

on("drill", (state) => state.id === drill?.id && render(state));
on("drill_ended", ({ id }) => id === drill?.id && ended());
// After a break in the stream, the daemon may have restarted.
on("microphone", () => drill && call("GET", "/drill").then((state) => (state.id === drill?.id ? render(state) : ended()), ended));
// A sound that is not yet known to be speech does not cover a verdict.
on("pitch", ({ hz, listen }) => drill?.card && (listen || !drill.attempts) && drawLive(drill, hz));
on("rejected", () => drill?.card && setText("aside", "That did not sound like this item. Say it again."));
on("listening drill", () => setText("aside", ""));

byId("next").onclick = reporting(() => call("POST", "/drill/next"));
byId("hear").onclick = reporting(() => play(false));
byId("hear-corrected").onclick = reporting(() => play(true));
