// Mouse, pen, fingers and keys on the picture, as a few gestures.

import { sheet } from "./stage.js";

/** From the picture's top left, in CSS pixels.
 * @typedef {[number, number]} Point */

/**
 * @typedef {object} Gestures
 * @property {(at: Point) => void} [press]
 * @property {(by: Point, at: Point) => void} [drag]
 * @property {() => void} [release]
 * @property {(at: Point) => void} [tap] A press and a release in one place.
 * @property {(at: Point) => void} [hover]
 * @property {(factor: number, at: Point) => void} [zoom] Above 1 is inwards.
 * @property {(direction: Point, isShifted: boolean) => void} [arrow]
 * @property {Record<string, () => void>} [keys] By the key's name.
 */

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, PageUp: 10, PageDown: 0.1 };
/** A press that moves less than this is a tap. */
const SLOP = 5;

/** @returns {Point} */
export const middle = () => [sheet.clientWidth / 2, sheet.clientHeight / 2];

/** @param {MouseEvent} event @returns {Point} */
function place(event) {
  const { left, top } = sheet.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** @param {() => Gestures} current */
export function listen(current) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let travel = 0;
  /** The point between the fingers, and their distance. */
  const grip = () => {
    const [one, other = one] = pointers.values();
    /** @type {Point} */
    const at = [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2];
    return { at, spread: Math.hypot(one[0] - other[0], one[1] - other[1]) };
  };

  sheet.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    sheet.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
    travel = pointers.size > 1 ? Infinity : 0;
    if (pointers.size === 1) current().press?.(place(event));
  });
  sheet.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return current().hover?.(place(event));
    const before = grip();
    pointers.set(event.pointerId, place(event));
    const { at, spread } = grip();
    /** @type {Point} */
    const by = [at[0] - before.at[0], at[1] - before.at[1]];
    travel += Math.hypot(...by);
    current().drag?.(by, at);
    if (spread > 0 && before.spread > 0) current().zoom?.(spread / before.spread, at);
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    sheet.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId) || pointers.size > 0) return;
      current().release?.();
      if (travel < SLOP && type === "pointerup") current().tap?.(place(event));
    });
  }

  /** @param {WheelEvent} event */
  const scroll = (event) => {
    const { zoom } = current();
    if (!zoom) return;
    event.preventDefault();
    // A touchpad's pinch comes as a wheel with Ctrl held, in small steps.
    const pixels = event.deltaY * (event.deltaMode ? 32 : 1) * (event.ctrlKey ? 4 : 1);
    zoom(2 ** -Math.min(Math.max(pixels / 240, -2), 2), place(event));
  };
  sheet.addEventListener("wheel", scroll, { passive: false });

  sheet.addEventListener("keydown", (event) => {
    const { arrow, zoom, keys } = current();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (keys?.[event.key]) keys[event.key]();
    else if (arrow && event.key in ARROWS) arrow(ARROWS[event.key], event.shiftKey);
    else if (zoom && event.key in ZOOMS) zoom(ZOOMS[event.key], middle());
    else return;
    event.preventDefault();
  });
}
