// Keep the cards page live. A verdict that cannot be renewed must not stay on show.
import { make, request } from "./common.js";

const TRUSTED_MS = 5000; // since the page last asked and got an answer
const main = document.querySelector("main");
let shown = "";
let askedAt = Date.now(); // unlike a timer, this clock runs on while a phone sleeps

function show(page) {
  const fresh = page.querySelector("main");
  document.querySelector("#problems").replaceWith(page.querySelector("#problems"));
  if (fresh.innerHTML === shown) return;
  shown = fresh.innerHTML;
  const focused = document.activeElement;
  // What is half typed or unfolded moves over into the new card.
  for (const kept of main.querySelectorAll("details[id], form[id] input:not([type=hidden])")) {
    const selector = kept.id ? `#${kept.id}` : `#${kept.form.id} [name=${kept.name}]`;
    fresh.querySelector(selector)?.replaceWith(kept);
  }
  main.replaceChildren(...fresh.children);
  focused.focus({ preventScroll: true });
}

function doubt(message) {
  shown = "";
  document.querySelector("#problems").replaceChildren(make("p", {}, message));
  for (const card of main.querySelectorAll(".card")) {
    card.className = "panel card checking";
    card.querySelector(".verdict").firstChild.replaceWith("Unknown: do not wipe");
    card.querySelector(".reason")?.remove();
  }
}

function checkAge() {
  if (Math.abs(Date.now() - askedAt) > TRUSTED_MS) {
    doubt("seal-edge has not answered for some seconds, so this page may be out of date.");
  }
}

async function refresh() {
  const started = Date.now();
  try {
    const address = `/?look&${location.search.slice(1).replace(/look=?&?/, "")}`;
    const response = await request(address, undefined, AbortSignal.timeout(6 * TRUSTED_MS));
    show(new DOMParser().parseFromString(await response.text(), "text/html"));
    askedAt = started;
    checkAge();
  } catch (error) {
    doubt(error.message);
  }
  setTimeout(refresh, 1000);
}

setInterval(checkAge, 250);
document.addEventListener("visibilitychange", checkAge);
refresh();
