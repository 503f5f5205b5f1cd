// The control that says who takes a seat: a person, a strategy, or a chain of strategies.

import { button, fill, h, select } from "./dom.js";

export const PEOPLE = { human: "Person, here", guest: "Person, by a link" };
const LEVELS = { easy: "random", hard: "search" };
const MOST_LINKS = 4;

export function strategyLabel(name) {
  const level = Object.keys(LEVELS).find((each) => LEVELS[each] === name);
  return level ? `${level} (${name})` : name;
}

/** `seat.who` follows the control. `cast` is the server's list of a game's players and strategies. */
export function playerChooser(seat, player, cast, overview, { onchange = () => {} } = {}) {
  const isRepeated = (name) => LEVELS[name] !== undefined && cast.aliases[name] === LEVELS[name];
  const others = [...cast.strategies, ...overview.own_players].filter((name) => !isRepeated(name));
  const computers = [...new Set([...Object.values(LEVELS), ...others])];
  const element = h("div.chooser");
  const change = (links) => {
    seat.who = links.join("+");
    render();
    onchange();
  };
  function render() {
    const links = seat.who.split("+").map((name) => (isRepeated(name) ? LEVELS[name] : name));
    const isPerson = Object.hasOwn(PEOPLE, links[0]);
    const first = [
      ...Object.entries(PEOPLE),
      ...computers.map((name) => [name, `Computer: ${strategyLabel(name)}`]),
    ];
    const later = [...computers.map((name) => [name, `else ${name}`]), [null, "(remove)"]];
    const controls = links.map((link, at) => {
      const choose = (name) =>
        change(Object.hasOwn(PEOPLE, name) ? [name] : links.with(at, name).filter(Boolean));
      const label = at ? `${player}, strategy ${at + 1}` : `Who plays ${player}`;
      return select(at ? later : first, link, choose, { "aria-label": label, "data-key": label });
    });
    const title = "Chain a strategy, which is asked where this one declines";
    const chain = button("+", () => change([...links, LEVELS.easy]), {
      title,
      "aria-label": `Chain for ${player}`,
    });
    fill(element, controls, !isPerson && links.length < MOST_LINKS && chain);
  }
  render();
  return element;
}
