// An image of the user's own: which page and which part of it are shown, and how.

import { remark, row } from "./controls.js";
import { brief } from "./dom.js";
import { fileInput } from "./inputs.js";
import { evenly, slider } from "./slider.js";

/** @import { Parameters } from "./api.js" */
/** @import { View } from "./view.js" */

/** The state that chooses the pixels. */
export const IMAGE = { file: "", page: "1", left: "", top: "" };
/** The places of a part's slider. */
const PLACES = 64;

/** @param {View} view @param {Parameters} fresh What else changes when the file does. */
export function imageInput(view, fresh) {
  const input = fileInput(view, "Open a picture…", { ...IMAGE, ...fresh });
  /** @returns {{ size: number[], pages: number, part: Record<string, number[]>, stretch: number[] | null } | null} */
  const image = () => view.frame?.facts.image;
  /** How far the part can move.
   * @param {number} axis */
  const room = (axis) => (image()?.part.whole[axis] ?? 0) - (image()?.part.size[axis] ?? 0);
  const isPart = () => room(0) + room(1) > 0;
  /** @param {string} key @param {string} label @param {number} axis */
  const corner = (key, label, axis) =>
    slider(view, {
      key,
      label,
      values: () => [...new Set(evenly(0, PLACES, 1).map((place) => Math.round((place * room(axis)) / PLACES)))],
      blank: { state: "", text: () => "centre", at: () => image()?.part.origin[axis] ?? 0 },
      isIdle: () => room(axis) === 0,
    });

  const page = slider(view, {
    key: "page",
    label: "Page",
    values: () => evenly(1, image()?.pages ?? 1, 1),
    suffix: () => `of ${image()?.pages}`,
  });
  const corners = row(corner("left", "Left", 0), corner("top", "Top", 1));
  view.watch(() => {
    page.hidden = !(Number(image()?.pages) > 1);
    corners.hidden = !isPart();
  });
  const note = remark(view, "note", () => {
    const { part, stretch } = image() ?? {};
    const [black, white] = stretch?.map((sample) => brief(sample, 5)) ?? [];
    const where = view.frame?.device === "sim" ? ", on the CPU" : "";
    return [
      isPart() && `This is ${part?.size.join(" × ")} of ${part?.whole.join(" × ")}, at full scale.`,
      isPart() && `The command and Download do all of it${where}.`,
      stretch && `The display alone is stretched, to the samples from ${black} to ${white}.`,
      view.frame?.facts.holes && "Green pixels are holes, such as NaN, and nothing flows through them.",
    ]
      .filter(Boolean)
      .join(" ");
  });
  return { open: input.open, controls: [...input.controls, page, corners, note] };
}
