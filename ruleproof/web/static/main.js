// Shows the page that the address names. All of it is after the #, so no link's secret is in a request line.

import { h } from "./dom.js";
import { failurePage, machinePage, machinesPage } from "./explore.js";
import { gamePage } from "./game.js";
import { lobbyPage } from "./lobby.js";
import { note, recall } from "./memory.js";
import { created } from "./opening.js";
import { resultsPage } from "./results.js";
import { call } from "./server.js";
import { setupPage } from "./setup.js";

const PAGES = {
  play: ["play", lobbyPage],
  new: ["play", setupPage],
  game: ["play", gamePage],
  join: ["play", gamePage],
  explore: ["explore", (context, ...parts) => (parts.length ? machinePage : machinesPage)(context, ...parts)],
  failure: ["explore", failurePage],
  results: ["results", resultsPage],
};

/** Where the command line leads. A tab that comes back finds the game that it opened before. */
async function firstAddress({ entries, opens_a_game, opens_a_failure, server }) {
  if (opens_a_failure) return `#/failure/${opens_a_failure}`;
  if (opens_a_game) {
    const [earlier] = (await call("known", { ids: [recall(`opened.${server}`)] })).games;
    note(`opened.${server}`, earlier?.id ?? (await created({})));
    return `#/game/${recall(`opened.${server}`)}`;
  }
  if (entries.some((each) => each.is_game)) return "#/play";
  return ["#/results", `#/explore/${entries[0]?.id}`][entries.length] ?? "#/explore";
}

let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  // Each page gets a main of its own, so that a late answer cannot draw over the next page.
  const main = h("main");
  document.querySelector("main").replaceWith(main);
  for (const open of document.querySelectorAll("dialog")) open.close();
  document.title = "Ruleproof";
  try {
    const overview = await call("describe");
    if (!Object.hasOwn(PAGES, location.hash.split("/")[1]))
      history.replaceState(null, "", await firstAddress(overview));
    if (signal.aborted) return;
    const [, name, ...parts] = location.hash.split("/").filter(Boolean).map(decodeURIComponent);
    const [section, page] = PAGES[name];
    for (const link of document.querySelectorAll("nav a"))
      link.setAttribute("aria-current", link.hash === `#/${section}`);
    scrollTo(0, 0);
    await page({ main, overview, signal }, ...parts);
  } catch (error) {
    main.prepend(h("div.page", null, h("div.note.bad", { role: "alert" }, error.message)));
  }
}

addEventListener("hashchange", show);
show();
