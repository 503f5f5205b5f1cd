// The page of an open game. It shows what the server last said, and passes on what the person does.

import { actions, likeThis } from "./actions.js";
import { Board } from "./board.js";
import { actOnce } from "./clicks.js";
import { confirmed, fill, form, h, onKeys, reveal, sentence, toast } from "./dom.js";
import { keyFor } from "./memory.js";
import { download, loadButton } from "./opening.js";
import { isComputer, nameOf, seatCard } from "./seats.js";
import { Connection } from "./server.js";
import { PASS, freshNews, moveItem, notices, seatOf, statusLines } from "./status.js";

const narrow = matchMedia("(max-width: 600px), (max-height: 500px)");

class Game {
  constructor({ main, overview, signal }, id, invitation) {
    Object.assign(this, {
      main,
      overview,
      id,
      view: null,
      reviewed: null,
      viewer: null,
      shown: new Map(),
      listed: [],
    });
    const preview = (move) => this.send({ type: "peek", at: this.view.length, move });
    this.board = new Board({ play: (move) => this.play(move), preview, hidden: [PASS] });
    this.loadButton = loadButton("Load", overview, () => likeThis(this));
    const key = keyFor(id, invitation);
    const greeting = () => ({ key, invitation: this.view ? null : invitation, is_narrow: narrow.matches });
    this.connection = new Connection(id, greeting, (message) => this.#hear(message), signal);
    narrow.addEventListener("change", () => this.#sendViewpoint(), { signal });
    actOnce(signal);
    onKeys(signal, (pressed, event) => this.view && this.#key(pressed, event));
    fill(main, h("p.page.muted", null, "Opening the game…"));
  }

  get isActive() {
    const { view } = this;
    const seat = seatOf(view, view.to_move);
    return !view.outcome && !this.reviewed && Boolean(seat.is_mine) && !isComputer(view, seat);
  }

  /** The seat to move if this browser holds it, and else the first that it holds. One that has resigned comes last. */
  get ownSeat() {
    const own = this.view.seats.filter((seat) => seat.is_mine);
    const playing = own.filter((seat) => !isComputer(this.view, seat));
    return playing.find((seat) => seat.player === this.view.to_move) ?? playing[0] ?? own[0];
  }

  send(message) {
    const isSent = this.connection.send(message);
    if (!isSent) toast("There is no connection just now.", "refusal");
    return isSent;
  }

  play(move) {
    if (this.reviewed) toast("This is an earlier position. Go back to the game to move.", "refusal");
    else if (!this.isWaiting)
      this.isWaiting = this.send({ type: "move", move, revision: this.view.revision });
  }

  toggleHints() {
    if (this.ownSeat) this.send({ type: "hints", player: this.ownSeat.player });
  }

  /** To the next side from which the board looks different. */
  turn() {
    const { players } = this.view.cast;
    this.viewer = players[(players.indexOf(this.view.viewer) + 1) % players.length];
    this.turnedFrom = this.view.viewer === null ? this.view.drawing.svg : undefined;
    this.#sendViewpoint();
  }

  #sendViewpoint() {
    this.connection.send({ type: "turn", viewer: this.viewer, is_narrow: narrow.matches });
  }

  /** Shows the position after `at` moves, which follows the log's `entry`. With null, the present one. */
  review(at, entry) {
    Object.assign(this, { wanted: entry, wantedAt: at });
    if (at !== null) return this.send({ type: "peek", at });
    this.reviewed = null;
    return this.#render();
  }

  #stepThroughLog(by) {
    const { log } = this.view;
    const entry = Math.max(-1, (this.reviewed ? this.wanted : log.length - 1) + by);
    this.review(log[entry + 1]?.at ?? null, entry);
  }

  #key(key, event) {
    const commands = {
      p: () => (this.view.has_pass ? this.play(PASS) : toast("This game has no passing.", "refusal")),
      h: () => this.toggleHints(),
      u: () => this.send({ type: "undo" }),
      t: () => this.view.drawing.turns && this.turn(),
      ",": () => this.#stepThroughLog(-1),
      ".": () => this.#stepThroughLog(1),
    };
    if (!Object.hasOwn(commands, key)) return this.board.key(key);
    if (!event.repeat || ",.".includes(key)) commands[key]();
    return true;
  }

  #hear(message) {
    if (message.type !== "peek") this.isWaiting = false;
    switch (message.type) {
      case "view":
        return this.#receive(message);
      case "peek":
        if (message.revision !== this.view.revision) return undefined;
        if (message.move !== null) return this.board.showPreview(message.move, message.drawing);
        if (message.at !== this.wantedAt) return undefined;
        this.reviewed = message;
        return this.#render();
      case "save":
        return download(message);
      case "offer":
        return this.#offer(message);
      case "dropped":
        this.isDropped = true;
        return this.view && this.#render();
      case "closed":
        this.view = null;
        return fill(
          this.main,
          h(
            "div.page",
            null,
            h("h1", null, "No game here"),
            h("p", { role: "alert" }, `${sentence(message.text)}.`),
            h("a", { href: "#/play" }, "Choose a game"),
          ),
        );
      default:
        this.board.clear();
        return toast(message.text, message.type);
    }
  }

  async #offer({ player, invitation }) {
    const text =
      "This is the host's computer. The link works once, so if you mean to send it, do not use it here.";
    if (await confirmed(`Take the seat of ${player}?`, text, "Take the seat"))
      this.send({ type: "join", invitation });
  }

  #receive(view) {
    const [before, wasDropped, turnedFrom] = [this.view, this.isDropped, this.turnedFrom];
    Object.assign(this, { view, isDropped: false, turnedFrom: undefined });
    if (!before) this.#mount();
    if (before && view.revision !== before.revision) {
      if (view.length <= before.length) this.reviewed = null;
      this.earlierScores = view.length > before.length && before.scores;
      const last = view.length > before.length && view.log.at(-1);
      const leaver = !view.outcome && view.resigned.find((player) => !before.resigned.includes(player));
      if (leaver) toast(`${nameOf(seatOf(view, leaver))} resigns. The others play on.`);
      else if (last?.text === PASS && !view.outcome) toast(`${last.player} passes.`);
      else if (!last || !view.resigned.includes(last.player)) toast("");
    }
    if (this.reviewed && view.drawing.svg !== before.drawing.svg) this.review(this.wantedAt, this.wanted);
    if (wasDropped && this.viewer) this.#sendViewpoint();
    if (turnedFrom && turnedFrom === view.drawing.svg) this.turn();
    this.#render();
  }

  #mount() {
    this.entry = this.overview.entries.find((each) => each.id === this.view.game);
    history.replaceState(null, "", `#/game/${this.id}`);
    const typed = h("input", {
      "aria-label": "Type a move",
      placeholder: "Type a move",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
    });
    const typing = form(() => {
      if (typed.value.trim()) this.play(typed.value.trim());
      typed.value = "";
    }, typed);
    this.parts = {
      seats: h("div.seats"),
      status: h("div.status", { role: "status" }),
      notices: h("div.notices", { "aria-live": "polite" }),
      actions: h("div.actions"),
    };
    this.log = h("ol.log", { "aria-label": "The moves so far" });
    const stage = h("div.stage", null, this.board.element, this.board.bar);
    const { seats, status, notices: notes, actions: buttons } = this.parts;
    const moves = h("div.card.moves", null, h("h3", null, `${this.entry.title}: moves`), this.log, typing);
    this.element = h("div.game", null, stage, h("div.side", null, seats, status, notes, buttons, moves));
    fill(this.main, this.element);
    if (!matchMedia("(pointer: coarse)").matches) this.board.element.focus({ preventScroll: true });
  }

  /** A part is built again only when what it shows has changed, so that an open menu stays open. */
  #update(name, facts, build) {
    const text = JSON.stringify(facts);
    if (this.shown.get(name) !== text) fill(this.parts[name], build());
    this.shown.set(name, text);
  }

  #render() {
    const { view, reviewed, isActive, ownSeat } = this;
    const focused = document.activeElement;
    const identity = `${view.revision} ${reviewed?.at}`;
    this.board.show(reviewed ? { ...reviewed, identity } : { ...view, isActive, identity });
    const { seats, outcome, is_paused, trouble } = view;
    this.#update("seats", [seats, identity], () => seats.map((seat) => seatCard(this, seat)));
    this.#update("status", [seats, identity, is_paused, trouble], () => statusLines(this));
    const notable = [
      seats,
      outcome,
      view.resigned,
      trouble,
      view.undo,
      this.isDropped,
      !reviewed,
      freshNews(this),
    ];
    this.#update("notices", notable, () => notices(this));
    const mustPass = ownSeat && Object.keys(view.legal).join() === PASS;
    const facts = [
      seats,
      outcome,
      is_paused,
      view.pace,
      isActive,
      mustPass,
      ownSeat,
      view.sequel,
      view.resigned,
      !view.log.length,
    ];
    this.#update("actions", facts, () => actions(this));
    this.element.classList.toggle("is-over", Boolean(outcome) && !reviewed);
    this.element.classList.toggle("is-active", isActive);
    document.title = `${isActive ? "Your turn · " : ""}${this.entry.title} · Ruleproof`;
    this.#renderLog();
    // The focus would be nowhere to be seen if its button has gone, or has been disabled.
    if (focused !== document.body && document.activeElement === document.body)
      this.board.element.focus({ preventScroll: true });
  }

  #renderLog() {
    const { log } = this.view;
    const differs = this.listed.findIndex((old, at) => old.text !== log[at]?.text || old.at !== log[at].at);
    const kept = differs < 0 ? this.listed.length : differs;
    while (this.log.children.length > kept) this.log.lastChild.remove();
    this.log.append(...log.slice(kept).map((entry, at) => moveItem(this, entry, kept + at)));
    this.listed = log;
    this.log.classList.toggle(
      "is-wide",
      log.some(({ player, text }) => player.length + text.length > 14),
    );
    const current = this.log.children[this.reviewed ? this.wanted : log.length - 1];
    this.log.querySelector("[aria-current]")?.removeAttribute("aria-current");
    current?.setAttribute("aria-current", "step");
    reveal(this.log, current);
  }
}

export function gamePage(context, id, invitation = null) {
  new Game(context, id, invitation);
}
