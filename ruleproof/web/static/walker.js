// Steps forward and back through a machine, along a counterexample or wherever a person goes.

import { Board } from "./board.js";
import { button, complain, fill, h, onKeys, reveal, select } from "./dom.js";
import { Graph } from "./graph.js";
import { claimList, operationList, stateTable } from "./inspector.js";
import { note, recall } from "./memory.js";
import { call } from "./server.js";

/** A step that does not say where it leads goes any way. */
const isSame = (a, b) =>
  a &&
  b &&
  a.operation === b.operation &&
  JSON.stringify(a.arguments) === JSON.stringify(b.arguments) &&
  (a.state === undefined || b.state === undefined || a.state === b.state);

export class Walker {
  /** `source` names the machine to the server. `example` is a counterexample's {start, steps, loop, error}. */
  constructor({ signal, overview }, source, example = null) {
    Object.assign(this, { source, example, asked: 0, graph: null });
    this.memory = `walk.${overview.server}.${JSON.stringify(source)}`;
    this.route = { start: example?.start ?? 0, steps: example?.steps ?? [], at: 0 };
    this.board = new Board({ play: (move) => this.take({ move }) });
    this.parts = Object.fromEntries(
      ["controls", "remarks", "state", "claims", "operations", "graph"].map((name) => [
        name,
        h(`div.${name}-part`),
      ]),
    );
    this.trace = h("ol.trace", { "aria-label": "The steps" });
    const { controls, remarks, state, claims, operations, graph } = this.parts;
    const card = (title, ...content) =>
      h("section.card", { "aria-label": title }, h("h3", null, title), content);
    this.stage = h("div.stage", null, this.board.element, this.board.bar);
    fill(
      graph,
      button("Show the graph", () => this.#showGraph().catch(complain)),
    );
    const columns = [
      h("div.column.steps", null, card("Steps", controls, this.trace)),
      h("div.column", null, remarks, this.stage, card("State", state)),
      h("div.column.calls", null, card("Invariants", claims), card("Operations", operations)),
      h("div.column.map", null, card("Graph", graph)),
    ];
    this.element = h("div.walker", null, columns);
    onKeys(signal, (key) => this.#key(key));
  }

  /** Goes on from where this tab was, if the spec still allows that. */
  async begin() {
    const earlier = !this.example && recall(this.memory);
    await (earlier ? this.#visit(earlier).catch(() => this.#visit(this.route)) : this.#visit(this.route));
  }

  #key(key) {
    if (
      document.activeElement === this.board.element &&
      this.board.bar.isConnected &&
      !this.board.bar.hidden &&
      this.board.key(key)
    )
      return true;
    if (key === "r") this.#takeAny();
    const { at, steps } = this.heading ?? this.route;
    const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: steps.length }[key];
    if (target !== undefined) this.#goTo(target);
    return target !== undefined;
  }

  get #isOnExample() {
    const { example, route } = this;
    return (
      example?.start === route.start &&
      example.steps.length === route.steps.length &&
      example.steps.every((step, at) => isSame(step, route.steps[at]))
    );
  }

  #goTo(wanted) {
    const { steps } = this.route;
    const loop = this.#isOnExample ? this.example.loop : null;
    const at = wanted > steps.length && loop !== null ? loop + 1 : wanted;
    if (at >= 0 && at <= steps.length) this.#visit({ ...this.route, at }).catch(complain);
  }

  #takeAny() {
    const enabled = this.heading ? [] : (this.view?.operations.flatMap((each) => each.enabled) ?? []);
    if (enabled.length) this.take(enabled[Math.floor(Math.random() * enabled.length)]);
  }

  take(step) {
    const { at, steps } = this.route;
    const route = {
      ...this.route,
      at: at + 1,
      steps: isSame(step, steps[at]) ? steps : [...steps.slice(0, at), step],
    };
    this.#visit(route).catch((error) => {
      this.board.clear();
      complain(error);
    });
  }

  async #visit(route) {
    const turn = ++this.asked;
    this.heading = route;
    this.element.setAttribute("aria-busy", true);
    try {
      const view = await call("walk", {
        ...this.source,
        start: route.start,
        steps: route.steps.slice(0, route.at),
      });
      if (turn !== this.asked) return;
      this.route = {
        ...route,
        steps: view.error ? view.steps : [...view.steps, ...route.steps.slice(route.at)],
        at: view.steps.length,
      };
      note(this.memory, this.route);
      this.#render((this.view = view));
    } finally {
      if (turn === this.asked) {
        this.heading = null;
        this.element.setAttribute("aria-busy", false);
      }
    }
  }

  async #showGraph() {
    const place = this.parts.graph;
    const [offer] = place.children;
    fill(place, h("p.muted", null, "Searching…"));
    const found = await call("graph", this.source).finally(() => fill(place, offer));
    this.graph = new Graph(found, (route) =>
      this.#visit({ ...route, at: route.steps.length }).catch(complain),
    );
    fill(place, this.graph.element);
    this.graph.show(this.view?.state);
  }

  #render(view) {
    const { state, claims, operations, remarks } = this.parts;
    this.stage.hidden = !view.drawing;
    this.board.bar.hidden = !view.board || !view.drawing?.svg;
    if (view.drawing)
      this.board.show({
        drawing: view.drawing,
        ...view.board,
        isActive: Boolean(view.board),
        identity: this.asked,
      });
    fill(state, stateTable(view.rows));
    fill(claims, claimList(view.claims));
    fill(
      operations,
      view.error
        ? h("p.muted", null, "Nothing follows a step that fails.")
        : operationList(view.operations, (step) => this.take(step)),
    );
    fill(remarks, this.#remarks(view));
    this.#renderSteps(view);
    this.graph?.show(view.state);
  }

  #remarks(view) {
    const say = (kind, ...content) => h(`div.note.${kind}`, { role: "status" }, content);
    const shown = view.is_result ? "This is the state that it gives." : "This is the state before it.";
    const way = (step) => {
      const route = { ...this.route, steps: [...view.steps.slice(0, -1), step] };
      const attributes = { class: "call", "aria-pressed": step.state === view.steps.at(-1).state };
      return button(step.picks.join(", "), () => this.#visit(route).catch(complain), attributes);
    };
    const isFinal = view.claims.some((each) => each.kind === "final" && each.value);
    const isAtEnd =
      this.#isOnExample && this.route.at === this.route.steps.length && this.example.still_fails;
    const back = () =>
      this.#visit({ start: this.example.start, steps: this.example.steps, at: 0 }).catch(complain);
    return [
      view.error &&
        say("bad", h("b", null, `✗ ${view.steps.at(-1).text} fails. `), shown, h("p", null, view.error)),
      !view.error && isAtEnd && say("bad", h("b", null, "✗ "), this.example.error),
      view.successors.length > 1 &&
        say(
          "plain",
          h("p", null, "This step makes a free choice:"),
          h("div.row.scroll", null, view.successors.map(way)),
        ),
      view.is_stuck &&
        say(
          isFinal ? "plain" : "bad",
          isFinal
            ? "Nothing is enabled, and the state is final."
            : "✗ A deadlock: nothing is enabled, and the state is not final.",
        ),
      this.example &&
        !this.#isOnExample &&
        say("ask", h("p", null, "You have left the counterexample."), button("Return to it", back)),
    ];
  }

  #renderSteps(view) {
    const { at, steps, start } = this.route;
    const loop = this.#isOnExample ? this.example.loop : null;
    const jump = (label, name, to, disabled) =>
      button(label, () => this.#goTo(to), { "aria-label": name, title: name, "aria-disabled": disabled });
    const restart = (chosen) => this.#visit({ start: chosen, steps: [], at: 0 }).catch(complain);
    const starts = view.starts.map((text, number) => [number, text]);
    const buttons = [
      jump("⇤", "To the start", 0, at === 0),
      jump("←", "Back", at - 1, at === 0),
      jump("→", "Forward", at + 1, at === steps.length && loop === null),
      jump("⇥", "To the end", steps.length, at === steps.length),
    ];
    fill(
      this.parts.controls,
      h(
        "div.stepper",
        null,
        buttons,
        button("A step at random", () => this.#takeAny(), { title: "R" }),
      ),
      starts.length > 1 &&
        select(starts, start, restart, { "aria-label": "The initial state", "data-key": "start" }),
    );
    const items = ["the start", ...steps.map((step) => step.text)].map((text, number) => {
      const attributes = { type: "button", "data-key": number, onclick: () => this.#goTo(number) };
      const item = h(
        "li",
        { "aria-current": number === at && "step" },
        h("button", attributes, h("small", null, number), h("b", null, text)),
      );
      return [item, number === loop && h("li.loop", null, "↻ from here on, for ever")];
    });
    fill(this.trace, items);
    reveal(this.trace, this.trace.querySelector("[aria-current=step]"));
  }
}
