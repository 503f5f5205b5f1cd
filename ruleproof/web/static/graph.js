// The graph around the present state, as the server has laid it out. Choosing a state walks to it.

import { button, counted, field, fill, h, s, select } from "./dom.js";
import { asSent, extended } from "./routes.js";
import { call } from "./server.js";
import { Zoom } from "./zooming.js";

const [LINE, MARGIN, LONGEST_CAPTION] = [15, 24, 40];
const SIZES = [10, 25, 50, 100, 300];

function arrowhead([x, y], [tipX, tipY]) {
  const [across, down] = [(tipY - y) * 0.4, (x - tipX) * 0.4];
  return s("polygon", { points: `${tipX},${tipY} ${x + across},${y + down} ${x - across},${y - down}` });
}

function line({ ends, curve, tips }, { arrows, here }) {
  const own = arrows.filter(({ from, to }) => from !== to && ends.includes(from) && ends.includes(to));
  const kind = own.some(({ from }) => from === here) ? "leaving" : ends.includes(here) ? "arriving" : null;
  return s(
    "g",
    { class: kind },
    s("title", null, own.flatMap((each) => each.calls).join("\n")),
    curve.length > 0 && s("path", { d: `M${curve[0]}C${curve.slice(1).join(" ")}` }),
    tips.map((tip, at) => at % 2 === 1 && arrowhead(tips[at - 1], tip)),
  );
}

function box(node, here, walk) {
  const [[x, y], [width, height]] = [node.center, node.size];
  const kinds = ["node", node.fault && "faulty", node.is_initial && "initial", node.is_cut && "cut"];
  const attributes = {
    class: kinds.filter(Boolean).join(" "),
    tabindex: 0,
    role: "button",
    "aria-current": node.id === here,
    "data-key": node.id,
    onclick: walk,
    onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), walk()),
  };
  return s(
    "g",
    attributes,
    s("title", null, [node.title, node.fault].filter(Boolean).join("\n")),
    s("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 }),
    node.lines.map((text, at) =>
      s("text", { x, y: y + 4 + LINE * (at - (node.lines.length - 1) / 2) }, text),
    ),
  );
}

/** Names, above each state that one step leads to, the call that does. It is no wider than that box. */
function captions({ arrows, nodes, here }) {
  return arrows
    .filter(({ from, to }) => from === here && to !== here)
    .map(({ to, calls }) => {
      const { center, size } = nodes.find((each) => each.id === to);
      const room = Math.min(LONGEST_CAPTION, Math.floor((size[0] + 40) / 6.1));
      const more = calls.length > 1 ? " …" : "";
      const text = [calls[0], calls[0].replace(/\b\w+=/g, "")].find((each) => (each + more).length <= room);
      const shown = text ? text + more : `${calls[0].slice(0, room - 1)}…`;
      return s("text", { x: center[0], y: center[1] - size[1] / 2 - 5 }, shown);
    });
}

function routeTo(number, ways, route) {
  const steps = [];
  let way = ways[number];
  for (; way.step; way = ways[way.from]) steps.unshift(way.step);
  return extended({ ...route, at: way.at }, steps);
}

function summary({ nodes, shown, known, field: name, untried, is_whole: isWhole, is_relative: isRelative }) {
  const part = shown < known ? `${shown.toLocaleString("en")} of ${isWhole ? "" : "at least "}` : "";
  const extent = `${isWhole && !part ? "All" : "The nearest"} ${part}${counted(known, "state")} from this start`;
  const sentences = [
    name ? `${extent}, in ${counted(nodes.length, "group")} by ${name}.` : `${extent}.`,
    isRelative && "Each says how it differs from the present one.",
    nodes.some((each) => each.is_cut) && "Dashed ones lead on.",
    untried.length > 0 && `Not all calls of ${untried.join(", ")} were tried.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export class Graph {
  /** `go` gets the route to a state. */
  constructor(go) {
    Object.assign(this, { go, isOpen: false, options: { most: 25, field: null }, zoom: new Zoom() });
    this.summary = h("p.muted.extent", null, "Searching…");
    this.choices = h("div.row");
    const open = () => {
      const tools = h("div.tools", null, this.choices, h("div.row", null, this.zoom.buttons));
      fill(this.element, tools, this.zoom.frame, this.summary);
      this.isOpen = true;
      this.#renew();
    };
    this.element = h("div.graph-part", null, button("Show the graph", open));
  }

  show(source, route) {
    Object.assign(this, { source, route });
    if (this.isOpen) this.#renew();
  }

  /** One request is under way at a time. What is asked meanwhile makes one more, for the latest state. */
  async #renew() {
    this.isWanted = true;
    if (this.element.ariaBusy === "true") return;
    this.element.ariaBusy = "true";
    while (this.isWanted) {
      this.isWanted = false;
      const { source, route, options } = this;
      try {
        const found = await call("graph", { ...source, ...asSent(route), ...options });
        if (!this.isWanted) this.#draw(found, route);
      } catch (error) {
        fill(this.zoom.frame);
        fill(this.summary, `The graph cannot be drawn: ${error.message}`);
      }
    }
    this.element.ariaBusy = "false";
  }

  #choice(label, name, options) {
    const choose = (value) => {
      this.options = { ...this.options, [name]: value };
      this.zoom.scale = null;
      this.#renew();
    };
    return field(label, select(options, this.options[name], choose, { "data-key": name }));
  }

  #draw(found, route) {
    const { nodes, here, ways, fields } = found;
    const size = found.size.map((each) => each + 2 * MARGIN);
    const svg = s(
      "svg",
      { viewBox: `${-MARGIN} ${-MARGIN} ${size.join(" ")}` },
      s(
        "g",
        { class: "arrows" },
        found.lines.map((each) => line(each, found)),
      ),
      nodes.map((node) => box(node, here, () => this.go(routeTo(node.nearest, ways, route)))),
      s("g", { class: "captions" }, captions(found)),
    );
    fill(this.zoom.frame, svg);
    const { center } = nodes.find((each) => each.id === here);
    this.zoom.show(
      svg,
      size,
      center.map((each) => each + MARGIN),
    );
    fill(this.summary, summary(found));
    this.options.field = found.field;
    if (String(fields) === this.fields) return;
    this.fields = String(fields);
    fill(
      this.choices,
      this.#choice(
        "Show",
        "most",
        SIZES.map((most) => [most, `the nearest ${most}`]),
      ),
      fields.length > 0 &&
        this.#choice("Group by", "field", [[null, "nothing"], ...fields.map((each) => [each, each])]),
    );
  }
}
