// A kernel's Rust beside its PTX.

import { post } from "./api.js";
import { find, make, write } from "./dom.js";
import { complain } from "./view.js";

/** @import { View } from "./view.js" */

const [section, toggle, file, rust, ptx] = ["code", "show-code", "file", "rust", "ptx"].map((id) =>
  find(id, HTMLElement),
);
const kernels = find("kernels", HTMLSelectElement);

// A group's name is the class of what it matches.
const RUST =
  /(?<comment>\/\/.*)|(?<keyword>#\[kernel|\b(?:as|break|const|else|fn|for|if|impl|in|let|loop|match|mut|pub|return|struct|unsafe|use|while)\b)|(?<name>\b[A-Z]\w*|\b[fiu](?:8|16|32|64|size)\b)|(?<number>\b\d[\w.]*)/g;
const PTX = /(?<comment>\/\/.*)|(?<name>^\$\w+:)|(?<keyword>(?<=^\s*(?:@!?%\w+\s+)?)[a-z][\w.]*(?=[\s;]))/gm;

/** @param {HTMLElement} element @param {string} text @param {RegExp} tokens */
function colour(element, text, tokens) {
  const parts = new DocumentFragment();
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(tokens)) {
    const kind = Object.keys(groups).find((name) => groups[name]) ?? "";
    parts.append(text.slice(end, index), make("span", { class: kind }, token));
    end = index + token.length;
  }
  element.replaceChildren(parts, text.slice(end));
}

/** Brings a line, counted from 1, near the top.
 * @param {HTMLElement} element @param {number} line */
function scroll(element, line) {
  element.scrollTop = (line - 4) * parseFloat(getComputedStyle(element).lineHeight);
}

let shown = "";

async function show() {
  const name = kernels.value;
  if (section.hidden || name === shown || !name) return;
  shown = name;
  /** @type {{ file: string, rust: string, line: number, ptx: string }} */
  const listing = await (await post("kernel", { name })).json();
  if (name !== shown) return;
  write(file, listing.file);
  colour(rust, listing.rust, RUST);
  colour(ptx, listing.ptx, PTX);
  scroll(rust, listing.line);
  // The instructions start under the first line of Rust that is quoted.
  scroll(ptx, listing.ptx.split("\n").findIndex((line) => /^\/\/ \S+\.rs:/.test(line)) + 4);
}

/** @param {View} view */
export function followKernels(view) {
  view.watch(() => {
    const { kernels: names, asked } = view.frame ?? {};
    if (!names || asked?.draft || String(names) === String(Array.from(kernels.options, (it) => it.value))) return;
    kernels.replaceChildren(...names.map((name) => make("option", {}, name)));
    show().catch(complain);
  });
}

kernels.addEventListener("change", () => show().catch(complain));
toggle.addEventListener("click", () => {
  section.hidden = !section.hidden;
  toggle.ariaExpanded = String(!section.hidden);
  show().catch(complain);
});
