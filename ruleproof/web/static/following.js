// Keeps a page in step with the spec's files and its verdicts, and shows an error in them until it is mended.

import { button, complain, counted, fill, h } from "./dom.js";
import { call } from "./server.js";

const POLL = 500;

export class Follower {
  /** `renew(overview)` draws the page, at first and after each save. `review()` follows new verdicts. */
  constructor({ main, signal }, { renew = () => {}, review = () => {} }) {
    Object.assign(this, { signal, renew, review, seen: {} });
    this.banner = h("div.banner");
    this.status = h("div.run");
    this.page = h("div.following");
    fill(main, this.banner, this.page);
  }

  async begin() {
    while (!this.signal.aborted) {
      const woken = new Promise((resolve) => (this.wake = resolve));
      await this.#look().catch((error) => this.#warn(error.message));
      setTimeout(this.wake, POLL);
      await woken;
    }
  }

  /** Notes the value, and tells if it is another than before. */
  #isNew(name, value) {
    const [before, now] = [this.seen[name], JSON.stringify(value)];
    this.seen[name] = now;
    return before !== now;
  }

  async #look() {
    const news = await call("follow").catch((error) => {
      this.seen = {}; // The server may come back as another.
      throw error;
    });
    if (this.signal.aborted) return;
    const isSaved = this.#isNew("revision", news.revision);
    const hasVerdicts = this.#isNew("verdicts", [news.verdicts, news.run.state]);
    if (news.trouble) this.#warn("The spec cannot be loaded", news.trouble);
    else if (isSaved) {
      this.#warn(null);
      await this.renew(await call("describe"));
    }
    if (!news.trouble && (isSaved || hasVerdicts)) {
      const reviewed = Promise.resolve(this.review({ isSaved })).catch(complain);
      // A run is said to be over only once its verdicts are shown. A save does not wait for them.
      if (!isSaved) await reviewed;
    }
    if (this.#isNew("run", news.run)) this.#showRun(news);
  }

  #warn(title, text) {
    if (!this.#isNew("warning", [title, text])) return;
    this.page.classList.toggle("is-outdated", Boolean(title));
    fill(
      this.banner,
      title && h("div.note.bad", { role: "alert" }, h("b", null, `✗ ${title}`), text && h("pre", null, text)),
    );
  }

  #showRun({ run, can_verify: canVerify }) {
    const isRunning = run.state === "running";
    const progress = run.total ? `${run.done} of ${counted(run.total, "task")} done` : "";
    const now = run.total && run.running.length ? `; now ${run.running.join(", ")}` : "";
    const words = {
      running: `Verifying… ${progress}${now}`,
      stopped: `Stopped: the run was cut short${progress && `, with ${progress}`}. The rest has not been decided again.`,
      idle: run.error && `✗ ${run.error}`,
    };
    const verify = () => call("verify", { stop: this.isRunning }).then(this.wake, complain);
    // The button stays the same element, so that news of the run cannot take it from under a click.
    this.control ??= button("", verify, { class: "primary" });
    this.words ??= h("p", { role: "status" });
    if (!this.control.isConnected) fill(this.status, this.words, canVerify && this.control);
    this.isRunning = isRunning;
    this.status.dataset.state = run.error ? "failed" : run.state;
    fill(this.words, words[run.state]);
    if (this.#isNew("control", isRunning)) fill(this.control, isRunning ? "Stop" : "Verify now");
  }
}

/** Wraps a call of the server, so that an answer which a later one has overtaken is dropped. */
export function latestOnly(ask, show) {
  let asked = 0;
  return async (...details) => {
    const turn = ++asked;
    const answer = await ask(...details).catch((error) => {
      if (turn === asked) throw error;
    });
    if (turn === asked) show(answer);
  };
}
