// Shows a spec's SVG. It is rebuilt from a list of harmless elements, in a shadow tree that confines its styles.

import { SVG, h, s } from "./dom.js";

const ALLOWED = new Set(
  `svg g defs symbol use path rect circle ellipse line polyline polygon text tspan textPath title desc image style
  linearGradient radialGradient stop pattern clipPath mask marker filter feBlend feColorMatrix feComposite
  feDropShadow feFlood feGaussianBlur feMerge feMergeNode feOffset`.split(/\s+/),
);
const GROUPS = new Set(["a", "switch"]);

function isHarmless(element, name, value) {
  if (name === "href") return element === "image" ? /^data:image\//.test(value) : value.startsWith("#");
  return /^[a-z][\w-]*$/i.test(name) && !/^(on|data-pick$|tabindex|autofocus|base)/i.test(name);
}

function rebuilt(node, found) {
  if (node.nodeType === Node.TEXT_NODE || node.nodeType === Node.CDATA_SECTION_NODE) return node.data;
  const name = GROUPS.has(node.localName) ? "g" : node.localName;
  if (node.nodeType !== Node.ELEMENT_NODE || !ALLOWED.has(name)) return "";
  const element = document.createElementNS(SVG, name);
  for (const { localName, value } of node.attributes) {
    if (isHarmless(name, localName, value)) element.setAttribute(localName, value);
  }
  if (node.hasAttribute("data-pick")) found.picks.push({ name: node.getAttribute("data-pick"), element });
  for (const child of node.childNodes) element.append(rebuilt(child, found));
  if (!node.hasAttribute("data-piece") || name === "svg") return element;
  // It moves inside a group of its own, which leaves its own transform alone.
  const mover = s("g", { style: "transform-box: fill-box; transform-origin: center" }, element);
  found.pieces.push({ kind: node.getAttribute("data-piece"), element: mover, text: element.outerHTML });
  return mover;
}

/** {svg, picks, pieces}, or null for text that is no SVG. */
export function parsed(text) {
  const source = new DOMParser().parseFromString(text.trim(), "image/svg+xml");
  if (source.documentElement.localName !== "svg" || source.querySelector("parsererror")) return null;
  const found = { picks: [], pieces: [] };
  return { svg: rebuilt(source.documentElement, found), ...found };
}

/** The symbol of that name as an image, if the drawing has one. */
export function icon(drawn, name) {
  if (!drawn?.svg.querySelector(`symbol[id="${CSS.escape(name)}"]`)) return null;
  const definitions = [...drawn.svg.querySelectorAll(":scope > :is(defs, symbol, style)")];
  const copies = definitions.map((each) => each.cloneNode(true));
  const image = s(
    "svg",
    { viewBox: "0 0 1 1", "font-family": "sans-serif" },
    copies,
    s("use", { href: `#${name}` }),
  );
  const text = new XMLSerializer().serializeToString(image);
  return h("img.icon", { alt: "", src: `data:image/svg+xml,${encodeURIComponent(text)}` });
}

function extent(svg) {
  const box = svg.viewBox.baseVal;
  if (box?.width > 0 && box.height > 0) return [box.x, box.y, box.width, box.height];
  const [width, height] = ["width", "height"].map((name) =>
    Number(svg.getAttribute(name)?.replace("px", "")),
  );
  if (width > 0 && height > 0) return [0, 0, width, height];
  const drawn = svg.getBBox();
  return [drawn.x, drawn.y, drawn.width || 1, drawn.height || 1];
}

export class Picture {
  constructor() {
    this.element = h("div.picture");
    this.drawn = null;
  }

  /** `drawing` has `svg`, `text` or both. */
  show(drawing) {
    this.drawn = drawing.svg ? parsed(drawing.svg) : null;
    this.element.classList.toggle("is-text", !this.drawn);
    this.element.classList.toggle("is-narrow", Boolean(this.drawn && drawing.is_narrow));
    if (!this.drawn) {
      const remark = drawing.svg && h("p.muted", null, "draw_svg does not give well-formed SVG.");
      this.element.replaceChildren(h("pre", null, drawing.text ?? ""), remark || "");
      return;
    }
    const { svg } = this.drawn;
    const host = h("div", { role: "img", "aria-label": drawing.text ?? "The position" });
    host.attachShadow({ mode: "open" }).append(svg);
    this.element.replaceChildren(host);
    this.box = extent(svg);
    svg.setAttribute("viewBox", this.box.join(" "));
    svg.style.cssText += ";display: block; width: 100%; height: 100%";
    this.element.style.setProperty("--ratio", this.box[2] / this.box[3]);
  }
}

export function picture(drawing) {
  const made = new Picture();
  made.show(drawing);
  return made.element;
}
