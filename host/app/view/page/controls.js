// Native controls that show a part of a view's state, and change it.

import { make, write } from "./dom.js";

/** @import { View } from "./view.js" */

/** @param {string} label @param {Node} control */
export function field(label, control) {
  return make("label", { class: "field" }, make("span", { class: "caption" }, label), control);
}

/** @param {...Node} children */
export const row = (...children) => make("div", { class: "row" }, ...children);

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const element = make("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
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

/** A field with no `placeholder` needs a value, so if it is emptied, it gets its last one back.
 * @param {View} view @param {string} key @param {string} label @param {() => string} [placeholder] */
export function entry(view, key, label, placeholder) {
  const input = make("input", { type: "text", name: key, autocomplete: "off", spellcheck: "false" });
  let known = "";
  input.addEventListener("change", () => {
    if (input.value.trim() || placeholder) view.set({ [key]: input.value.trim() });
    else input.value = known;
  });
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
