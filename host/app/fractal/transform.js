// How a fractal's picture is turned and stretched, as in host/exercises/fractal/transform.rs.

/** @import { Parameters } from "../view/page/api.js" */
/** @import { Point } from "../view/page/gestures.js" */

export const UPRIGHT = { rotate: "", stretch: "", stretch_angle: "" };

/** Anticlockwise.
 * @param {Point} way @param {number} degrees @returns {Point} */
function turned([x, y], degrees) {
  const radians = ((degrees % 360) * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return [cos * x - sin * y, sin * x + cos * y];
}

/** @param {Point} way @param {number} factor @param {number} degrees */
function stretched(way, factor, degrees) {
  const [along, across] = turned(way, -degrees);
  return factor === 1 ? way : turned([along * factor, across / factor], degrees);
}

/** The maps between a way in the picture, right and up, and one in the plane. There are none if the state is invalid.
 * @param {Parameters} state */
export function transform(state) {
  const [rotate, stretch, angle] = [state.rotate, state.stretch || "1", state.stretch_angle].map(Number);
  if (!Number.isFinite(rotate + angle) || !(stretch >= 1e-3 && stretch <= 1e3)) return undefined;
  return {
    toPlane: (/** @type {Point} */ way) => turned(stretched(way, stretch, angle), rotate),
    toPicture: (/** @type {Point} */ way) => stretched(turned(way, -rotate), 1 / stretch, angle),
    /** The further digits that it takes to tell pixels apart. */
    digits: Math.ceil(Math.abs(Math.log10(stretch))),
  };
}
