// Keep the cards page live. A verdict that cannot be renewed must not stay on show.
import { make, request } from "./common.js";

const main = document.querySelector("main");
let shown = "";

function show(page) {
  const fresh = page.querySelector("main");
  document.querySelector("#problems").replaceWith(page.querySelector("#problems"));
  if (fresh.innerHTML === shown) return;
  shown = fresh.innerHTML;
  const focused = document.activeElement;
  // A station's name that is half typed moves over into the new card.
  for (const form of main.querySelectorAll("form")) {
    fresh.querySelector(`form[data-post="${form.dataset.post}"] input`)?.replaceWith(form.querySelector("input"));
  }
  main.replaceChildren(...fresh.children);
  focused.focus({ preventScroll: true });
}

async function refresh() {
  const started = performance.now();
  try {
    const response = await request(`/?look&${location.search.slice(1).replace(/look=?&?/, "")}`);
    show(new DOMParser().parseFromString(await response.text(), "text/html"));
  } catch (error) {
    shown = "";
    document.querySelector("#problems").replaceChildren(make("p", {}, error.message));
    for (const card of main.querySelectorAll(".card")) {
      card.className = "panel card checking";
      card.querySelector(".verdict").firstChild.replaceWith("Unknown");
    }
  }
  setTimeout(refresh, Math.max(1000, 5 * (performance.now() - started)));
}

refresh();
