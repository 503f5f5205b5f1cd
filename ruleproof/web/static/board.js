// A drawing on which a person makes a move by mouse, touch or keyboard, with the bar that says what is selected.

import { isRepeat } from "./clicks.js";
import { button, fill, h } from "./dom.js";
import { Picture, icon, parsed } from "./drawing.js";
import { preference } from "./memory.js";
import { animate, places, shift } from "./motion.js";
import { Picking } from "./picking.js";
import { Spots } from "./spots.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_DRAG = 6;

export class Board {
  /** `play` gets a move's text. `preview` is asked for the drawing after a move, while hints are on. */
  constructor({ play, preview = () => {}, hidden = [] }) {
    Object.assign(this, {
      play,
      preview,
      hidden,
      cursor: null,
      hover: null,
      press: null,
      previews: new Map(),
    });
    this.picture = new Picture();
    this.label = h("output.selection", { "aria-live": "polite" });
    this.buttons = h("div.row.choices");
    this.bar = h("div.bar", null, this.label, this.buttons);
    const attributes = {
      tabindex: 0,
      role: "application",
      "aria-label": "The board. Arrow keys select, Enter plays.",
    };
    this.element = h("div.board", attributes, this.picture.element);
    this.element.addEventListener("click", (event) => this.#click(event));
    this.element.addEventListener("pointerdown", (event) => this.#press(event));
    this.element.addEventListener("pointermove", (event) => this.#move(event));
    this.element.addEventListener("pointerup", (event) => this.#release(event));
    this.element.addEventListener("pointerleave", () => this.#leave());
    this.buttons.addEventListener("keydown", (event) => {
      const isChoosing = event.target.dataset.choice !== undefined && this.#stepThroughChoices(event.key);
      if (isChoosing) event.preventDefault();
    });
  }

  /** What is selected stays while `identity` does. `hints` is null while they are off. */
  show({ drawing, legal = {}, last = [], hints = null, isActive = false, identity }) {
    const isRedrawn = !this.drawing || drawing.svg !== this.drawing.svg || drawing.text !== this.drawing.text;
    const isNew = identity !== this.identity;
    Object.assign(this, { drawing, last, hints, isActive, identity });
    if (isRedrawn) {
      const before = places(this.picture.drawn);
      this.picture.show(drawing);
      this.spots = new Spots(this.picture);
      this.carried = this.press = null;
      this.previews.clear();
      this.homes = places(this.picture.drawn);
      animate(before, this.picture.drawn);
    }
    if (isNew || !this.picking) {
      this.picking = new Picking(legal);
      this.previews.clear();
      this.resting = this.cursor ?? this.resting;
      this.cursor = null;
    }
    this.#mark();
  }

  icon(name) {
    return icon(this.picture.drawn, name);
  }

  clear() {
    if (!this.picking) return;
    this.picking.path = [];
    this.resting = this.cursor ?? this.resting;
    this.cursor = null;
    this.#mark();
  }

  showPreview(move, drawing) {
    const kept = drawing.svg && parsed(drawing.svg)?.pieces;
    if (kept) this.previews.set(move, new Set(kept.map((piece) => piece.text)));
    this.#mark();
  }

  #pick(name) {
    const move = this.picking.pick(name);
    if (this.picking.isStepwise && !this.picking.path.length && !this.usesKeys) this.cursor = null;
    this.#mark();
    if (move !== undefined) this.play(move);
    else if (this.drawing.is_narrow && this.picking.path.length)
      for (const next of this.picking.next) this.spots.reveal(next);
  }

  #confirm() {
    const whole = this.picking.path.length ? this.picking.moveOf(this.picking.path) : undefined;
    if (whole !== undefined && [null, this.picking.path.at(-1)].includes(this.cursor)) this.play(whole);
    else if (this.cursor !== null) this.#pick(this.cursor);
  }

  #click(event) {
    if (!this.picking || this.hasDragged) return;
    const name = this.spots.at(event);
    const isOneClick = this.picking.isStepwise || preference("at once");
    const isDouble = isRepeat(event) && name === this.clicked;
    // Only a first click that did no more than select leaves anything for a second one to do.
    this.clicked = isOneClick || isRepeat(event) ? undefined : name;
    if (isRepeat(event) && !isDouble && (isOneClick || name === null || event.detail > 2)) return;
    this.usesKeys = false;
    if (name === null) return this.clear();
    const isAtOnce = isOneClick || isDouble;
    this.cursor = isAtOnce || name !== this.cursor ? name : null;
    if (isAtOnce) this.#pick(name);
    else this.#mark();
  }

  #press(event) {
    const isDraggable = event.pointerType === "mouse" && event.button === 0 && this.picking?.isStepwise;
    const name = isDraggable && this.isActive && this.picking.path.length < 2 ? this.spots.at(event) : null;
    this.press = name !== null && this.#pieceOn(name) ? { name, x: event.clientX, y: event.clientY } : null;
    this.hasDragged = false;
  }

  #move(event) {
    if (!this.picking || event.pointerType === "touch") return;
    const [x, y] = this.press ? [event.clientX - this.press.x, event.clientY - this.press.y] : [0, 0];
    const hover = this.spots.at(event);
    const begins = !this.hasDragged && Math.hypot(x, y) > LEAST_DRAG && hover !== this.press.name;
    if (begins) {
      Object.assign(this, { hasDragged: true, cursor: this.press.name, usesKeys: false });
      this.picking.path = [this.press.name];
    }
    if (hover !== this.hover || begins) {
      this.hover = hover;
      this.#mark();
    }
    if (this.press && Math.hypot(x, y) > LEAST_DRAG) this.#carry(this.press.name, x, y);
  }

  #release(event) {
    const [from, to] = [this.press?.name, this.press && this.spots.at(event)];
    this.press = null;
    if (this.hasDragged && to !== null && to !== from) this.#pick(to);
    else if (from !== undefined) this.#mark();
  }

  #leave() {
    this.hover = this.press = null;
    if (this.picking) this.#mark();
  }

  /** Whether the key was an arrow, and there are buttons for it to go through. */
  #stepThroughChoices(key) {
    const choices = [...this.buttons.querySelectorAll("[data-choice]")];
    if (!Object.hasOwn(ARROWS, key) || !choices.length) return false;
    const [at, by] = [choices.indexOf(document.activeElement), ARROWS[key][0] + ARROWS[key][1]];
    choices.at(at < 0 ? 0 : (at + by) % choices.length).focus();
    return true;
  }

  /** Whether the key was one for the board. */
  key(key) {
    if (!this.picking) return false;
    const isOffBoard = ![...this.picking.next].some((name) => this.spots.has(name));
    if (isOffBoard && this.#stepThroughChoices(key)) return true;
    if (!this.spots.all.length) return false;
    const names = this.spots.names;
    const legal = names.filter((name) => this.picking.next.has(name));
    if (key in ARROWS || key === "n") {
      const start = this.spots.has(this.resting) ? this.resting : (legal[0] ?? names[0]);
      if (key === "n") this.cursor = legal[(legal.indexOf(this.cursor) + 1) % legal.length] ?? this.cursor;
      else this.cursor = this.spots.has(this.cursor) ? this.spots.beside(this.cursor, ...ARROWS[key]) : start;
      Object.assign(this, { usesKeys: true, hover: null });
      this.element.focus({ preventScroll: true });
      this.#mark();
      this.spots.reveal(this.cursor);
    } else if (key === "Enter" || key === " ") this.#confirm();
    else if (key === "Escape") this.clear();
    else return false;
    return true;
  }

  /** The topmost piece whose own place is within a pick. */
  #pieceOn(name) {
    if (!this.spots.has(name)) return undefined;
    const frame = this.spots.element.getBoundingClientRect();
    const box = this.spots.byName.get(name).shape.getBoundingClientRect();
    const isWithin = (start, length, point) => point > start && point < start + length;
    return this.homes.findLast(
      ({ x, y }) =>
        isWithin(box.x, box.width, frame.x + x * frame.width) &&
        isWithin(box.y, box.height, frame.y + y * frame.width),
    );
  }

  #carry(name, x, y) {
    if (this.carried) this.carried.style.translate = "";
    this.carried = name === undefined ? null : this.#pieceOn(name)?.element;
    if (!this.carried) return;
    this.carried.parentNode.append(this.carried); // Above the other pieces.
    this.carried.style.translate = shift(this.carried, x, y);
  }

  /** The pieces that the move in view would change, once the server has said. */
  #changing(move) {
    if (!this.hints || move === undefined || !Object.hasOwn(this.hints, move)) return new Set();
    if (!this.previews.has(move)) {
      this.previews.set(move, null);
      this.preview(move);
    }
    const kept = this.previews.get(move);
    const changes = (name) => this.#pieceOn(name) && !kept.has(this.#pieceOn(name).text);
    return new Set(kept ? this.spots.names.filter(changes) : []);
  }

  #mark() {
    const { picking, cursor, hover, hints } = this;
    const next = this.isActive ? picking.next : new Set();
    const moveAt = (name) => picking.moveOf([...picking.path, name]);
    const changing = this.#changing(moveAt(cursor ?? hover));
    const classes = (name) => {
      const isSelected = picking.path.includes(name) || (name === cursor && !picking.isStepwise);
      const flags = {
        selected: isSelected,
        cursor: name === cursor,
        hover: name === hover,
        legal: next.has(name),
      };
      Object.assign(flags, { last: this.last.includes(name), changing: changing.has(name) });
      return Object.keys(flags)
        .filter((flag) => flags[flag])
        .join(" ");
    };
    const badge = (name) => {
      if (changing.has(name)) return "↻";
      if (!next.has(name) || !(hints || picking.path.length)) return null;
      return hints && Object.hasOwn(hints, moveAt(name)) ? String(hints[moveAt(name)]) : "";
    };
    this.spots.mark(classes, badge, (name) => Boolean(this.#pieceOn(name)));
    const way = picking.path.filter((name) => this.spots.has(name)).map((name) => this.spots.onScreen(name));
    if (way.length > 1) this.#carry(picking.path[0], way.at(-1).x - way[0].x, way.at(-1).y - way[0].y);
    else if (!this.press) this.#carry();
    this.#fillBar(next);
  }

  #fillBar(next) {
    const { picking, cursor } = this;
    const chosen =
      cursor === null || picking.path.at(-1) === cursor ? picking.path : [...picking.path, cursor];
    const idle = picking.isStepwise ? "Choose what to move, then where to" : "Choose a place, then play it";
    const prompt = this.hover ?? (this.isActive && this.spots.all.length ? idle : "");
    fill(this.label, chosen.length ? h("b", null, chosen.join(" → ")) : h("span.muted", null, prompt));
    const symbols = [...(this.picture.drawn?.svg.querySelectorAll("symbol") ?? [])].map((each) => each.id);
    const offBoard = [...next].filter((name) => !this.spots.has(name));
    offBoard.sort((a, b) => symbols.indexOf(a) - symbols.indexOf(b));
    const choices = offBoard
      .filter((name) => !(this.hidden.includes(name) && this.spots.all.length))
      .map((name) => {
        const hint =
          this.hints && Object.hasOwn(this.hints, name) && h("small", null, ` (${this.hints[name]})`);
        const attributes = {
          type: "button",
          "data-key": name,
          "data-choice": name,
          onclick: () => this.#pick(name),
        };
        return h("button", attributes, this.icon(name), h("span", null, name), hint);
      });
    const canPlay = picking.isStepwise ? picking.moveOf(picking.path) !== undefined : cursor !== null;
    const play = canPlay && this.isActive && button("Play", () => this.#confirm(), { class: "primary" });
    const isAsking = picking.path.length > 0 && choices.length > 0;
    const key = JSON.stringify([offBoard, this.hints, Boolean(play), chosen.length > 0, this.identity]);
    if (key === this.barKey) return; // A button must not be replaced under a pointer.
    this.barKey = key;
    const hadFocus = this.buttons.contains(document.activeElement);
    fill(this.buttons, choices, play, chosen.length > 0 && button("Deselect", () => this.clear()));
    this.bar.classList.toggle("is-asking", isAsking);
    if (isAsking) choices[0].focus();
    else if (hadFocus && !this.buttons.contains(document.activeElement))
      this.element.focus({ preventScroll: true });
  }
}
