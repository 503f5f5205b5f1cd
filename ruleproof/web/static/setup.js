// The form for a new game: its size, its seats, and where it starts.

import { actOnce } from "./clicks.js";
import { complain, field, fill, form, h, select, sentence } from "./dom.js";
import { Picture, icon } from "./drawing.js";
import { prefer, preference } from "./memory.js";
import { loadButton, start } from "./opening.js";
import { PEOPLE, playerChooser } from "./players.js";
import { call } from "./server.js";

const labelOf = (name) => sentence(name.replaceAll("_", " "));

/** Each constant offers the values that go with those before it. */
function listedSizes(game, constants, change) {
  const names = Object.keys(game.sizes[0]);
  const sizes = [...game.sizes, Object.fromEntries(names.map((name) => [name, game.constants[name]]))];
  const agreeing = (wanted, count) =>
    sizes.filter((size) => names.slice(0, count).every((n) => size[n] === wanted[n]));
  return names.map((name, at) => {
    const values = [...new Set(agreeing(constants, at).map((size) => size[name]))];
    if (typeof values[0] === "number") values.sort((a, b) => a - b);
    const choose = (value) => {
      const wanted = { ...constants, [name]: value };
      change(agreeing(wanted, names.length)[0] ?? agreeing(wanted, at + 1)[0]);
    };
    const options = values.map((value) => [value, String(value)]);
    return field(labelOf(name), select(options, constants[name], choose, { "data-key": name, name }));
  });
}

function freeSizes(game, constants, change) {
  return Object.entries(game.ranges).map(([name, largest]) => {
    const choose = (value) => change({ ...constants, [name]: value });
    const onchange = (event) => choose(Number(event.target.value));
    const control =
      largest === true
        ? select(
            [
              [true, "yes"],
              [false, "no"],
            ],
            constants[name],
            choose,
            { "data-key": name, name },
          )
        : h("input", {
            type: "number",
            max: largest,
            value: constants[name],
            "data-key": name,
            name,
            onchange,
          });
    return field(labelOf(name), control);
  });
}

export async function setupPage({ main, overview, signal }, id) {
  actOnce(signal);
  const game = overview.entries.find((each) => each.is_game && each.id === id);
  if (!game) throw new Error(`No game is named ${id}.`);
  document.title = `${game.title} · Ruleproof`;
  const offered = Object.keys(game.sizes[0] ?? game.ranges);
  let constants = Object.fromEntries(offered.map((name) => [name, game.constants[name]]));
  let [cast, asked] = [null, 0];
  const seats = [{ who: "human", name: preference("name") ?? "", is_proposed: true }];
  const [picture, sizes, seating] = [new Picture(), h("div.row.sizes"), h("div.seating")];
  const position = h("input", { placeholder: "The usual start", autocomplete: "off", spellcheck: "false" });
  const submit = h("button.primary.large", { disabled: true }, "Start the game");

  function seatRow(player, at) {
    const seat = (seats[at] ??= { who: "search", name: "", is_proposed: true });
    const oninput = (event) => Object.assign(seat, { name: event.target.value, is_proposed: false });
    const attributes = {
      placeholder: "Name (optional)",
      maxlength: overview.name_characters,
      value: seat.name,
    };
    const name = h("input", { ...attributes, "aria-label": `The name of ${player}`, oninput });
    const showName = () => (name.hidden = !Object.hasOwn(PEOPLE, seat.who));
    const onchange = () => {
      seat.is_proposed = false;
      showName();
    };
    showName();
    const who = h("b.who", null, icon(picture.drawn, player), player);
    return h("div.seat-row", null, who, playerChooser(seat, player, cast, overview, { onchange }), name);
  }

  async function resize(wanted) {
    const turn = ++asked;
    constants = wanted;
    fill(
      sizes,
      (game.sizes.length ? listedSizes : freeSizes)(game, constants, (to) => resize(to).catch(complain)),
    );
    submit.disabled = true;
    const sample = await call("sample", { game: id, constants });
    if (turn !== asked) return;
    cast = sample;
    picture.show(sample.drawing);
    fill(seating, cast.players.map(seatRow));
    submit.disabled = false;
  }

  const fields = () => ({ game: id, constants, seats: seats.slice(0, cast?.players.length) });
  function begin() {
    if (seats[0].who === "human") prefer("name", seats[0].name);
    start({ ...fields(), position: position.value.trim() });
  }
  const more = h(
    "details",
    null,
    h("summary", null, "Start from a position"),
    field("In the game's notation", position),
  );
  const actions = h("div.row", null, submit, loadButton("Load a saved game…", overview, fields));
  const panel = h("div.card", null, h("h1", null, game.title), form(begin, sizes, seating, more, actions));
  fill(main, h("div.page.setup", null, h("div.preview", null, picture.element), panel));
  await resize(constants);
}
