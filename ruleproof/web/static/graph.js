// A machine's graph, with a row for each distance from the start. Choosing a state walks to it.

import { button, counted, h, s } from "./dom.js";

const [HEIGHT, ROW, GAP, LETTER, LONGEST] = [30, 96, 18, 6.7, 34];

/** Without what all the states' texts begin and end with, such as their class. */
function labels(nodes) {
  const name = nodes[0].state.match(/^\w+\(/)?.[0];
  const isShared = name && nodes.every((node) => node.state.startsWith(name) && node.state.endsWith(")"));
  const texts = nodes.map((node) => (isShared ? node.state.slice(name.length, -1) : node.state));
  const bare = texts.map((text) => text.replace(/\b\w+=|\b[A-Z]\w*\.|frozenset/g, ""));
  const fitting = [texts, bare].find((each) => each.every((text) => text.length <= LONGEST));
  return fitting ?? nodes.map((_, at) => String(at + 1));
}

function laidOut(nodes) {
  const names = labels(nodes);
  const width = 34 + LETTER * Math.max(...names.map((name) => name.length));
  const rows = [];
  nodes.forEach((node, at) => (rows[node.depth] ??= []).push(at));
  const across = Math.max(...rows.map((row) => row.length));
  const places = nodes.map((node, at) => {
    const row = rows[node.depth];
    const x = 50 + (row.indexOf(at) + (across - row.length + 1) / 2) * (width + GAP);
    return { x, y: 40 + node.depth * ROW, name: names[at] };
  });
  return { places, width, size: [100 + across * (width + GAP), rows.length * ROW] };
}

function curve(from, to, width) {
  const half = HEIGHT / 2;
  if (from === to) return `M${from.x + width / 2} ${from.y - 6}c22-16 22 28 1 12`;
  if (to.y > from.y)
    return `M${from.x} ${from.y + half}C${from.x} ${from.y + 50} ${to.x} ${to.y - 50} ${to.x} ${to.y - half}`;
  const [start, end] = [from.x + 12, to.x + 12];
  if (to.y === from.y)
    return `M${start} ${from.y + half}C${start} ${from.y + 50} ${end} ${to.y + 50} ${end} ${to.y + half}`;
  return `M${start} ${from.y - half}C${start + 40} ${from.y - 50} ${end + 40} ${to.y + 50} ${end} ${to.y + half}`;
}

function routeTo(nodes, at) {
  const steps = [];
  let node = nodes[at];
  for (; node.start === undefined; node = nodes[node.parent]) steps.unshift(node.step);
  return { start: node.start, steps };
}

export class Graph {
  /** `go` gets the shortest route to a state. */
  constructor({ nodes, edges, is_whole, cuts }, go) {
    const { places, width, size } = laidOut(nodes);
    const bundles = new Map();
    for (const { from, to, step } of edges) {
      if (!bundles.has(`${from} ${to}`)) bundles.set(`${from} ${to}`, { from, to, texts: [] });
      bundles.get(`${from} ${to}`).texts.push(step.text);
    }
    this.arrows = [...bundles.values()].map(({ from, to, texts }) => {
      const element = s(
        "path",
        { d: curve(places[from], places[to], width) },
        s("title", null, texts.join("\n")),
      );
      element.classList.toggle("back", nodes[to].depth <= nodes[from].depth);
      return { from, to, texts, element };
    });
    this.states = nodes.map((node, at) => {
      const { x, y, name } = places[at];
      const walk = () => go(routeTo(nodes, at));
      const onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), walk());
      const kinds = ["node", node.fault && "faulty", node.depth === 0 && "initial", node.is_cut && "cut"];
      const title = [node.state, node.fault].filter(Boolean).join("\n");
      const attributes = {
        class: kinds.filter(Boolean).join(" "),
        tabindex: 0,
        role: "button",
        onclick: walk,
        onkeydown,
      };
      const box = s("rect", { x: x - width / 2, y: y - HEIGHT / 2, width, height: HEIGHT, rx: 8 });
      const label = s("text", { x, y: y + 4 }, node.fault ? `✗ ${name}` : name);
      return { state: node.state, x, y, element: s("g", attributes, s("title", null, title), box, label) };
    });
    const head = s("path", { d: "M0 0l8 4-8 4z", fill: "context-stroke" });
    const marker = s(
      "marker",
      {
        id: "arrow",
        viewBox: "0 0 8 8",
        refX: 8,
        refY: 4,
        markerWidth: 8,
        markerHeight: 8,
        markerUnits: "userSpaceOnUse",
        orient: "auto",
      },
      head,
    );
    this.captions = s("g", { class: "captions" });
    const layers = [
      s(
        "g",
        { class: "arrows" },
        this.arrows.map((each) => each.element),
      ),
      this.states.map((each) => each.element),
    ];
    const svg = s(
      "svg",
      { viewBox: `0 0 ${size.join(" ")}`, width: size[0], height: size[1] },
      marker,
      layers,
      this.captions,
    );
    this.frame = h("div.graph", null, svg);
    const extent = `${counted(nodes.length, "state")} and ${counted(edges.length, "step")}`;
    const caveats = [
      !is_whole && "The machine has more; dashed states lead on.",
      cuts.length > 0 && `Only ${cuts.join(", ")} was tried.`,
    ];
    const summary = [is_whole ? `${extent}.` : `The nearest ${extent}.`, ...caveats]
      .filter(Boolean)
      .join(" ");
    const fit = button(
      "Fit",
      () => fit.setAttribute("aria-pressed", this.frame.classList.toggle("is-fitted")),
      { "aria-pressed": false },
    );
    this.element = h("div", null, h("div.heading", null, h("p.muted", null, summary), fit), this.frame);
  }

  /** Marks the state with this text, and names the steps from it. */
  show(state) {
    const here = this.states.findIndex((each) => each.state === state);
    this.states.forEach((each, at) => each.element.setAttribute("aria-current", at === here));
    for (const { from, element } of this.arrows) element.classList.toggle("leaving", from === here);
    const captions = this.arrows
      .filter(({ from }) => from === here)
      .map(({ from, to, texts }) => {
        const text = texts[0].slice(0, LONGEST) + (texts.length > 1 ? ` +${texts.length - 1}` : "");
        return from === to
          ? ""
          : s("text", { x: this.states[to].x, y: this.states[to].y - HEIGHT / 2 - 10 }, text);
      });
    this.captions.replaceChildren(...captions);
    if (here >= 0)
      this.frame.scrollTo(
        this.states[here].x - this.frame.clientWidth / 2,
        this.states[here].y - this.frame.clientHeight / 2,
      );
  }
}
