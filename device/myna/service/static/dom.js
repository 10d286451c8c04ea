// Builds elements. Text only ever becomes a text node, so no name or lesson can become markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, []);

export function setText(id, text) {
  const node = byId(id);
  if (node.textContent !== (text ?? "")) node.textContent = text ?? ""; // or a screen reader would say it again
}

// Shows one of the page's <main> elements and takes the keyboard there.
export function showView(id) {
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== id;
  setText("problem", "");
  (byId(id).querySelector("[data-first]") ?? byId(id).querySelector("button"))?.focus();
}

// Wraps a handler so that its failure is shown to the person.
export const reporting =
  (handle, id = "problem") =>
  async (event) => {
    if (event?.type === "submit") event.preventDefault();
    setText(id, "");
    try {
      await handle(event);
    } catch (error) {
      setText(id, error.message);
    }
  };
