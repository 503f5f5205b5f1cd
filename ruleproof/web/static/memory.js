// What the browser remembers: its key to each game, and a person's preferences.

const MOST_GAMES = 50;
const fallback = new Map();

function read(store, name) {
  try {
    return JSON.parse(window[store].getItem(`ruleproof.${name}`));
  } catch {
    return fallback.get(store + name) ?? null;
  }
}

function write(store, name, value) {
  try {
    window[store].setItem(`ruleproof.${name}`, JSON.stringify(value));
  } catch {
    fallback.set(store + name, value); // Storage is switched off, so it lasts as long as the page.
  }
}

export const preference = (name) => read("localStorage", name);
export const prefer = (name, value) => write("localStorage", name, value);
export const recall = (name) => read("sessionStorage", name);
export const note = (name, value) => write("sessionStorage", name, value);

export function newKey() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (each) =>
    each.toString(16).padStart(2, "0"),
  ).join("");
}

/** The latest first: {id, key}. */
export const rememberedGames = () => preference("games") ?? [];

export function remember(id, key) {
  note(`key.${id}`, key);
  if (!rememberedGames().some((each) => each.id === id))
    prefer("games", [{ id, key }, ...rememberedGames()].slice(0, MOST_GAMES));
}

/** All tabs of a browser are one person, so that the server knows a host who opens their own link. */
export function keyFor(id, invitation = null) {
  const key = recall(`key.${id}`) ?? rememberedGames().find((each) => each.id === id)?.key ?? newKey();
  if (invitation) remember(id, key);
  else note(`key.${id}`, key);
  return key;
}
