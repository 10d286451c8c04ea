// The integrator's panel: edit a grammar, and try it by voice or by text.

import { call, on } from "./daemon.js";
import { byId, element, reporting } from "./dom.js";

const TYPING_PAUSE_MS = 600;
const CHANGED_ON_DISK = 412;

export const grammarPath = (name) => `/grammars/${encodeURIComponent(name)}`;

const source = byId("source");
let state;
let showResult;
let grammar; // the name of the one in the editor
let version; // of the file from which the text came
let lent = null; // while the kiosk listens for the grammar in the editor: which that is, and which was `before`
let revision; // the daemon's, when the findings were made
let faults = null; // why the daemon did not take the text
let typing;
let working = Promise.resolve();

const isOpen = () => !byId("editor").hidden;
const isShown = (text) => text.replaceAll(/\r\n?/g, "\n") === source.value;
const draftKey = () => `draft ${grammar}`;
// One at a time, so that the last edit is the one that stays.
const inTurn = (job) => (working = working.then(job).catch((error) => list([mistake(error.message)])));
const list = (notes) => byId("findings").replaceChildren(...notes);

// `latest` is the daemon's state, or null when the configuration does not allow editing.
export function offerEditor(latest, onResult) {
  const switched = state?.grammar !== latest?.grammar;
  [state, showResult] = [latest, onResult];
  byId("edit").hidden = !state;
  if (!state) return setOpen(false);
  if (switched && lent?.name !== state.grammar) lent = null; // the kiosk's program has chosen for itself
  // That program may switch grammars in mid-dialogue; the editor stays with the one being edited.
  const shown = isOpen() ? grammar : state.grammar;
  byId("grammars").replaceChildren(...state.grammars.map((name) => new Option(name, name, false, name === shown)));
  if (isOpen() && (switched || revision !== state.revision)) inTurn(refresh);
  revision = state.revision;
}

function setOpen(open) {
  byId("editor").hidden = !open;
  byId("edit").ariaExpanded = open;
}

function selectLine(number) {
  const lines = source.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  source.focus();
  source.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  source.scrollTo(0, number * parseFloat(getComputedStyle(source).lineHeight) - source.clientHeight / 2);
}

function note(kind, text, label, click) {
  return element("li", { class: kind }, ...(label ? [element("button", { type: "button", click }, label)] : []), text);
}

const noteAt = (kind, text, line) => note(kind, text, line && `line ${line}`, () => selectLine(line));

function mistake(message) {
  const [, line, cause] = message.match(/^.*?:(\d+): (.*)/) ?? [null, null, message];
  return noteAt("mistake", `✗ ${cause}`, Number(line));
}

function standing({ text, file }) {
  if (!isShown(text)) return note("mistake", "✗ This text is not in use.", "Use it", () => apply());
  return note("fine", isShown(file.text) ? "✓ Saved, and in use." : "✓ In use, but not saved.");
}

function showFindings(found) {
  const { file, guesses, unused, warnings } = found;
  if (isShown(file.text)) version = file.version;
  if (isShown(file.text)) sessionStorage.removeItem(draftKey());
  const changed = "The file has changed since this text was read from it.";
  const elsewhere = `The kiosk is listening for ${state.grammar}.`;
  list([
    ...(faults ?? [standing(found)]),
    ...(version === file.version ? [] : [note("mistake", changed, "Overwrite it", () => apply(true, file.version))]),
    ...(state.grammar === grammar ? [] : [note("guess", elsewhere, "Try this one by voice", reporting(borrow))]),
    ...(isShown(found.text) ? guesses : []).map(({ word, phones, line }) => noteAt("guess", `guessed ${word}: ${phones}`, line)),
    ...unused.map((name) => note("guess", `${name} is never used`)),
    ...warnings.map((text) => note("guess", text)),
  ]);
}

const fetchSource = (name = grammar) => call("GET", `${grammarPath(name)}/source`);
const refresh = async () => typing || showFindings(await fetchSource());

// Typed text outlives the panel and the page, until it is saved or given up.
const keepDraft = () => sessionStorage.setItem(draftKey(), JSON.stringify({ text: source.value, version }));

async function put(save, overwritten) {
  const text = source.value;
  try {
    const found = await call("PUT", `${grammarPath(grammar)}/source?save=${save}&version=${overwritten ?? version}`, text);
    if (save) version = found.file.version;
    faults = null;
    if (!typing) showFindings(found);
  } catch (error) {
    const notes = error.message.split("\n").map(mistake);
    faults = error.status === 400 ? notes : null;
    await refresh();
    if (!faults) byId("findings").prepend(...(error.status === CHANGED_ON_DISK ? [mistake("Not saved.")] : notes));
  }
}

function apply(save = false, overwritten = null) {
  clearTimeout(typing);
  typing = null;
  return inTurn(() => put(save, overwritten));
}

async function borrow() {
  lent = { name: grammar, before: state.grammar };
  await call("PUT", "/grammar", { name: grammar });
}

async function giveBack() {
  const name = lent?.before;
  lent = null;
  if (name) await call("PUT", "/grammar", { name }, {}, { keepalive: true });
}

async function leave() {
  await (typing ? apply() : working);
  await giveBack();
}

// Looking changes nothing in the daemon.
async function load(name) {
  const found = await fetchSource(name);
  [grammar, faults] = [name, null];
  ({ text: source.value, version } = JSON.parse(sessionStorage.getItem(draftKey())) ?? found);
  showFindings(found);
}

byId("edit").onclick = reporting(async () => {
  const opening = !isOpen();
  if (opening) await load(byId("grammars").value);
  setOpen(opening);
  if (opening) source.focus();
  else await leave();
});
byId("grammars").onchange = reporting(async ({ target: { value: name } }) => {
  await leave();
  await load(name);
  byId("grammars").value = name;
});
source.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(apply, TYPING_PAUSE_MS);
  keepDraft();
};
byId("save").onclick = () => apply(true);
byId("revert").onclick = () => {
  inTurn(async () => ({ text: source.value, version } = (await fetchSource()).file));
  apply();
};
byId("try").onsubmit = reporting(async () => {
  await (typing ? apply() : working);
  showResult(await call("POST", `${grammarPath(grammar)}/parse`, { text: byId("typed").value }), grammar);
});
on("offline", () => {
  revision = null;
  if (isOpen() && !faults) list([mistake("This text may no longer be in use.")]);
});
addEventListener("pagehide", giveBack);
