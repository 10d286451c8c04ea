// The teacher's view. The PIN is kept in memory only, and sent with each call.

import { call } from "./daemon.js";
import { byId, element, reporting, setText, showView } from "./dom.js";

const IDLE_LOCK_MS = 300000;
const TONES = ["1", "2", "3", "4", "neutral"];
const MOST_CONFUSIONS = 3;

let pin = "";
let locking;
let chosen = null; // a learner's name, or null for the class

function teacherCall(method, path, body) {
  return call(method, `/teacher/${path}`, body, { "Teacher-Pin": pin });
}

function stayOpen() {
  clearTimeout(locking);
  if (pin) locking = setTimeout(() => byId("home").click(), IDLE_LOCK_MS);
}

export function lock() {
  pin = byId("pin").value = "";
  chosen = null;
  stayOpen();
  byId("teacher").hidden = true;
  for (const id of ["rows", "whose", "confused", "confusions", "known", "added"]) byId(id).replaceChildren();
}

export function askForPin() {
  setText("title", "Teacher");
  showView("lock");
}

const percent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");
const sum = (values) => values.reduce((total, value) => total + value, 0);
const row = (first, cells) => element("tr", {}, element("th", { scope: "row" }, first), ...cells);

function confusionTable(confusions) {
  const cell = (count, wanted, heard) => {
    const node = element("td", { class: wanted === heard ? "right" : "wrong" }, count || "");
    node.style.setProperty("--share", count / (sum(confusions[wanted]) || 1));
    return node;
  };
  return [
    row("heard →", TONES.map((tone) => element("th", { scope: "col" }, tone))),
    ...confusions.map((counts, wanted) => row(`asked ${TONES[wanted]}`, counts.map((count, heard) => cell(count, wanted, heard)))),
  ];
}

function commonestConfusions(confusions) {
  const pairs = confusions.flatMap((counts, wanted) => counts.map((count, heard) => ({ count, wanted, heard })));
  const worst = pairs.filter(({ count, wanted, heard }) => count && wanted !== heard).sort((a, b) => b.count - a.count);
  const words = worst.slice(0, MOST_CONFUSIONS).map(({ count, wanted, heard }) => `${TONES[wanted]} said as ${TONES[heard]} (${count})`);
  return words.length ? `Most confused: ${words.join(", ")}` : "No tones confused.";
}

function removeButton(name) {
  const remove = async () => {
    if (!confirm(`Remove the lesson ${name}? The learners' results stay.`)) return;
    await teacherCall("DELETE", `lessons/${encodeURIComponent(name)}`);
    await refresh();
    byId("add-lesson").focus();
  };
  return element("button", { click: reporting(remove), "aria-label": `Remove ${name}` }, "Remove");
}

function showDetail(report, figures) {
  chosen = figures.name ?? null;
  const people = chosen === null ? report.learners.length : 1;
  const known = ({ name, title, items, own }, place) =>
    element(
      "li",
      {},
      element("span", {}, title),
      ...(own ? [removeButton(name)] : []),
      element("progress", { max: items * people || 1, value: figures.known_items[place], "aria-label": title }),
      element("small", {}, `${percent(figures.known_items[place], items * people)} known`),
    );
  const broken = ([name, message]) => element("li", { class: "wrong" }, element("span", {}, message), removeButton(name));
  setText("whose", chosen ?? "Whole class");
  setText("confused", commonestConfusions(figures.confusions));
  byId("confusions").replaceChildren(...confusionTable(figures.confusions));
  byId("known").replaceChildren(...report.lessons.map(known), ...Object.entries(report.mistakes).map(broken));
  byId("delete").disabled = chosen === null;
  const place = report.learners.indexOf(figures) + 1;
  byId("rows").querySelectorAll("button").forEach((button, at) => (button.ariaPressed = at === place));
}

async function refresh() {
  const report = await teacherCall("GET", "report");
  const person = (figures) => {
    const { name, attempts, right, recent_attempts, recent_right, last_unix_time } = figures;
    const seen = last_unix_time ? new Date(last_unix_time * 1000).toLocaleDateString([], { month: "short", day: "numeric" }) : "";
    const cells = [attempts, percent(right, attempts), percent(recent_right, recent_attempts), seen];
    const button = element("button", { click: () => showDetail(report, figures) }, name ?? "Whole class");
    return row(button, cells.map((text) => element("td", {}, text)));
  };
  byId("rows").replaceChildren(...[report.class, ...report.learners].map(person));
  showDetail(report, report.learners.find(({ name }) => name === chosen) ?? report.class);
  setText("warning", report.warning);
}

function key(label, press, attributes = {}) {
  // Not in the keyboard's order, for it has digits of its own.
  const click = () => (byId("pin").value = press(byId("pin").value));
  return element("button", { type: "button", tabindex: -1, click, ...attributes }, label);
}

const digit = (label) => key(label, (typed) => typed + label);
byId("keypad").prepend(...[..."123456789"].map(digit), key("←", (typed) => typed.slice(0, -1), { "aria-label": "Erase" }), digit("0"));

byId("pin-form").onsubmit = reporting(async () => {
  pin = byId("pin").value;
  byId("pin").value = "";
  await refresh();
  showView("teacher");
  stayOpen();
});
for (const activity of ["pointerdown", "keydown"]) byId("teacher").addEventListener(activity, stayOpen);

byId("export").onclick = reporting(async () => {
  const href = URL.createObjectURL(await teacherCall("GET", "export.csv"));
  element("a", { href, download: "myna-progress.csv" }).click();
  URL.revokeObjectURL(href);
});
byId("add-lesson").onclick = () => byId("lesson-file").click();
byId("lesson-file").onchange = reporting(async ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again once it is mended
  setText("added", "");
  const { title, items } = await teacherCall("PUT", `lessons/${encodeURIComponent(file.name)}`, file);
  await refresh();
  setText("added", `Added ${title}: ${items} items.`);
});
byId("delete").onclick = reporting(async () => {
  if (!confirm(`Delete ${chosen} and all their results? This cannot be undone.`)) return;
  await teacherCall("DELETE", "learner", { name: chosen });
  await refresh();
  byId("export").focus();
});
