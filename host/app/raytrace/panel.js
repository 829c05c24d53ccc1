// The ray tracer's scene, from a camera in orbit.

import { readout, sizeMenu } from "../view/page/controls.js";
import { clamp, round } from "../view/page/dom.js";
import { evenly, slider } from "../view/page/slider.js";

/** @import { Panel } from "../view/page/view.js" */

const HOME = { yaw: "0", pitch: "10", distance: "11.5" };
const MOST_PIXELS = { gpu: 2.1e6, cpu: 2.4e5, sim: 2500 };
/** The field of view is vertical, so a narrower picture would cut the scene off. */
const NARROWEST = 1.5;
const DEGREES_A_PIXEL = 0.25;

/** @type {Panel} */
export const panel = {
  name: "raytrace",
  title: "Ray tracer",
  hint: "Drag to orbit, and scroll or pinch to come closer.",
  keys: "Arrows orbit; + and − come closer and back away; Home goes back.",
  defaults: { ...HOME, scatter: "", size: "" },
  mount(view) {
    /** The camera stays above the floor.
     * @param {number} around @param {number} up */
    const orbit = (around, up) => {
      const angles = [(+view.state.yaw + around) % 360, clamp(+view.state.pitch + up, 0, 85)];
      const [yaw, pitch] = angles.map((angle) => String(Math.round(angle * 100) / 100));
      view.set({ yaw, pitch });
    };
    /** @param {string} name */
    const count = (name) => () => view.frame?.facts[name].toLocaleString("en");

    return {
      cursor: "grab",
      controls: [
        slider(view, {
          key: "scatter",
          label: "Scatter",
          values: () => evenly(0, 1, 0.01),
          blank: { state: "", text: () => "by material" },
        }),
        slider(view, { key: "threshold", label: "Threshold of reflectivity", values: () => evenly(0, 1, 0.01) }),
        sizeMenu(view),
        readout(view, {
          "Notable rays": count("notable"),
          "Child rays": count("children"),
          "Child grids": count("grids"),
        }),
      ],
      gestures: {
        drag: ([x, y]) => orbit(-x * DEGREES_A_PIXEL, y * DEGREES_A_PIXEL),
        arrow: ([x, y], isShifted) => orbit(x * (isShifted ? 1 : 10), -y * (isShifted ? 1 : 5)),
        zoom: (factor) =>
          view.set({ distance: String(round(clamp(+view.state.distance / Math.sqrt(factor), 4, 40), 4)) }),
        keys: { Home: () => view.set(HOME) },
      },
      passes: () => view.coarseToFine(view.size(MOST_PIXELS[view.device], NARROWEST)),
    };
  },
};
