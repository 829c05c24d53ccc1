// The Mandelbrot and Julia sets.

import { button, entry, field, menu, readout, remark, row, sizeMenu } from "../view/page/controls.js";
import { make, write } from "../view/page/dom.js";
import { middle } from "../view/page/gestures.js";
import { fileInput } from "../view/page/inputs.js";
import { evenly, logarithmic, slider } from "../view/page/slider.js";
import { move, sheet } from "../view/page/stage.js";
import { format, order, parse, plus, ratio, rescale, significant, times } from "./decimal.js";
import { juliaInset } from "./julia.js";
import { transform, UPRIGHT } from "./transform.js";

/** @import { Parameters } from "../view/page/api.js" */
/** @import { Point } from "../view/page/gestures.js" */
/** @import { Panel, View } from "../view/page/view.js" */

const HOME = { re: "-0.5", im: "0", radius: "1.5", ...UPRIGHT, iterations: "", cre: "", cim: "", from: "" };
/** @type {[string, Parameters][]} */
const PLACES = [
  ["The whole set", {}],
  ["Seahorse valley", { re: "-0.7453", im: "0.1127", radius: "0.0065" }],
  ["Elephant valley", { re: "0.2925", im: "0.0149", radius: "0.004" }],
  ["A spiral, in f64", { re: "-0.743643887037", im: "0.131825904205", radius: "2e-8" }],
  ["Around i, at 1e-100", { re: "0", im: "1", radius: "1e-100" }],
  ["Around i, past the range of f64", { re: "0", im: "1", radius: "1e-400" }],
  ["A Julia set", { re: "0", radius: "1.1", cre: "-0.8", cim: "0.156" }],
  ["The Julia set of i, at 1e-100", { re: "0", radius: "1e-100", cre: "0", cim: "1" }],
];
const MOST_PIXELS = { gpu: 4e6, cpu: 1.5e6, sim: 4e4 };
/** The least radius that deep zoom draws. */
const DEEPEST = { digits: 1n, exponent: -10_000 };

/** @param {Parameters} state */
function region(state) {
  const [re, im, radius] = [state.re, state.im, state.radius].map(parse);
  const maps = transform(state);
  return re && im && radius && radius.digits > 0n && maps ? { re, im, radius, maps } : undefined;
}

/** CSS pixels in one radius. */
const unit = () => Math.min(sheet.clientWidth, sheet.clientHeight) / 2 || 1;

/** The point under `at`, to a few digits more than a pixel can show.
 * @param {NonNullable<ReturnType<typeof region>>} region @param {Point} at */
function pointAt({ re, im, radius, maps }, [x, y]) {
  const offsets = maps.toPlane([x - middle()[0], middle()[1] - y]).map((pixels) => times(radius, pixels / unit()));
  // An axis that has not moved keeps all its digits.
  const moved = [re, im].map((part, axis) =>
    offsets[axis].digits ? rescale(plus(part, offsets[axis]), order(radius) - 6 - maps.digits) : part,
  );
  return { re: format(moved[0]), im: format(moved[1]) };
}

/** @param {View} view */
function places(view) {
  const options = PLACES.map(([name]) => make("option", {}, name));
  const select = make("select", { name: "place" }, ...options, make("option", { hidden: "" }, "Your own"));
  select.addEventListener("change", () => view.jump({ ...HOME, ...PLACES[select.selectedIndex][1] }));
  view.watch(() => {
    const isHere = (/** @type {Parameters} */ place) =>
      Object.entries({ ...HOME, ...place }).every(
        ([key, value]) => ["iterations", "from"].includes(key) || view.state[key] === value,
      );
    const index = PLACES.findIndex(([, place]) => isHere(place));
    const shown = index < 0 ? PLACES.length : index;
    if (select.selectedIndex !== shown) select.selectedIndex = shown;
  });
  return field("Place", select);
}

/** @type {Panel} */
export const panel = {
  name: "fractal",
  title: "Fractals",
  hint: "Drag to pan, scroll or pinch to zoom, and click to pin the Julia set.",
  keys: "Arrows pan; + and −, or Page Up and Down, zoom; Home shows all; Enter opens the Julia set; Escape unpins it.",
  defaults: { ...HOME, pin: "", samples: "1", size: "" },
  names: { re: "centre", im: "centre", cre: "c", cim: "c", rotate: "rotation", stretch_angle: "stretch" },
  mount(view) {
    const [julia, input] = [juliaInset(view), fileInput(view, "Open a location…")];
    let isReplaying = false;

    /** Makes the point under `at` the centre, and divides the radius by `factor`.
     * @param {Point} at @param {number} factor */
    const go = (at, factor) => {
      const now = region(view.state);
      const radius = now && significant(times(now.radius, 1 / factor), 6);
      if (!now || !radius || (factor < 1 && order(radius) > 2)) return;
      const allowed = ratio(radius, DEEPEST) < 1.001 ? DEEPEST : radius;
      view.set({ ...pointAt(now, at), ...(factor !== 1 && { radius: format(allowed) }) });
    };
    /** The point under `at` stays there.
     * @param {number} wanted @param {Point} at */
    const zoom = (wanted, [x, y]) => {
      const factor = Math.min(wanted, ratio(region(view.state)?.radius ?? DEEPEST, DEEPEST));
      if (factor !== 1) go([x + (middle()[0] - x) / factor, y + (middle()[1] - y) / factor], factor);
    };
    /** @param {Point} at @param {"follow" | "pin"} action */
    const point = (at, action) => {
      const now = region(view.state);
      if (now) julia[action](pointAt(now, at));
    };

    // Until the new picture comes, the old one moves to where it belongs.
    view.watch(() => {
      const [was, now] = [view.frame && region(view.frame.asked), region(view.state)];
      if (!was || !now) return;
      const shift = (/** @type {"re" | "im"} */ part) =>
        ratio(plus(was[part], times(now[part], -1)), now.radius) * unit();
      const [right, up] = was.maps.toPicture([shift("re"), shift("im")]);
      move(right, -up, ratio(was.radius, now.radius));
    });

    const fact = (/** @type {string} */ name) => view.frame?.facts[name];
    const badge = make("span", { class: "badge left" });
    view.watch(() => {
      const [pass, stops] = [Number(view.frame?.asked.pass), fact("stops")];
      write(badge, pass ? `Pass ${pass} of ${stops.length}: ${stops[pass - 1].toLocaleString("en")} iterations` : "");
    });
    const replay = () => {
      isReplaying = true;
      view.set();
    };
    return {
      cursor: "grab",
      overlay: [julia.inset, badge],
      controls: [
        places(view),
        ...input.controls,
        julia.fields,
        row(entry(view, "re", "Centre, real"), entry(view, "im", "Imaginary")),
        row(
          entry(view, "radius", "Radius"),
          entry(view, "iterations", "Iterations", () => `${fact("iterations") ?? ""} (auto)`),
        ),
        row(
          entry(view, "rotate", "Rotation, °", () => "0"),
          entry(view, "stretch", "Stretch", () => "1"),
          entry(view, "stretch_angle", "Its angle, °", () => "0"),
        ),
        row(
          menu(
            view,
            "palette",
            "Palette",
            ["dawn", "ember", "lagoon", "orchid", "gray"].map((name) => [name]),
          ),
          slider(view, { key: "density", label: "Density", values: () => logarithmic(0.1, 10) }),
        ),
        row(
          slider(view, { key: "shift", label: "Shift", values: () => evenly(0, 1, 0.01) }),
          slider(view, { key: "relief", label: "Relief", values: () => evenly(0, 1, 0.01) }),
        ),
        row(sizeMenu(view), menu(view, "samples", "Samples a pixel", [["1"], ["4"], ["16"]])),
        row(julia.toggle, julia.unpin),
        row(button("Pass by pass", replay), readout(view, { Precision: () => fact("precision") })),
        remark(view, "warning", () => Boolean(fact("doubt")) && `Here ${fact("doubt")}.`),
      ],
      gestures: {
        drag: ([x, y]) => go([middle()[0] - x, middle()[1] - y], 1),
        zoom,
        arrow([x, y], isShifted) {
          const pixels = unit() * (isShifted ? 0.02 : 0.2);
          go([middle()[0] + x * pixels, middle()[1] + y * pixels], 1);
          julia.unpin.click();
          point(middle(), "follow");
        },
        hover: (at) => point(at, "follow"),
        tap: (at) => point(at, "pin"),
        keys: { Enter: () => julia.toggle.click(), Escape: () => julia.unpin.click(), Home: () => view.jump(HOME) },
      },
      *passes() {
        const size = view.size(MOST_PIXELS[view.device]);
        if (!isReplaying) return yield* view.coarseToFine(size);
        isReplaying = false;
        const last = { width: String(size[0]), height: String(size[1]) };
        for (let pass = 1; pass === 1 || pass <= fact("stops").length; pass++) {
          yield { ...last, draft: size.join("x"), pass: String(pass) };
        }
        yield last;
      },
      open: input.open,
    };
  },
};
