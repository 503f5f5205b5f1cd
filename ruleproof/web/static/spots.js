// A layer over a drawing with a spot for each pick: it takes the pointer, and bears the marks.

import { fill, s } from "./dom.js";

const GEOMETRY = {
  rect: ["x", "y", "width", "height", "rx"],
  circle: ["cx", "cy", "r"],
  ellipse: ["cx", "cy", "rx", "ry"],
  polygon: ["points"],
};
const NEAR = 22;

function outline(element) {
  const names = GEOMETRY[element.localName];
  if (names)
    return s(element.localName, Object.fromEntries(names.map((name) => [name, element.getAttribute(name)])));
  const { x, y, width, height } = element.getBBox();
  const least = Math.max(width, height) / 3; // A line has no breadth of its own.
  const [across, down] = [Math.max(width, least), Math.max(height, least)];
  return s("rect", { x: x + (width - across) / 2, y: y + (height - down) / 2, width: across, height: down });
}

export class Spots {
  /** The picture is on the page already, since the spots are measured there. */
  constructor(picture) {
    this.all = [];
    this.badges = s("g", { class: "badges" });
    this.element = s("svg", { class: "spots", viewBox: picture.box?.join(" "), "aria-hidden": true });
    if (!picture.drawn) return;
    picture.element.append(this.element);
    const toLayer = this.element.getScreenCTM().inverse();
    for (const { name, element } of picture.drawn.picks.filter((each) => each.element.getScreenCTM?.())) {
      const { a, b, c, d, e, f } = toLayer.multiply(element.getScreenCTM());
      const [shape, box] = [outline(element), element.getBBox()];
      shape.setAttribute("transform", `matrix(${[a, b, c, d, e, f].join(" ")})`);
      shape.dataset.pick = name;
      const middle = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
      const { x, y } = middle.matrixTransform(new DOMMatrix([a, b, c, d, e, f]));
      const sides = [box.width, box.height];
      const isLong = Math.max(...sides) > 3 * Math.min(...sides);
      const size = Math.hypot(a, b) * (isLong ? Math.max(...sides) / 5 : (box.width + box.height) / 2);
      this.all.push({ name, shape, x, y, size, isLong });
    }
    this.byName = new Map(this.all.toReversed().map((spot) => [spot.name, spot]));
    this.element.append(...this.all.map((spot) => spot.shape), this.badges);
  }

  has(name) {
    return this.byName?.has(name) ?? false;
  }

  reveal(name) {
    this.byName?.get(name)?.shape.scrollIntoView({ block: "nearest" });
  }

  onScreen(name) {
    const { x, y } = this.byName.get(name);
    return new DOMPoint(x, y).matrixTransform(this.element.getScreenCTM());
  }

  /** The pick under a pointer, or else one that it only just misses. */
  at({ clientX, clientY }) {
    const under = document.elementFromPoint(clientX, clientY);
    if (!this.all.length || !this.element.contains(under)) return null;
    if (under.dataset.pick !== undefined) return under.dataset.pick;
    const toLayer = this.element.getScreenCTM().inverse();
    const point = new DOMPoint(clientX, clientY).matrixTransform(toLayer);
    const away = (spot) => Math.hypot(spot.x - point.x, spot.y - point.y) / toLayer.a;
    const nearest = this.all.reduce((best, spot) => (away(spot) < away(best) ? spot : best));
    return away(nearest) < NEAR ? nearest.name : null;
  }

  /** The picks row by row, so that the arrow keys reach every one. */
  #rows() {
    const rows = [];
    for (const spot of [...this.byName.values()].sort((a, b) => a.y - b.y)) {
      if (rows.length && spot.y - rows.at(-1)[0].y < spot.size / 3) rows.at(-1).push(spot);
      else rows.push([spot]);
    }
    return rows.map((row) => row.sort((a, b) => a.x - b.x));
  }

  get names() {
    return this.all.length
      ? this.#rows()
          .flat()
          .map((spot) => spot.name)
      : [];
  }

  /** Going up and down keeps to the column in which it began. */
  beside(name, across, down) {
    const [rows, here] = [this.#rows(), this.byName.get(name)];
    const at = rows.findIndex((row) => row.includes(here));
    if (this.reached !== name || across) this.column = undefined;
    if (across) return (rows[at][rows[at].indexOf(here) + across] ?? here).name;
    this.column ??= here.x;
    const away = (spot) => Math.abs(spot.x - this.column);
    this.reached = (rows[at + down] ?? [here]).reduce((best, spot) =>
      away(spot) < away(best) ? spot : best,
    ).name;
    return this.reached;
  }

  /** `classes(name)` styles each spot. `badge(name)` is null for none, "" for a dot, or a short text. */
  mark(classes, badge, hasPiece) {
    const badges = this.all.map(({ name, shape, x, y, size, isLong }) => {
      const text = badge(name);
      const isOutlined = text === "" && (isLong || hasPiece(name)); // A dot would be lost, or hide the piece.
      shape.setAttribute("class", `${classes(name)} ${isOutlined ? "offered" : ""}`.trim());
      if (text === null || isOutlined) return null;
      const disc = s("circle", { cx: x, cy: y, r: size * (text ? 0.25 : 0.13) });
      const label = text && s("text", { x, y: y + size * 0.11, "font-size": size * 0.32 }, text);
      return s("g", { class: text ? "count" : "dot", "data-badge": name }, disc, label);
    });
    fill(this.badges, badges);
  }
}
