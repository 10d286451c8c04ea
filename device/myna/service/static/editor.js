// The integrator's panel: edit the grammar in use, and try it by voice or by text.

import { call } from "./daemon.js";
import { byId, element, reporting } from "./dom.js";

const TYPING_PAUSE_MS = 600;

export const grammarPath = (name) => `/grammars/${encodeURIComponent(name)}`;

const source = byId("source");
let grammar; // the name of the one in the editor
let original;
let showResult;
let typing;
let applying = Promise.resolve();

// `state` is null when the configuration does not allow editing.
export function offerEditor(state, onResult) {
  showResult = onResult;
  byId("edit").hidden = !state;
  if (!state) return setOpen(false);
  // The kiosk's program may switch grammars in mid-dialogue; the editor stays with the one being edited.
  const shown = byId("editor").hidden ? state.grammar : grammar;
  byId("grammars").replaceChildren(...state.grammars.map((name) => new Option(name, name, false, name === shown)));
}

function setOpen(open) {
  byId("editor").hidden = !open;
  byId("edit").ariaExpanded = open;
}

function selectLine(number) {
  const lines = source.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  source.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  source.focus();
}

function note(kind, text, line) {
  const link = line ? [element("button", { type: "button", click: () => selectLine(line) }, `line ${line}`)] : [];
  return element("li", { class: kind }, ...link, text);
}

function mistake(message) {
  const [, line, cause] = message.match(/^.*?:(\d+): (.*)/) ?? [null, null, message];
  return note("mistake", `✗ ${cause}`, Number(line));
}

async function findings(name, text, save) {
  try {
    const { guesses, unused } = await call("PUT", `${grammarPath(name)}/source?save=${save}`, text);
    return [
      note("fine", save ? "✓ Saved, and in use." : "✓ In use. Say or type a sentence."),
      ...guesses.map(({ word, phones, line }) => note("guess", `guessed ${word}: ${phones}`, line)),
      ...unused.map((name) => note("guess", `${name} is never used`)),
    ];
  } catch (error) {
    return error.message.split("\n").map(mistake);
  }
}

// One at a time, so that the last edit is the one that stays.
function apply(save = false) {
  const [name, text] = [grammar, source.value];
  clearTimeout(typing);
  typing = null;
  applying = applying.then(async () => byId("findings").replaceChildren(...(await findings(name, text, save))));
  return applying;
}

async function load() {
  if (typing) await apply();
  const name = byId("grammars").value;
  source.value = original = (await call("GET", `${grammarPath(name)}/source`)).text;
  grammar = name;
  await call("PUT", "/grammar", { name });
  await apply();
}

byId("edit").onclick = reporting(async () => {
  const opening = byId("editor").hidden;
  if (opening) await load();
  setOpen(opening);
  if (opening) source.focus();
});
byId("grammars").onchange = reporting(load);
source.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(apply, TYPING_PAUSE_MS);
};
byId("save").onclick = () => apply(true);
byId("revert").onclick = () => {
  source.value = original;
  apply();
};
byId("try").onsubmit = reporting(async () => {
  await (typing ? apply() : applying);
  showResult(await call("POST", `${grammarPath(grammar)}/parse`, { text: byId("typed").value }));
});
