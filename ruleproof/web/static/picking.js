// Turns picks into a move. It knows no rule: the server lists the legal moves, and explains any other.

const startsWith = (picks, start) => start.every((pick, at) => picks[at] === pick);

export class Picking {
  /** `legal` has the picks of each move, by the move's text. */
  constructor(legal) {
    this.moves = Object.entries(legal).map(([text, picks]) => ({ text, picks }));
    this.isStepwise = this.moves.some(({ picks }) => picks.length > 1);
    this.path = [];
  }

  #following(path) {
    return this.moves.filter(({ picks }) => startsWith(picks, path));
  }

  /** The picks that lead on toward a legal move. */
  get next() {
    const picks = this.#following(this.path).map((move) => move.picks[this.path.length]);
    return new Set(picks.filter((each) => each !== undefined));
  }

  /** The legal move that these picks make, if they make one. */
  moveOf(path) {
    return this.#following(path).find(({ picks }) => picks.length === path.length)?.text;
  }

  /** The text of a move once one is made, legal or not. */
  pick(name) {
    const longer = [...this.path, name];
    const fitting = this.#following(longer);
    if (fitting.length) {
      this.path = longer;
      return fitting.every(({ picks }) => picks.length === longer.length) ? fitting[0].text : undefined;
    }
    if (this.path.includes(name)) {
      this.path = this.path.slice(0, this.path.indexOf(name));
    } else if (this.path.length && this.#following([name]).length) {
      this.path = [];
      return this.pick(name);
    } else if (this.isStepwise && !this.path.length) {
      this.path = longer;
    } else {
      this.path = [];
      return longer.join(" ");
    }
    return undefined;
  }
}
