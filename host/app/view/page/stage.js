// The picture's place on the page.

import { find, paint } from "./dom.js";

export const stage = find("stage", HTMLElement);
/** The picture, with what lies over it. */
export const sheet = find("sheet", HTMLElement);
export const overlay = find("overlay", HTMLElement);
const canvas = find("picture", HTMLCanvasElement);

let shape = [16, 9];
let isExact = false;

/** Makes the sheet as large as the stage allows. */
export function fit() {
  const zoom = Math.min(stage.clientWidth / shape[0], stage.clientHeight / shape[1]);
  sheet.style.width = `${shape[0] * zoom}px`;
  sheet.style.height = `${shape[1] * zoom}px`;
  sheet.classList.toggle("is-enlarged", isExact && zoom >= 2);
}

/** `size` is that of the finished picture, of which this may be a coarse draft.
 * @param {ImageBitmap} picture @param {number[]} size */
export function draw(picture, size) {
  [shape, isExact] = [size, picture.width === size[0]];
  paint(canvas, picture);
  fit();
}

export function clear() {
  canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height);
  move(0, 0, 1);
}

/** Shifts the picture by some pixels and scales it about its centre, until a new one comes.
 * @param {number} right @param {number} down @param {number} scale */
export function move(right, down, scale) {
  const isNear = [right, down, scale, 1 / scale].every((number) => Math.abs(number) < 1e5);
  canvas.style.transform = isNear ? `translate(${right}px, ${down}px) scale(${scale})` : "";
}
