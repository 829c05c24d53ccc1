// A slider, with a field in which any value can be typed.

import { brief, make, round, write } from "./dom.js";
import { complain } from "./view.js";

/** @import { View } from "./view.js" */

/** The places of a logarithmic slider in each power of ten. */
const DECADE = [1, 1.1, 1.2, 1.3, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 9];

/** @param {number} least @param {number} most @param {number} step */
export function evenly(least, most, step) {
  return Array.from({ length: Math.round((most - least) / step) + 1 }, (_, place) => round(least + place * step, 8));
}

/** @param {number} least @param {number} most */
export function logarithmic(least, most) {
  const powers = evenly(Math.floor(Math.log10(least)), Math.ceil(Math.log10(most)), 1);
  const all = powers.flatMap((power) => DECADE.map((digits) => Number(`${digits}e${power}`)));
  return all.filter((value) => least <= value && value <= most);
}

/** @param {number} most */
export const counts = (most) => [0, ...logarithmic(1, most).filter(Number.isInteger)];

/** A number, or a fraction such as 1/30.
 * @param {string} text */
function parse(text) {
  const parts = text.replaceAll("−", "-").split("/");
  const [above, below = 1] = parts.map((part) => (part.trim() ? Number(part) : NaN));
  return parts.length > 2 ? NaN : above / below;
}

/**
 * @typedef {object} Slider
 * @property {string} key
 * @property {string} label
 * @property {() => number[]} values Those of its places, rising.
 * @property {() => number} [unit] What the field shows for a value of 1.
 * @property {() => string} [suffix]
 * @property {Blank} [blank]
 * @property {{ at: number, text: () => string }} [bound] Where the unstable values start.
 * @property {() => boolean} [isIdle] Whether the value has no effect at present.
 * @property {boolean} [isLocal] Whether the server has no use for it.
 */

/**
 * @typedef {object} Blank What an empty field means.
 * @property {string} state
 * @property {() => string} text
 * @property {() => number} [at] The value that it comes to. With none, it has the first place.
 */

/** @param {View} view @param {Slider} slider */
export function slider(view, { key, label, values, unit = () => 1, suffix, blank, bound, isIdle, isLocal }) {
  const input = make("input", { type: "range", "aria-label": label });
  const typed = make("input", { type: "text", name: key, "aria-label": `${label}, typed`, autocomplete: "off" });
  const [after, mark] = [make("span"), make("bdi")];
  const track = make("span", { class: "track" }, ...(bound ? [make("span", { class: "bound" }, mark)] : []), input);
  const places = () => [...(blank && !blank.at ? [blank.state] : []), ...values().map(String)];
  const set = (/** @type {string} */ value) => view[isLocal ? "adjust" : "set"]({ [key]: value });
  /** What the field was last given. Until that changes, what is being typed there stays.
   * @type {string | undefined} */
  let known;

  input.addEventListener("input", () => set(places()[+input.value]));
  typed.addEventListener("change", () => {
    const [text, value] = [typed.value.trim(), parse(typed.value) / unit()];
    known = undefined;
    if (Number.isFinite(value)) set(String(value));
    else if (blank && !text) set(blank.state);
    else if (text) complain(new Error(`${label}: "${text}" is no number such as 0.25, 1e-3 or 1/30`));
    view.notify();
  });
  view.watch(() => {
    const [all, isBlank] = [places(), view.state[key] === blank?.state];
    const value = isBlank ? (blank?.at?.() ?? -Infinity) : Number(view.state[key]);
    const placeOf = (/** @type {number} */ target) => all.findLastIndex((it, at) => at === 0 || +it <= target);
    const text = isBlank ? "" : brief(value * unit(), 7);
    if (text !== known) typed.value = known = text;
    typed.placeholder = blank?.text() ?? "";
    write(after, suffix?.() ?? "");
    input.max = String(all.length - 1);
    input.value = String(placeOf(value));
    input.disabled = typed.disabled = isIdle?.() ?? false;
    input.ariaValueText = (text || typed.placeholder) + (bound && value > bound.at ? ", unstable" : "");
    track.style.setProperty("--share", String(placeOf(value) / Math.max(all.length - 1, 1)));
    if (!bound) return;
    track.style.setProperty("--bound", String(placeOf(bound.at) / (all.length - 1)));
    write(mark, bound.text());
  });
  const caption = make("span", { class: "caption" }, make("span", {}, label), typed, ...(suffix ? [after] : []));
  return make("div", { class: "field slider" }, caption, track);
}
