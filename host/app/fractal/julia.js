// The small Julia set that follows the pointer over the Mandelbrot set.

import { button } from "../view/page/controls.js";
import { make, paint, write } from "../view/page/dom.js";
import { Lane } from "../view/page/frames.js";
import { UPRIGHT } from "./transform.js";

/** @import { Parameters } from "../view/page/api.js" */
/** @import { View } from "../view/page/view.js" */

const WHOLE = { re: "0", im: "0", radius: "1.25", ...UPRIGHT, iterations: "" };

/** @param {View} view */
export function juliaInset(view) {
  const [canvas, caption] = [make("canvas"), make("figcaption")];
  const inset = make("figure", { class: "inset", "aria-hidden": "true" }, canvas, caption);
  let [c, isPinned] = [{ cre: "-0.8", cim: "0.156" }, false];
  /** What the inset was last asked to show. */
  let asked = "";
  /** Where the Mandelbrot set was left.
   * @type {Parameters} */
  let way = { re: "-0.5", im: "0", radius: "1.5", ...UPRIGHT, iterations: "" };

  const [width, height] = view.about.kind === "sim" ? ["64", "48"] : ["320", "240"];
  const lane = new Lane("julia", {
    passes() {
      // The inset must keep up with the pointer, so c has all its digits only once the set is opened.
      const [cre, cim] = [c.cre, c.cim].map((part) => Number(part).toPrecision(15));
      return [{ panel: "fractal", ...WHOLE, cre, cim, palette: view.state.palette, width, height, draft: "1" }];
    },
    show({ picture }) {
      paint(canvas, picture);
      picture.close();
    },
  });
  const label = () => {
    const [re, im] = [Number(c.cre), Number(c.cim)];
    write(
      caption,
      `c = ${re.toFixed(3).replace("-", "−")} ${im < 0 ? "−" : "+"} ${Math.abs(im).toFixed(3)}i${isPinned ? ", pinned" : ""}`,
    );
  };

  /** It waits for the main picture, which would have to start again if it gave way. */
  const update = () => {
    const wanted = String([view.state.palette, Number(c.cre).toFixed(5), Number(c.cim).toFixed(5)]);
    if (wanted === asked || inset.hidden || !view.isCurrent) return;
    asked = wanted;
    lane.update();
  };

  const toggle = button("", () => {
    if (view.state.cre) return view.set({ ...way, cre: "", cim: "" });
    const { re, im, radius, rotate, stretch, stretch_angle, iterations } = view.state;
    way = { re, im, radius, rotate, stretch, stretch_angle, iterations };
    view.set({ ...WHOLE, ...c });
  });
  view.watch(() => {
    inset.hidden = Boolean(view.state.cre);
    write(toggle, inset.hidden ? "Mandelbrot set" : "Open Julia set");
    label();
    update();
  });

  return {
    inset,
    toggle,
    /** @param {{ re: string, im: string }} point */
    follow({ re, im }) {
      if (isPinned || inset.hidden) return;
      c = { cre: re, cim: im };
      label();
      update();
    },
    /** Says whether it was pinned before.
     * @param {boolean} pins */
    pin(pins) {
      const before = isPinned;
      isPinned = pins;
      label();
      return before;
    },
    close: () => lane.stop(),
  };
}
