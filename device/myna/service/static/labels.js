// Words a result for a customer, with the labels that the daemon gives for its grammar.

const NO_LABELS = { intents: {}, slots: {}, values: {} };
const own = (table, name) => (table && Object.hasOwn(table, name) ? table[name] : undefined);

function dateText(value) {
  const [, year, month, day] = value.match(/^(\d{4}|-)-(\d\d)-(\d\d)$/) ?? [];
  const date = new Date(`${year === "-" ? 2000 : year}-${month}-${day}T00:00`);
  const parts = { day: "numeric", month: "long", year: year === "-" ? undefined : "numeric" };
  return isNaN(date) || !year ? value : date.toLocaleDateString(undefined, parts);
}

export function wording(labels = NO_LABELS) {
  // A group reads as one phrase, with its numbers first: "2 large coke".
  function groupText(group) {
    const parts = Object.entries(group).map(([slot, each]) => value(slot, each));
    const isNumber = (text) => /^\d+$/.test(text);
    return [...parts.filter(isNumber).map((text) => `${text} ×`), ...parts.filter((text) => !isNumber(text))].join(" ");
  }

  function value(slot, given) {
    if (Array.isArray(given)) return given.map((each) => value(slot, each)).join(", ");
    if (typeof given === "object") return groupText(given);
    const plain = typeof given === "boolean" ? (given ? "yes" : "no") : dateText(String(given));
    return own(own(labels.values, slot), given) ?? plain;
  }

  const intent = (name) => own(labels.intents, name) ?? name;
  const slot = (name) => own(labels.slots, name) ?? name;
  return { intent, slot, value };
}
