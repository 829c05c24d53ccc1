// The small Julia set that follows the pointer over the Mandelbrot set.

import { encode } from "../view/page/api.js";
import { button, entry, row } from "../view/page/controls.js";
import { make, paint, write } from "../view/page/dom.js";
import { Lane } from "../view/page/frames.js";
import { UPRIGHT } from "./transform.js";

/** @import { View } from "../view/page/view.js" */

const WHOLE = { re: "0", im: "0", radius: "1.25", ...UPRIGHT, iterations: "" };

/** In the state, `pin` is the point that was clicked, and `from` is where the Mandelbrot set was left.
 * @param {View} view */
export function juliaInset(view) {
  const [canvas, caption] = [make("canvas"), make("figcaption")];
  const inset = make("figure", { class: "inset", "aria-hidden": "true" }, canvas, caption);
  let pointed = ["-0.8", "0.156"];
  const c = () => (view.state.pin ? view.state.pin.split("_") : pointed);
  /** What tells two insets apart. */
  const look = () => String([view.state.palette, ...c().map((part) => Number(part).toFixed(5))]);
  /** The looks that were last asked for and drawn. */
  let [asked, drawn] = ["", ""];

  const [width, height] = view.about.kind === "sim" ? ["64", "48"] : ["320", "240"];
  const lane = new Lane("julia", {
    passes() {
      // The inset must keep up with the pointer, so c has all its digits only once the set is opened.
      const [cre, cim] = c().map((part) => Number(part).toPrecision(15));
      const { palette } = view.state;
      return [{ panel: "fractal", ...WHOLE, cre, cim, palette, width, height, draft: "1", look: look() }];
    },
    show(frame) {
      paint(canvas, frame.picture);
      frame.picture.close();
      drawn = frame.asked.look;
      update();
    },
  });
  view.onClose(() => lane.stop());

  const update = () => {
    const [re, im] = c().map(Number);
    const number = `${re.toFixed(3).replace("-", "−")} ${im < 0 ? "−" : "+"} ${Math.abs(im).toFixed(3)}i`;
    write(caption, `c = ${number}${view.state.pin && ", pinned"}`);
    canvas.classList.toggle("is-stale", drawn !== look());
    // It waits for the main picture, which would have to start again if it gave way.
    if (look() === asked || inset.hidden || !view.isCurrent) return;
    asked = look();
    lane.update();
  };

  const toggle = button("", () => {
    const { state, defaults } = view;
    /** @param {(key: string) => string} value */
    const place = (value) => Object.fromEntries(Object.keys(WHOLE).map((key) => [key, value(key)]));
    if (state.cre) {
      const from = new URLSearchParams(state.from);
      view.jump({ ...place((key) => from.get(key) ?? defaults[key]), cre: "", cim: "", from: "" });
    } else {
      view.jump({ ...WHOLE, cre: c()[0], cim: c()[1], from: encode(place((key) => state[key])) });
    }
  });
  const unpin = button("Unpin", () => view.adjust({ pin: "" }));
  const fields = row(entry(view, "cre", "c, real"), entry(view, "cim", "c, imaginary"));
  view.watch(() => {
    inset.hidden = Boolean(view.state.cre);
    fields.hidden = !inset.hidden;
    unpin.hidden = inset.hidden || !view.state.pin;
    write(toggle, inset.hidden ? "Back to Mandelbrot" : "Open Julia set");
    update();
  });

  return {
    inset,
    toggle,
    unpin,
    fields,
    /** @param {{ re: string, im: string }} point */
    follow({ re, im }) {
      pointed = [re, im];
      update();
    },
    /** @param {{ re: string, im: string }} point */
    pin({ re, im }) {
      if (!inset.hidden) view.adjust({ pin: `${re}_${im}` });
    },
  };
}
