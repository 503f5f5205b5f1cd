// The buttons of an open game.

import { button, complain, confirmed, dialog, field, h, select } from "./dom.js";
import { keyFor, prefer, preference, remember } from "./memory.js";
import { isComputer, linkBox } from "./seats.js";
import { call } from "./server.js";
import { PASS } from "./status.js";

const PACES = [
  [3, "slow"],
  [1.5, "easy"],
  [0.8, "steady"],
  [0.3, "quick"],
  [0, "no wait"],
];
const KEYS = [
  ["← ↑ ↓ →", "Select"],
  ["N", "Select the next that is legal"],
  ["Enter", "Play or pick what is selected"],
  ["Esc", "Deselect"],
  ["P", "Pass"],
  ["H", "Hints on or off, for your seat"],
  ["U", "Undo"],
  ["T", "Turn the board"],
  [", .", "Earlier and later positions"],
];

/** For a file that is loaded here: this game, with the seats as they are where the file has none. */
export function likeThis({ view, entry }) {
  const offered = Object.keys(entry.sizes[0] ?? entry.ranges);
  const who = (seat) => seat.strategy ?? (seat.is_mine ? "human" : "guest");
  return {
    game: entry.id,
    constants: Object.fromEntries(offered.map((name) => [name, view.cast.constants[name]])),
    seats: view.seats.map((seat) => ({ who: who(seat), name: seat.name, is_proposed: true })),
    pace: view.pace,
  };
}

async function again(game) {
  const key = keyFor(game.id);
  const { id } = await call("again", { id: game.id, key });
  remember(id, key);
  location.hash = `#/game/${id}`;
}

async function resign(game) {
  const { player } = game.ownSeat;
  const goesOn = game.view.seats.length - game.view.resigned.length > 2;
  const sequel = goesOn ? " The others play on, and this seat moves at random." : "";
  if (await confirmed("Resign?", `${player} gives up the game.${sequel}`, "Resign"))
    game.send({ type: "resign", player });
}

async function save(game) {
  const { suffix } = game.entry;
  const formats = (close) => [
    button(suffix.toUpperCase(), () => close(true), { class: "primary" }),
    button("JSON", () => close(false)),
  ];
  const isPortable = suffix
    ? await dialog("Save the game as", (close) => h("div.row", null, formats(close)))
    : false;
  if (isPortable !== undefined) game.send({ type: "save", is_portable: isPortable });
}

function more(game) {
  const onchange = (event) => prefer("at once", event.target.checked);
  const atOnce = h("input", { type: "checkbox", checked: Boolean(preference("at once")), onchange });
  dialog("Keys and options", () => [
    h(
      "dl.keys",
      null,
      KEYS.map(([keys, use]) => [h("dt", null, h("kbd", null, keys)), h("dd", null, use)]),
    ),
    h("label.check", null, atOnce, "One click or tap plays at once"),
    field("The position", h("input", { readonly: true, value: game.view.position })),
    linkBox("A link for watching", `#/game/${game.id}`, game.overview),
  ]).catch(complain);
}

function pacing({ view }, send) {
  const paces = PACES.some(([pace]) => pace === view.pace)
    ? PACES
    : [...PACES, [view.pace, `${view.pace} s`]];
  const options = paces.map(([pace, name]) => [pace, `Pace: ${name}`]);
  return [
    button(view.is_paused ? "Resume" : "Pause", () => send({ is_paused: !view.is_paused }), {
      "data-key": "pause",
    }),
    button("Step", () => send({ type: "step" }), { disabled: !view.is_paused }),
    select(options, view.pace, (pace) => send({ pace }), { "aria-label": "Pace", "data-key": "pace" }),
  ];
}

export function actions(game) {
  const { view, ownSeat } = game;
  const isOver = Boolean(view.outcome);
  const isWatched = view.is_host && view.seats.every((seat) => isComputer(view, seat));
  const isPlaying = ownSeat && !isOver && !isComputer(view, ownSeat);
  const mustPass = game.isActive && Object.keys(view.legal).join() === PASS;
  const hints = { "aria-pressed": Boolean(ownSeat?.has_hints), title: "H" };
  return [
    isOver &&
      (ownSeat || view.is_host) &&
      button(view.sequel ? "Go to the next game" : "Play again", () => again(game).catch(complain), {
        class: "primary",
      }),
    view.is_host &&
      !isOver &&
      (isWatched || view.is_paused) &&
      pacing(game, (fields) => game.send({ type: "pace", ...fields })),
    isPlaying &&
      view.has_pass &&
      button("Pass", () => game.play(PASS), {
        title: "P",
        disabled: !game.isActive,
        class: mustPass && "primary",
      }),
    (ownSeat || isWatched) &&
      button("Undo", () => game.send({ type: "undo" }), {
        title: "U",
        disabled: !view.log.length && !view.resigned.length,
      }),
    isPlaying && [button("Hints", () => game.toggleHints(), hints), button("Resign", () => resign(game))],
    view.drawing.turns && button("Turn", () => game.turn(), { title: "T: see the board from another side" }),
    button("Save", () => save(game)),
    game.loadButton,
    button("More", () => more(game)),
  ];
}
