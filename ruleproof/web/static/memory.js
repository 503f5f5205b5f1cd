// What the browser remembers: its key to each game, and a person's preferences.
// A tab's own memory comes first, so that two tabs can be two players.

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

/** The latest first: {id, key, invitation}. */
export const rememberedGames = () => preference("games") ?? [];

export function remember(id, key, invitation = null) {
  note(`key.${id}`, key);
  if (rememberedGames().some((each) => each.id === id && each.key === key && each.invitation === invitation))
    return;
  prefer("games", [{ id, key, invitation }, ...rememberedGames()].slice(0, MOST_GAMES));
}

/** A link that this browser has used before leads to the same seat. */
export function keyFor(id, invitation = null) {
  const known = rememberedGames().filter((each) => each.id === id);
  const earlier = invitation ? known.find((each) => each.invitation === invitation) : known.at(-1);
  const key = recall(`key.${id}`) ?? earlier?.key ?? newKey();
  if (invitation) remember(id, key, invitation);
  else note(`key.${id}`, key);
  return key;
}
