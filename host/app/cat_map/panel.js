// Arnold's cat map, through its period.

import { menu, player, remark } from "../view/page/controls.js";
import { clamp } from "../view/page/dom.js";
import { IMAGE, imageInput } from "../view/page/images.js";
import { evenly, slider } from "../view/page/slider.js";
import { sheet } from "../view/page/stage.js";

/** @import { Point } from "../view/page/gestures.js" */
/** @import { Panel } from "../view/page/view.js" */

const SIDES = [101, 250, 377, 684, 1024, 1368].map((side) => [String(side), `${side} × ${side}`]);

/** @type {Panel} */
export const panel = {
  name: "cat-map",
  title: "Cat map",
  hint: "Drag to scrub through the period, or drop a picture of your own.",
  keys: "← and → step; Home and End jump; Space plays.",
  defaults: IMAGE,
  onSimulator: { side: "250" },
  tickMs: 200,
  mount(view) {
    const input = imageInput(view, { steps: "1" });
    /** @returns {number} */
    const period = () => view.frame?.facts.period ?? 1;
    /** @param {number} to */
    const step = (to) => {
      const steps = String(clamp(Math.round(to), 0, period()));
      if (steps !== view.state.steps) view.set({ steps });
    };
    /** @param {Point} at */
    const scrub = ([x]) => step((x / sheet.clientWidth) * period());
    const sides = menu(view, "side", "The example's size", SIDES);
    // Another size has another period.
    sides.addEventListener("change", () => step(1));
    view.watch(() => (sides.hidden = Boolean(view.state.file)));

    return {
      cursor: "ew-resize",
      controls: [
        ...input.controls,
        sides,
        remark(view, "note", () => {
          const { side, image: { size, part } = { size: [], part: { whole: [] } } } = view.frame?.facts ?? {};
          return [
            size[0] !== size[1] &&
              `The map needs a square, so ${size.join(" × ")} is cropped to its centre ${part.whole.join(" × ")}.`,
            side < part.whole[0] && "The simulator shuffles the part alone, which has another period than the whole.",
          ]
            .filter(Boolean)
            .join(" ");
        }),
        slider(view, {
          key: "steps",
          label: "K, the steps",
          values: () => evenly(0, period(), 1),
          suffix: () => `of ${period()}`,
        }),
        player(view),
        remark(view, "note", () => {
          const side = view.frame?.facts.side;
          return (
            side && `The pixel at (x, y) moves to (2x + y, x + y) mod ${side}. After ${period()} steps, all are back.`
          );
        }),
      ],
      gestures: {
        press: scrub,
        drag: (_, at) => scrub(at),
        arrow: ([x]) => step(+view.state.steps + x),
        keys: { " ": () => view.play(!view.isPlaying), Home: () => step(0), End: () => step(period()) },
      },
      passes: () => view.lossyToExact(),
      tick: () => ({ steps: String((+view.state.steps % period()) + 1) }),
      open: input.open,
    };
  },
};
