// The players of an open game: their cards, and the dialogs to invite, rename or replace one.

import { button, dialog, field, form, h, toast } from "./dom.js";
import { playerChooser, strategyLabel } from "./players.js";

export const nameOf = (seat) => (seat.name && !seat.strategy ? `${seat.name} (${seat.player})` : seat.player);

export const isComputer = (view, seat) => Boolean(seat.strategy) || view.resigned.includes(seat.player);
export const isGone = (seat) => !seat.is_open && !seat.is_present;

function description(seat, view, shown) {
  if (shown.resigned.includes(seat.player))
    return [seat.name && seat.player, "resigned"].filter(Boolean).join(" · ");
  if (seat.strategy) return `${strategyLabel(seat.strategy)} · computer`;
  if (seat.is_open) return "not yet joined";
  const where = seat.is_mine
    ? view.seats.filter((each) => each.is_mine).length > 1
      ? "here"
      : "you"
    : "connected";
  return [seat.name && seat.player, seat.is_present ? where : "away", seat.has_hints && "hints on"]
    .filter(Boolean)
    .join(" · ");
}

export function linkBox(label, path, overview) {
  const link = h("input.link", {
    readonly: true,
    value: (overview.public_url ?? `${location.origin}/`) + path,
  });
  link.addEventListener("focus", () => link.select());
  async function copy() {
    link.focus();
    try {
      await navigator.clipboard.writeText(link.value);
    } catch {
      if (!document.execCommand("copy")) return; // Only a secure origin has the newer way.
    }
    toast("The link is copied.");
  }
  const remark = "The server listens on this computer only. For another one, start it with --host 0.0.0.0.";
  return h(
    "div.invitation",
    null,
    field(label, link),
    button("Copy", copy),
    !overview.public_url && h("small.muted", null, remark),
  );
}

export const invitationBox = (game, seat, label) =>
  linkBox(label, `#/join/${game.id}/${seat.invitation}`, game.overview);

function editSeat(game, seat) {
  const { view, overview } = game;
  const was = seat.strategy ?? (seat.is_mine ? "human" : "guest");
  const choice = { who: was };
  const name = h("input", { value: seat.name, maxlength: overview.name_characters });
  dialog(`The seat of ${seat.player}`, (close) => {
    function apply() {
      if (seat.is_mine && name.value !== seat.name)
        game.send({ type: "rename", player: seat.player, name: name.value });
      if (choice.who !== was) game.send({ type: "reseat", player: seat.player, who: choice.who });
      close();
    }
    return form(
      apply,
      seat.is_mine && field("Name", name),
      view.is_host && playerChooser(choice, seat.player, view.cast, overview),
      seat.invitation && invitationBox(game, seat, "Whoever opens this link takes the seat"),
      h("button.primary", null, "Done"),
    );
  });
}

/** The score, the turn and the result are those of the position on the board, which may be an earlier one. */
export function seatCard(game, seat) {
  const { view, reviewed, earlierScores } = game;
  const shown = reviewed ?? view;
  const isDue = !shown.outcome && shown.to_move === seat.player;
  const hasWon = shown.outcome?.winners.includes(seat.player);
  const score = shown.scores?.[seat.player];
  const gain = !reviewed && earlierScores ? score - earlierScores[seat.player] : 0;
  const canEdit = seat.is_mine || (view.is_host && (seat.strategy || !seat.is_present));
  const attributes = { "data-seat": seat.player, "data-key": seat.player, "aria-current": isDue };
  return h(
    `${canEdit ? "button" : "div"}.seat${hasWon ? ".has-won" : ""}`,
    canEdit
      ? { ...attributes, type: "button", title: "Change this seat", onclick: () => editSeat(game, seat) }
      : attributes,
    game.board.icon(seat.player) ?? h("span.icon.initial", null, view.seats.indexOf(seat) + 1),
    h(
      "span.names",
      null,
      h("b", null, (!seat.strategy && seat.name) || seat.player),
      h("small", null, description(seat, view, shown)),
    ),
    (isDue || hasWon) && h("span.tag", null, isDue ? "to move" : "★ won"),
    gain !== 0 && h("span.gain", null, gain > 0 ? `+${gain}` : `−${-gain}`),
    shown.scores && h("span.score", { "aria-label": `score ${score}` }, score),
  );
}
