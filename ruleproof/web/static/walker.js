// Steps forward and back through a machine, along a counterexample or wherever a person goes.

import { Board } from "./board.js";
import { button, complain, fill, h, onKeys, reveal, select } from "./dom.js";
import { Graph } from "./graph.js";
import { Drafts, claimList, operationList, stateTable } from "./inspector.js";
import { note, recall } from "./memory.js";
import { asSent, extended, isAlong } from "./routes.js";
import { call } from "./server.js";
import { traceItems } from "./trace.js";

const BEGINNING = { start: null, steps: [], at: 0 };
const endOf = ({ start, steps }) => ({ start, steps, at: steps.length });

export class Walker {
  constructor({ signal, overview }) {
    Object.assign(this, { server: overview.server, waiting: 0, visits: 0, queue: Promise.resolve() });
    this.board = new Board({ play: (move) => this.take({ move }) });
    this.graph = new Graph((route) => this.#change(() => route));
    this.drafts = new Drafts();
    this.parts = Object.fromEntries(
      ["controls", "remarks", "state", "claims", "operations"].map((name) => [name, h(`div.${name}-part`)]),
    );
    this.trace = h("ol.trace", { "aria-label": "The steps" });
    const { controls, remarks, state, claims, operations } = this.parts;
    const card = (title, ...content) =>
      h("section.card", { "aria-label": title }, h("h3", null, title), content);
    this.stage = h("div.stage", null, this.board.element, this.board.bar);
    const columns = [
      h("div.column.steps", null, card("Steps", controls, this.trace)),
      h("div.column", null, remarks, this.stage, card("State", state)),
      h("div.column.calls", null, card("Invariants", claims), card("Operations", operations)),
      h("div.column.map", null, card("Graph", this.graph.element)),
    ];
    const onpointerdown = (event) => this.#hold(event);
    this.element = h("div.walker", { hidden: true, onpointerdown }, columns);
    onKeys(signal, (key, event) => !this.element.hidden && this.#key(key, event));
  }

  /**
   * Takes the walk again in the spec as it is now. `source` names the machine to the server. At first the
   * walk is the one that this tab had, or a counterexample's {start, steps, loop} at the step that fails.
   */
  renew(source, example = null) {
    return this.#queued(() => {
      const isReplaced = example && !(this.example && isAlong(this.example, example));
      const opens = isReplaced && (!this.view || this.#isOnExample);
      Object.assign(this, { source, example, memory: `walk.${this.server}.${JSON.stringify(source)}` });
      // The wanted step is kept, so that undoing an edit that broke the walk brings all of it back.
      return this.#visit(opens ? endOf(example) : (this.wanted ?? recall(this.memory) ?? BEGINNING));
    });
  }

  take(step) {
    this.#change((route) => extended(route, [step]), { isStep: true });
  }

  /** Each change waits for the one before it, and starts from its outcome. So no quick click is lost. */
  #queued(work) {
    this.element.setAttribute("aria-busy", ++this.waiting > 0);
    const done = this.queue
      .then(work)
      .finally(() => this.element.setAttribute("aria-busy", --this.waiting > 0));
    this.queue = done.catch(() => {});
    return done;
  }

  /** `change` gets the present route, and gives the next or nothing. */
  #change(change, options) {
    const visit = () => {
      const route = change(this.route);
      return route && this.#visit(route, options);
    };
    this.#queued(visit).catch((error) => {
      this.board.clear();
      complain(error);
    });
  }

  /** A button that is replaced while it is pressed never gets its click, so the drawing waits for that. */
  #hold(event) {
    if (event.button !== 0 || !event.target.closest("button")) return;
    const pressing = new AbortController();
    this.released = new Promise((resolve) => {
      const release = () => (pressing.abort(), setTimeout(resolve));
      for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"])
        addEventListener(name, release, { signal: pressing.signal });
    });
  }

  async #visit(wanted, { isStep = false } = {}) {
    const view = await call("walk", { ...this.source, ...asSent(wanted) });
    if (isStep && view.at < wanted.at) throw new Error(view.refusal ?? "Nothing follows a step that fails.");
    await this.released;
    const steps = [...view.steps, ...wanted.steps.slice(view.steps.length)];
    this.route = { start: view.start, steps, at: view.at };
    note(this.memory, (this.wanted = { ...this.route, at: wanted.at }));
    this.element.hidden = false;
    this.#render((this.view = view));
  }

  #key(key, event) {
    const { element, bar } = this.board;
    if (document.activeElement === element && bar.isConnected && !bar.hidden && this.board.key(key))
      return true;
    const moves = {
      ArrowLeft: (at) => at - 1,
      ArrowRight: (at) => at + 1,
      Home: () => 0,
      End: (_, last) => last,
    };
    const isEarly = event.repeat && this.waiting > 0;
    if (key === "r" && !isEarly) this.#takeAny();
    if (Object.hasOwn(moves, key) && !isEarly) this.#move(moves[key]);
    return Object.hasOwn(moves, key);
  }

  get #isOnExample() {
    return Boolean(this.example) && isAlong(this.example, this.route);
  }

  /** The counterexample, while the walk is along it and it still fails. */
  get #failure() {
    return this.#isOnExample && this.example.standing === "failed" ? this.example : null;
  }

  /** `target` gets the number of the present step, and that of the last that can be taken. */
  #move(target) {
    this.#change((route) => {
      const [last, loop] = [this.view.steps.length, this.#failure?.loop ?? null];
      const wanted = target(route.at, last);
      const at = wanted > last && loop !== null ? loop + 1 : wanted;
      return at >= 0 && at <= last && { ...route, at };
    });
  }

  #takeAny() {
    const step = (route) => {
      const enabled = this.view.operations.flatMap((each) => each.enabled);
      return enabled.length > 0 && extended(route, [enabled[Math.floor(Math.random() * enabled.length)]]);
    };
    this.#change(step, { isStep: true });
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
        identity: ++this.visits,
      });
    fill(state, stateTable(view.rows));
    fill(claims, claimList(view.claims));
    fill(
      operations,
      view.failure
        ? h("p.muted", null, "Nothing follows a step that fails.")
        : operationList(view.operations, (step) => this.take(step), this.drafts),
    );
    fill(remarks, this.#remarks(view));
    this.#renderSteps(view);
    this.graph.show(this.source, this.route);
  }

  #remarks(view) {
    const say = (kind, ...content) => h(`div.note.${kind}`, { role: "status" }, content);
    const { steps, at } = this.route;
    const shown = view.is_result ? "This is the state that it gives." : "This is the state before it.";
    const way = (step) => {
      const route = { ...this.route, steps: [...steps.slice(0, at - 1), step] };
      const isTaken = step.state === steps[at - 1].state && step.returned === steps[at - 1].returned;
      return button(step.choice, () => this.#change(() => route), { class: "call", "aria-pressed": isTaken });
    };
    const back = () => this.#change(() => endOf(this.example));
    const lost =
      view.refusal && `Step ${view.steps.length + 1}, ${steps[view.steps.length].text}, no longer replays: `;
    return [
      lost && say("ask", h("b", null, lost), view.refusal),
      view.failure
        ? say("bad", h("b", null, `✗ ${steps[at - 1].text} fails. `), shown, h("p", null, view.failure))
        : this.#failure && at === steps.length && say("bad", h("b", null, "✗ "), this.example.error),
      view.successors.length > 1 &&
        say(
          "plain",
          h("p", null, "This step makes a free choice:"),
          h("div.row.scroll", null, view.successors.map(way)),
        ),
      view.is_stuck &&
        (view.is_final
          ? say("plain", "Nothing is enabled, and the state is final.")
          : say("bad", "✗ A deadlock: nothing is enabled, and the state is not final.")),
      this.example &&
        !this.#isOnExample &&
        say("ask", h("p", null, "You have left the counterexample."), button("Return to it", back)),
    ];
  }

  #starts({ start, starts, start_type: type }) {
    const restart = (fields) => this.#change(() => ({ ...BEGINNING, ...fields }));
    const attributes = { "aria-label": "The initial state", "data-key": "start" };
    const inputs = [{ name: "start", title: "state", type }];
    return [
      starts.length > 1 && select(starts, start, (chosen) => restart({ start: chosen }), attributes),
      type &&
        this.drafts.form("Another start", "", inputs, (typed) => restart({ ...typed, is_start_typed: true })),
    ];
  }

  #renderSteps(view) {
    const [{ at }, last, failure] = [view, view.steps.length, this.#failure];
    const loop = failure?.loop ?? null;
    const jump = (label, name, target, isIdle) =>
      button(label, () => this.#move(target), { "aria-label": name, title: name, "aria-disabled": isIdle });
    const buttons = [
      jump("⇤", "To the start", () => 0, at === 0),
      jump("←", "Back", (now) => now - 1, at === 0),
      jump("→", "Forward", (now) => now + 1, at === last && loop === null),
      jump("⇥", "To the end", (_, end) => end, at === last),
      button("A step at random", () => this.#takeAny(), { title: "R" }),
    ];
    fill(this.parts.controls, h("div.stepper", null, buttons), this.#starts(view));
    const marks = { replayed: last, failing: failure && last, loop };
    fill(
      this.trace,
      traceItems(this.route, marks, (number) => this.#move(() => number)),
    );
    reveal(this.trace, this.trace.querySelector("[aria-current=step]"));
  }
}
