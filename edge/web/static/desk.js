// Deciding in a queue, for sightings and for sheets. A decision is made of what is on the screen at
// that moment, requests go out in the order of the keys, and the answer brings the server's state.
import { $, api, complain, prepare, randomKey, toast } from "./common.js";

const SLIP_MS = 400; // a second press that comes sooner was not meant for what the first brought up
const MOST_SKIPS = 1000;
sessionStorage.desk ??= randomKey();

export class Desk {
  view; // what is on the screen
  #turn = Promise.resolve();
  #era = 0; // an answer to an earlier era is not shown
  #undoable = [];
  #skipped = [];
  #busy = false;

  /** `draw(view)` resolves once it can be seen. `next()` and `again(view)` fetch a view. */
  constructor(page) {
    this.page = page;
    $("#undo").onclick = () => this.undo();
  }

  /** With the filters, and what has been skipped. */
  fetch(url) {
    const query = new URLSearchParams(location.search);
    query.set("desk", sessionStorage.desk);
    for (const sighting of this.#skipped.slice(-MOST_SKIPS)) query.append("skip", sighting);
    return api(`${url}?${query}`);
  }

  /** Nothing can be decided until the view that `load` brings has been on the screen. */
  replace(load) {
    const era = this.#hold();
    const slip = new Promise((resolve) => setTimeout(resolve, this.view ? SLIP_MS : 0));
    this.#inTurn(async () => {
      const view = await load().catch(complain);
      if (era === this.#era) Promise.all([view && this.show(view), slip]).then(() => this.#release(era));
    });
  }

  show(view) {
    this.view = view;
    for (const count of document.querySelectorAll("[data-left]")) {
      count.textContent = view.left[count.dataset.left].toLocaleString("en");
    }
    return this.page.draw(view);
  }

  /** `use` gets the server's state of this view, unless a key was pressed meanwhile. */
  async refresh(use) {
    const era = this.#era;
    if (this.#busy || !this.view) return;
    await this.#turn;
    const view = await this.page.again(this.view).catch(() => undefined);
    if (view && era === this.#era) use(view);
  }

  decide(url, content, then = this.page.next) {
    const { batch, send } = prepare(url, content);
    const step = { batch, before: this.view };
    const isOther = (other) => other.batch !== batch;
    // It can be undone from now on, since it may be saved even if no answer comes.
    this.#undoable = [...this.#undoable.filter(isOther), step];
    this.replace(async () => {
      try {
        toast((await send()).summary);
      } catch (error) {
        if (error.status) this.#undoable = this.#undoable.filter(isOther);
        if (error.status !== 409) throw error;
        complain(error);
        return this.page.again(step.before).catch((gone) => (gone.status === 404 ? this.page.next() : undefined));
      }
      return then(step.before);
    });
  }

  skip(sightings) {
    this.#skipped = [...this.#skipped.filter((skipped) => !sightings.includes(skipped)), ...sightings];
    this.replace(this.page.next);
  }

  /** What she decided on comes back at once, just as it was. */
  undo() {
    const [step, leaving] = [this.#undoable.pop(), this.view];
    if (!step) return toast("Nothing to undo here. Earlier decisions are under History");
    const era = this.#hold();
    this.show(step.before);
    this.#release(era);
    this.#inTurn(async () => {
      try {
        toast((await api(`/api/batches/${step.batch}/undo`, {})).summary);
      } catch (error) {
        complain(error);
        if (error.status === 404) return;
        this.#undoable.push(step);
        if (era === this.#era) this.replace(async () => leaving);
      }
    });
  }

  #inTurn(task) {
    this.#turn = this.#turn.then(task).catch(complain);
  }

  #hold() {
    $("#desk").disabled = this.#busy = true;
    return ++this.#era;
  }

  #release(era) {
    if (era === this.#era) $("#desk").disabled = this.#busy = false;
  }
}
