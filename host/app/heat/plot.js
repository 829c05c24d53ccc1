// Heat's two averages against the step.

import { brief } from "../view/page/dom.js";

const [WIDTH, HEIGHT, TOP, BOTTOM] = [284, 96, 14, 82];

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

export function averagesPlot() {
  const label = "The average and the average absolute difference, against the step";
  const element = shape("svg", { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label });
  /** @param {number[][]} history A step and its two averages, which are null once the run has diverged. */
  const draw = (history) => {
    const finite = history.filter((reading) => reading.every(Number.isFinite));
    const values = finite.flatMap((reading) => reading.slice(1));
    const [low, high, last] = [Math.min(0, ...values), Math.max(0, ...values), history.at(-1)?.[0] ?? 0];
    const y = (/** @type {number} */ value) => BOTTOM - ((value - low) / (high - low || 1)) * (BOTTOM - TOP);
    const line = (/** @type {number} */ column) =>
      finite.map((it) => [(it[0] / (last || 1)) * WIDTH, y(it[column])]).join(" ");
    element.replaceChildren(
      shape("polyline", { class: "axis", points: `0.5,${TOP} 0.5,${y(0)} ${WIDTH},${y(0)}` }),
      shape("polyline", { class: "average", points: line(1) }),
      shape("polyline", { class: "difference", points: line(2) }),
      shape("text", { x: 0, y: TOP - 5 }, brief(high)),
      shape("text", { x: 0, y: HEIGHT - 2 }, brief(low)),
      shape("text", { x: WIDTH, y: HEIGHT - 2, "text-anchor": "end" }, `step ${last}`),
    );
  };
  return { element, draw };
}
