// The classroom page: pick a name, pick a lesson, practise.

import { call, connect } from "./daemon.js";
import { byId, element, reporting, setText, showView } from "./dom.js";
import { leaveDrill, startDrill } from "./drill.js";
import "./status.js";
import { askForPin, lock } from "./teacher.js";

let learner = null;

const choice = (handle, ...children) => element("button", { click: reporting(handle) }, ...children);

async function pickName() {
  lock();
  await leaveDrill();
  const { learners, warning } = await call("GET", "/drill/choices");
  byId("learners").replaceChildren(...learners.map((name) => choice(() => pickLesson(name), name)));
  byId("name").value = "";
  byId("name").toggleAttribute("data-first", !learners.length);
  setText("title", "Mandarin tones");
  setText("warning", warning);
  showView("names");
}

async function pickLesson(name) {
  learner = name;
  const { lessons } = await call("GET", "/drill/choices");
  const offer = ({ name, title, items }) =>
    choice(() => startDrill(name, learner, reporting(pickName)), title, element("small", {}, `${items} items`));
  byId("offered").replaceChildren(...lessons.map(offer));
  setText("title", learner ?? "Guest");
  showView("lessons");
}

byId("home").onclick = reporting(pickName);
byId("teacher-button").onclick = askForPin;
byId("newcomer").onsubmit = reporting(() => pickLesson(byId("name").value));
byId("guest").onclick = reporting(() => pickLesson(null));
byId("again").onclick = reporting(() => pickLesson(learner));
addEventListener("keydown", ({ key }) => key === "Escape" && byId("home").click());
addEventListener("pagehide", leaveDrill);
connect();
byId("home").click();
