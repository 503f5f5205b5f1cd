// The choice of a game, and the games that this browser has open.

import { actOnce } from "./clicks.js";
import { button, complain, confirmed, counted, fill, h } from "./dom.js";
import { picture } from "./drawing.js";
import { keyFor, rememberedGames } from "./memory.js";
import { loadButton } from "./opening.js";
import { call } from "./server.js";

function card(game) {
  const frame = h("div.thumbnail", { "aria-hidden": true });
  call("sample", { game: game.id, is_under_way: true }).then(
    ({ drawing }) => fill(frame, picture(drawing)),
    (error) => fill(frame, h("p.muted", null, error.message)),
  );
  return h("a.card.game-card", { href: `#/new/${game.id}` }, frame, h("h2", null, game.title));
}

async function listOpenGames(place) {
  const { games } = await call("known", { ids: rememberedGames().map((each) => each.id) });
  async function close(game) {
    if (!(await confirmed("Close this game?", "It ends for everyone, and its moves are gone.", "Close it")))
      return;
    await call("close", { id: game.id, key: keyFor(game.id) }).catch(complain);
    await listOpenGames(place);
  }
  const rows = games.map((game) => {
    const facts = `${game.players.join(" v ")} · ${game.is_over ? "over after " : ""}${counted(game.moves, "move")}`;
    const link = h(
      "a",
      { href: `#/game/${game.id}` },
      h("b", null, game.title),
      h("span.muted", null, facts),
    );
    return h(
      "li",
      null,
      link,
      button("Close", () => close(game), { "data-key": game.id }),
    );
  });
  fill(place, rows.length > 0 && [h("h2", null, "Your open games"), h("ul.card.listing", null, rows)]);
}

export async function lobbyPage({ main, overview, signal }) {
  actOnce(signal);
  const games = overview.entries.filter((each) => each.is_game);
  if (!games.length) {
    return fill(
      main,
      h("div.page", null, h("h1", null, "Play"), h("p", null, "The served specs have no Game.")),
    );
  }
  const open = h("section");
  const lead = h("p.muted", null, "Every move is judged by the same rules that are verified.");
  const load = loadButton("Load a saved game…", overview, () => ({ game: games[0].id }));
  const heading = h("div.heading", null, h("div", null, h("h1", null, "Choose a game"), lead), load);
  fill(main, h("div.page", null, heading, h("div.cards", null, games.map(card)), open));
  await listOpenGames(open);
}
