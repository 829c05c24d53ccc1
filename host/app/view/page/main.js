// Opens the panel that the URL names, and keeps the URL in step with it.

import { encode } from "./api.js";
import { followKernels } from "./code.js";
import { find, make, write } from "./dom.js";
import { listen } from "./gestures.js";
import { clear, fit, overlay, sheet, stage } from "./stage.js";
import { engineControls, followCommand } from "./status.js";
import { View, complain } from "./view.js";

/** @import { About, Parameters } from "./api.js" */

/** In the order of the tabs. */
const modules = await Promise.all([
  import("../../fractal/panel.js"),
  import("../../diffuse/panel.js"),
  import("../../heat/panel.js"),
  import("../../cat_map/panel.js"),
  import("../../raytrace/panel.js"),
]);
const PANELS = modules.map(({ panel }) => panel);
/** Browsers limit how often the URL may be replaced. */
const URL_MS = 350;

/** @type {About} */
const about = await (await fetch("about")).json();
write(find("device", HTMLElement), { gpu: about.name, cpu: `CPU, ${about.name}`, sim: "Simulator" }[about.kind]);

// Each link keeps its panel's last state.
const links = PANELS.map(({ name, title }) => make("a", { href: `#${name}` }, title));
find("tabs", HTMLElement).append(...links);

// The hint has done its job once the picture is touched.
const hint = find("hint", HTMLElement);
for (const type of ["pointerdown", "wheel"])
  sheet.addEventListener(type, () => (hint.hidden = true), { passive: true });

let timer = 0;
let view = open();

function open() {
  const [name, query] = location.hash.slice(1).split("?");
  const panel = PANELS.find((it) => it.name === name) ?? PANELS[0];
  const usual = { ...panel.defaults, ...about.defaults[panel.name] };
  /** @type {Parameters} */
  const defaults = { ...usual, kernel: "", shelved: "", ...(about.kind === "sim" && panel.onSimulator) };
  const given = new URLSearchParams(query);
  const state = Object.entries(defaults).map(([key, value]) => [key, given.get(key) || value]);
  const opened = new View(panel, defaults, Object.fromEntries(state), about, () => {
    record();
    history.pushState(null, "", location.hash);
  });

  document.title = `${panel.title} · warplab`;
  const link = links[PANELS.indexOf(panel)];
  for (const other of links) other.ariaCurrent = other === link ? "page" : null;
  find("controls", HTMLElement).replaceChildren(...opened.parts.controls);
  find("engine", HTMLElement).replaceChildren(...engineControls(opened));
  write(hint, panel.hint);
  write(find("keys", HTMLElement), panel.keys);
  hint.hidden = false;
  overlay.replaceChildren(...(opened.parts.overlay ?? []));
  sheet.ariaLabel = `${panel.title}: the picture`;
  sheet.style.cursor = opened.parts.cursor;
  clear();
  complain();
  followCommand(opened);
  followKernels(opened);

  const record = () => {
    clearTimeout(timer);
    timer = 0;
    // The user may just have followed a link, whose event is still to come.
    if (location.hash !== recorded || link.hash === recorded) return;
    history.replaceState(null, "", link.hash);
    recorded = location.hash;
  };
  let [recorded, recordedAt] = [location.hash, -Infinity];
  opened.watch(() => {
    document.body.classList.toggle("is-behind", opened.isStale);
    const changes = encode(
      Object.fromEntries(Object.entries(opened.state).filter(([key, value]) => value !== defaults[key])),
    );
    link.hash = changes ? `${panel.name}?${changes}` : panel.name;
    if (timer || link.hash === recorded) return;
    recordedAt = Math.max(performance.now(), recordedAt + URL_MS);
    timer = window.setTimeout(record, recordedAt - performance.now());
  });
  opened.set();
  return opened;
}

addEventListener("hashchange", () => {
  clearTimeout(timer);
  timer = 0;
  view.close();
  view = open();
});
listen(() => view.parts.gestures);

let size = String([stage.clientWidth, stage.clientHeight]);
new ResizeObserver(() => {
  const before = size;
  size = String([stage.clientWidth, stage.clientHeight]);
  fit();
  if (size !== before && "size" in view.state) view.set();
}).observe(stage);

// A file that misses a panel which takes files must not replace the page.
addEventListener("dragover", (event) => {
  event.preventDefault();
  stage.classList.toggle("is-target", Boolean(view.parts.open));
});
addEventListener("dragleave", () => stage.classList.remove("is-target"));
addEventListener("drop", (event) => {
  stage.classList.remove("is-target");
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  if (view.parts.open) view.parts.open(file);
  else complain(new Error("this panel takes no file; for a scene of your own, use warplab raytrace"));
});
