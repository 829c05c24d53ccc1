// A kernel's Rust beside its PTX. A line that is chosen on either side lights up its counterpart.

import { post } from "./api.js";
import { find, make, write } from "./dom.js";
import { Lane } from "./frames.js";
import { complain } from "./view.js";

/** @import { Count, Frame } from "./api.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Listing
 * @property {string} file With `line`, where the kernel's function is.
 * @property {number} line
 * @property {Record<string, string>} rust By the file's name.
 * @property {[[string, number] | null, string][]} ptx Runs of instructions, each after the place that it came from.
 */

const [section, toggle, rust, ptx, origin] = ["code", "show-code", "rust", "ptx", "origin"].map((id) =>
  find(id, HTMLElement),
);
const [files, kernels] = ["files", "kernels"].map((id) => find(id, HTMLSelectElement));

// A group's name is the class of what it matches.
const RUST =
  /(?<comment>\/\/.*)|(?<keyword>#\[kernel|\b(?:as|break|const|else|fn|for|if|impl|in|let|loop|match|mut|pub|return|struct|unsafe|use|while)\b)|(?<name>\b[A-Z]\w*|\b[fiu](?:8|16|32|64|size)\b)|(?<number>\b\d[\w.]*)/g;
const PTX = /(?<comment>\/\/.*)|(?<name>^\$\w+:)|(?<keyword>(?<=^\s*(?:@!?%\w+\s+)?)[a-z][\w.]*(?=[\s;]))/gm;

/** The kernel that is shown or on its way, its listing, and the lit place, as `file:line`. */
let [shown, listing, lit] = ["", /** @type {Listing | undefined} */ (undefined), ""];
/** @type {Count[]} */
let profile = [];

/** Some coloured text, which belongs to `place` if it has a counterpart.
 * @param {string} text @param {RegExp} tokens @param {string} [place] */
function block(text, tokens, place) {
  const element = make("div", place ? { "data-place": place } : {});
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(tokens)) {
    const kind = Object.keys(groups).find((name) => groups[name]) ?? "";
    element.append(text.slice(end, index), make("span", { class: kind }, token));
    end = index + token.length;
  }
  element.append(text.slice(end));
  return element;
}

/** @param {HTMLElement} side */
const linked = (side) => /** @type {HTMLElement[]} */ (Array.from(side.querySelectorAll("[data-place]")));

/** Brings an element near the top of its side.
 * @param {Element | null} element */
function reveal(element) {
  if (element instanceof HTMLElement) element.parentElement?.scrollTo(0, element.offsetTop - 54);
}

function showRust() {
  const places = new Set(listing?.ptx.map(([place]) => place?.join(":")));
  const counts = profile.filter(({ kernel, file }) => kernel === shown && file === files.value);
  const lines = (listing?.rust[files.value]?.split("\n") ?? []).map((text, index) => {
    const place = `${files.value}:${index + 1}`;
    const line = block(text, RUST, places.has(place) ? place : undefined);
    line.classList.toggle("is-lit", place === lit);
    for (const { cost, advice } of counts.filter((count) => count.line === index + 1)) {
      line.append(make("small", { class: advice ? "cost is-costly" : "cost" }, advice ? `${cost}. ${advice}` : cost));
    }
    return line;
  });
  rust.replaceChildren(...lines);
}

/** Lights up a place on both sides, and brings it into sight on `sides`.
 * @param {string} place @param {HTMLElement[]} sides */
function light(place, sides) {
  lit = place;
  files.value = place.slice(0, place.lastIndexOf(":"));
  showRust();
  for (const run of linked(ptx)) run.classList.toggle("is-lit", run.dataset.place === place);
  for (const side of sides) reveal(side.querySelector(".is-lit"));
}

async function show() {
  const name = kernels.value;
  if (section.hidden || name === shown) return;
  [shown, listing, lit] = [name, undefined, ""];
  for (const element of [files, rust, ptx]) element.replaceChildren();
  if (!name) return;
  try {
    /** @type {Listing} */
    const found = await (await post("kernel", { name })).json();
    if (name !== shown) return;
    listing = found;
  } catch (error) {
    if (name === shown) shown = "";
    return complain(error);
  }
  const short = (/** @type {string} */ file) => file.replace(/^.*?src\//, "");
  files.replaceChildren(...Object.keys(listing.rust).map((value) => make("option", { value }, short(value))));
  files.value = listing.file;
  showRust();
  for (const [place, text] of listing.ptx) {
    ptx.append(block(place ? `// ${short(place.join(":"))}\n${text}` : text, PTX, place?.join(":")));
  }
  reveal(rust.children[listing.line - 1]);
  reveal(ptx.children[1]);
}

/** @param {View} view */
export function followKernels(view) {
  /** The finished frame whose kernels are listed, and the one whose profile was asked for.
   * @type {(Frame | undefined)[]} */
  let [listed, profiled] = [];
  // Counting is slow, so it is a job of its own, after the picture.
  const lane = new Lane("profile", {
    passes: () => [{ ...profiled?.asked, profile: "1", draft: "1" }],
    show(frame) {
      frame.picture.close();
      profile = frame.profile ?? [];
      showRust();
    },
  });
  const update = () => {
    if (profiled && !(view.isCurrent && profiled === view.frame)) {
      lane.stop();
      [profiled, profile] = [undefined, []];
      showRust();
    }
    if (view.frame !== listed && !view.frame?.asked.draft) listed = view.frame;
    const names = listed ? [...listed.kernels, ...listed.offered] : [];
    if (String(names) !== String(Array.from(kernels.options, (it) => it.value))) {
      kernels.replaceChildren(...names.map((name) => make("option", {}, name)));
      show();
    }
    const whose = view.isStale ? "ran for the last picture" : "ran for this picture";
    write(origin, !listed ? "" : listed.kernels.length > 0 ? whose : "no kernel ran; to read:");
    if (profiled || section.hidden || !view.isCurrent || view.isPlaying || view.frame?.device !== "sim") return;
    profiled = view.frame;
    lane.update();
  };
  profile = [];
  view.watch(update);
  view.onClose(() => lane.stop());
  toggle.onclick = () => {
    section.hidden = !section.hidden;
    toggle.ariaExpanded = String(!section.hidden);
    section.scrollIntoView({ block: "nearest" });
    show();
    update();
  };
}

kernels.addEventListener("change", show);
files.addEventListener("change", () => {
  showRust();
  reveal(linked(rust)[0]);
});
for (const [side, other] of [
  [rust, ptx],
  [ptx, rust],
]) {
  side.addEventListener("click", ({ target }) => {
    const place = target instanceof Element && target.closest("[data-place]")?.getAttribute("data-place");
    // A click also ends the selecting of text, which must stay.
    if (place && !getSelection()?.toString()) light(place, [other]);
  });
  side.addEventListener("keydown", ({ key, shiftKey }) => {
    const places = [...new Set(linked(side).map((it) => it.dataset.place))];
    const next = key === "Enter" && places.at((places.indexOf(lit) + (shiftKey ? -1 : 1)) % places.length);
    if (next) light(next, [side, other]);
  });
}
