// Native controls that show a part of a view's state, and change it.

import { clamp, make, round, write } from "./dom.js";

/** @import { View } from "./view.js" */

/** A logarithmic slider has this many places in each power of ten. */
const PER_DECADE = 24;

/** @param {string} label @param {Node} control @param {...Node} value */
export function field(label, control, ...value) {
  return make("label", { class: "field" }, make("span", { class: "caption" }, label, ...value), control);
}

/** @param {...Node} children */
export const row = (...children) => make("div", { class: "row" }, ...children);

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const element = make("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * @typedef {object} Slider
 * @property {string} key
 * @property {string} label
 * @property {() => number[]} range The least value, the greatest, and the step.
 * @property {"log" | "count"} [scale] A count is logarithmic, whole, and starts at 0.
 * @property {(value: number) => string} [text]
 * @property {{ at: number, text: () => string }} [bound] Where the unstable values start.
 * @property {() => boolean} [isIdle] Whether the value has no effect at present.
 * @property {boolean} [isLocal] Whether the server has no use for it.
 */

/** @param {View} view @param {Slider} slider */
export function slider(view, { key, label, range, scale, text = String, bound, isIdle, isLocal }) {
  /** Each place's value. */
  const values = () => {
    const [least, most, step] = range();
    const count = Math.round(scale ? PER_DECADE * Math.log10(most / (least || 1)) : (most - least) / step);
    const value = (/** @type {number} */ place) =>
      scale ? round((least || 1) * 10 ** (place / PER_DECADE), 2) : round(least + place * step, 8);
    const all = Array.from({ length: count + 1 }, (_, place) => value(place));
    return scale === "count" ? [...new Set([0, ...all.map(Math.round)])] : all;
  };
  const input = make("input", { type: "range", name: key, "aria-label": label });
  const [shown, mark] = [make("span", { class: "value" }), make("bdi")];
  const track = make("span", { class: "track" }, ...(bound ? [make("span", { class: "bound" }, mark)] : []), input);
  input.addEventListener("input", () => view[isLocal ? "adjust" : "set"]({ [key]: String(values()[+input.value]) }));
  view.watch(() => {
    const [all, value] = [values(), Number(view.state[key])];
    const placeOf = (/** @type {number} */ target) =>
      clamp(
        all.findLastIndex((it) => it <= target),
        0,
        all.length,
      );
    input.max = String(all.length - 1);
    input.value = String(placeOf(value));
    input.disabled = isIdle?.() ?? false;
    write(shown, text(value));
    input.ariaValueText = text(value) + (bound && value > bound.at ? ", unstable" : "");
    track.style.setProperty("--share", String(placeOf(value) / Math.max(all.length - 1, 1)));
    if (!bound) return;
    track.style.setProperty("--bound", String(placeOf(bound.at) / (all.length - 1)));
    write(mark, bound.text());
  });
  return field(label, track, shown);
}

/** @param {View} view @param {string} key @param {string} label @param {string[][]} options Values and their names. */
export function menu(view, key, label, options) {
  const select = make(
    "select",
    { name: key },
    ...options.map(([value, name]) => make("option", { value }, name ?? value)),
  );
  // It stands for a value that only a URL gave.
  const other = select.appendChild(make("option", { hidden: "" }));
  select.addEventListener("change", () => view.set({ [key]: select.value }));
  view.watch(() => {
    if (select.value === view.state[key]) return;
    other.value = other.textContent = view.state[key];
    select.value = view.state[key];
  });
  return field(label, select);
}

/** @param {View} view */
export function sizeMenu(view) {
  const sizes = ["640x360", "1280x720", "1920x1080", "3840x2160"].map((size) => [size, size.replace("x", " × ")]);
  const control = menu(view, "size", "Size", [["", "Automatic"], ...sizes]);
  view.watch(() => control.control?.toggleAttribute("disabled", view.device === "sim"));
  return control;
}

/** @param {View} view @param {string} key @param {string} label @param {() => string} [placeholder] */
export function entry(view, key, label, placeholder) {
  const input = make("input", { type: "text", name: key, autocomplete: "off", spellcheck: "false" });
  let known = "";
  input.addEventListener("change", () => view.set({ [key]: input.value.trim() }));
  view.watch(() => {
    if (known !== view.state[key]) input.value = known = view.state[key];
    input.placeholder = placeholder?.() ?? "";
  });
  return field(label, input);
}

/**
 * Radio buttons in a row.
 * @param {View} view @param {string} label
 * @param {[string, ...(string | Node)[]][]} options Values and what shows them.
 * @param {() => string} current @param {(value: string) => void} choose
 */
export function segments(view, label, options, current, choose) {
  const choices = options.map(([value, ...content]) => {
    const input = make("input", { type: "radio", name: label, value });
    input.addEventListener("change", () => choose(value));
    view.watch(() => (input.checked = current() === value));
    return make("label", {}, input, ...content);
  });
  const group = make("div", { class: "segments", role: "radiogroup", "aria-label": label }, ...choices);
  return make("div", { class: "field" }, make("span", { class: "caption", "aria-hidden": "true" }, label), group);
}

/** Play and pause, and back to step 0.
 * @param {View} view */
export function player(view) {
  const play = button("Play", () => view.play(!view.isPlaying));
  play.className = "primary";
  view.watch(() => write(play, view.isPlaying ? "Pause" : "Play"));
  return row(
    play,
    button("Rewind", () => view.set({ steps: "0" })),
  );
}

/** @param {View} view @param {Record<string, () => string | undefined>} rows */
export function readout(view, rows) {
  const cells = Object.entries(rows).flatMap(([name, value]) => {
    const cell = make("dd");
    view.watch(() => write(cell, value() ?? "–"));
    return [make("dt", {}, name), cell];
  });
  return make("dl", {}, ...cells);
}

/** A line that shows whenever there is `text`.
 * @param {View} view @param {"note" | "warning"} kind @param {() => string | false | undefined} text */
export function remark(view, kind, text) {
  const line = make("p", { class: `note ${kind}`, role: "status" });
  view.watch(() => write(line, text() || ""));
  return line;
}
