// What is said about an open game: whose turn it is, the result, what waits for an answer, and the moves so far.

import { button, h, sentence } from "./dom.js";
import { invitationBox, isComputer, isGone, nameOf } from "./seats.js";

export const PASS = "pass";
export const seatOf = (view, player) => view.seats.find((seat) => seat.player === player) ?? { player };

function result(view) {
  const { winners, reason } = view.outcome;
  const names = winners.map((player) => nameOf(seatOf(view, player)));
  const scores = view.scores && view.seats.map((seat) => view.scores[seat.player]).join(" – ");
  const headline = names.length
    ? `${names.join(" and ")} ${names.length > 1 ? "share the win" : "wins"}`
    : "a draw";
  return [headline, [sentence(reason), scores].filter(Boolean).join(" · ")];
}

const told = (view, { player, text }) =>
  `${nameOf(seatOf(view, player))} ${text === PASS ? "passed" : `played ${text}`}`;

function earlier({ view, wanted }) {
  const entry = view.log[wanted];
  return entry ? [`after move ${wanted + 1} of ${view.log.length}`, told(view, entry)] : ["at the start"];
}

function turn(view) {
  const [seat, last, moves] = [seatOf(view, view.to_move), view.log.at(-1), Object.keys(view.legal)];
  let remark = last && told(view, last);
  if (!moves.length) remark = "no move is enabled, and the game is not over";
  if (seat.is_mine && moves.length === 1 && moves[0] === PASS) remark = "you have no other move: pass";
  if (isComputer(view, seat)) {
    const doing = seat.strategy ? "is thinking…" : "moves at random…";
    return [
      view.is_paused || view.trouble ? `paused: ${seat.player} to move` : `${seat.player} ${doing}`,
      remark,
    ];
  }
  const isOnly = seat.is_mine && view.seats.filter((each) => each.is_mine).length === 1;
  return [isOnly ? `your turn, ${nameOf(seat)}` : `${nameOf(seat)} to move`, remark];
}

export function statusLines(game) {
  const [headline, remark] = game.reviewed ? earlier(game) : (game.view.outcome ? result : turn)(game.view);
  const isNamed = game.view.seats.some((seat) => seat.name && headline.startsWith(seat.name));
  return [
    h("h2", null, isNamed ? headline : sentence(headline)),
    h("p.muted", null, remark || "No move has been made yet"),
  ];
}

/** What the game announced from one move in the log until the next. */
function newsAfter({ log, news }, entry) {
  const [from, to] = [log[entry]?.at ?? 0, log[entry + 1]?.at ?? Infinity];
  return news.filter(({ at }) => from <= at && at < to).map(({ text }) => text);
}

/** It stays until this browser moves, or everybody has, so that a quick computer does not wipe it away. */
export function freshNews({ view, reviewed, wanted }) {
  if (reviewed) return newsAfter(view, wanted);
  const since = view.log
    .filter(({ at }) => at > view.news.at(-1)?.at)
    .map(({ player }) => seatOf(view, player));
  const isStale =
    since.length >= view.seats.length || since.some((seat) => seat.is_mine && !isComputer(view, seat));
  return isStale ? [] : newsAfter(view, view.log.length - 1 - since.length);
}

export function notices(game) {
  const { view } = game;
  const notice = (kind, text, ...controls) =>
    h(`div.note.${kind}`, null, h("p", null, text), h("div.row", null, controls));
  const answer = (label, agrees) => button(label, () => game.send({ type: "answer", agrees }));
  const asker = view.undo && nameOf(seatOf(view, view.undo.player));
  const retry = view.is_host && button("Try again", () => game.send({ type: "pace", is_paused: false }));
  const waiting = view.seats.filter((seat) => seat.is_open && seat.invitation);
  const gone = view.seats.filter(
    (seat) => view.is_host && !view.outcome && isGone(seat) && !isComputer(view, seat),
  );
  const cancel = view.undo?.is_mine && button("Cancel the request", () => game.send({ type: "cancel" }));
  const inviteAgain = ({ player }) =>
    button("Invite again", () => game.send({ type: "reseat", player, who: "guest" }), {
      title: "A new link for this seat. Whoever held it can then only watch.",
    });
  return [
    game.isDropped && notice("bad", "The connection is lost. Trying to get it back…"),
    view.trouble && notice("bad", view.trouble, retry),
    view.undo?.is_asked &&
      notice("ask", `${asker} asks to take a move back.`, answer("Allow", true), answer("Refuse", false)),
    view.undo &&
      !view.undo.is_asked &&
      notice("ask", "Taking back waits for the other side to agree.", cancel),
    freshNews(game).map((text) => notice("news", text)),
    game.reviewed &&
      notice(
        "ask",
        "This is an earlier position.",
        button("Back to the game", () => game.review(null)),
      ),
    gone.map((seat) => notice("plain", `${nameOf(seat)} is away.`, inviteAgain(seat))),
    waiting.map((seat) =>
      h("div.note", null, invitationBox(game, seat, `Send this link to whoever plays ${seat.player}`)),
    ),
    !view.is_host && !view.seats.some((seat) => seat.is_mine) && notice("plain", "You are watching."),
  ];
}

/** After a move, the position is the one from which the next is made. */
export function moveItem(game, entry, at) {
  const onclick = () => game.review(game.view.log[at + 1]?.at ?? null, at);
  const who = h("span.muted", null, entry.player);
  return h(
    "li",
    null,
    h(
      "button",
      { type: "button", tabindex: -1, onclick },
      h("small", null, at + 1),
      who,
      h("b", null, entry.text),
    ),
    newsAfter(game.view, at).map((text) => h("p", null, text)),
  );
}
