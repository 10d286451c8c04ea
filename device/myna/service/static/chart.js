// Draws pitch over the target shapes. The chart is 100 by 100, with a column for each syllable.

import { byId, shape } from "./dom.js";

const SEMITONES_EACH_WAY = 9;
const SYLLABLE_FRAMES = 32; // how long a syllable is taken to be until the attempt proves longer
const LIVE_STAYS_MS = 700;
const WIDEST_SHAPE = 36;

let fading;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const semitones = (hz, middleHz) => 12 * Math.log2(hz / middleHz);
const height = (value) => Math.min(98, Math.max(2, 50 - (50 * value) / SEMITONES_EACH_WAY));

// The left and right ends of a syllable's shape.
function span(place, count) {
  const [middle, width] = [((place + 0.5) * 100) / count, Math.min(WIDEST_SHAPE, 76 / count)];
  return [middle - width / 2, middle + width / 2];
}

// A null breaks the line.
function trace(values, [left, right], steps = values.length - 1) {
  const point = (value, at) => `${(values[at - 1] ?? null) === null ? "M" : "L"}${left + ((right - left) * at) / steps},${height(value)}`;
  return values.map((value, at) => (value === null ? "" : point(value, at))).join("");
}

function clearLive() {
  byId("live").removeAttribute("d");
}

export function drawCard({ card, syllables, middle_hz }) {
  const line = (values, place) => shape("path", { d: trace(values, span(place, card.syllables.length)) });
  const contours = syllables.map(({ contour_hz }) => contour_hz.map((hz) => semitones(hz, middle_hz)));
  byId("targets").replaceChildren(...card.syllables.map(({ target }) => target).map(line));
  byId("contours").replaceChildren(...contours.map(line));
  clearLive();
}

export function drawLive({ card, middle_hz }, hz) {
  const count = card.syllables.length;
  // Until the voice is known, the line starts where the target does.
  const middleHz = middle_hz ?? mean(hz.filter(Boolean).slice(0, 5)) / 2 ** (card.syllables[0].target[0] / 12);
  const values = hz.map((each) => (each ? semitones(each, middleHz) : null));
  const whole = [span(0, count)[0], span(count - 1, count)[1]];
  byId("live").setAttribute("d", trace(values, whole, Math.max(hz.length - 1, SYLLABLE_FRAMES * count)));
  clearTimeout(fading);
  fading = setTimeout(clearLive, LIVE_STAYS_MS);
}
