// What every page needs: talking to the server, messages, and forms that make a decision.

export const $ = (selector) => document.querySelector(selector);
export const when = (time) => time?.slice(0, 16).replace("T", " ") ?? "undated";
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** An element. Strings among its children stay text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function polygon(points) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "polygon");
  element.setAttribute("points", points.join(" "));
  return element;
}

/** `crypto.randomUUID` is missing on a phone that reaches the pages without TLS. */
export function randomKey() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");
}

const reviewer = $("#reviewer");
reviewer.value = localStorage.getItem("reviewer") ?? "";
reviewer.oninput = () => localStorage.setItem("reviewer", reviewer.value);

/** Resolves to whether she gave it. */
function askName() {
  const dialog = $("#who");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      reviewer.value = dialog.returnValue && $("#who input").value.trim();
      reviewer.oninput();
      resolve(Boolean(reviewer.value));
    };
  });
}

/** With a body it is a POST. It throws the server's own explanation, with a `status` if it answered. */
export async function request(url, body, signal, batch = "") {
  const headers = { "X-Reviewer": encodeURIComponent(reviewer.value.trim()), "X-Batch": batch };
  const response = await fetch(url, body === undefined ? { signal } : { method: "POST", headers, body }).catch(() => {
    throw new Error("seal-edge does not answer. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 428 && (await askName())) return request(url, body, signal, batch);
  const explanation = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(explanation.error), { status: response.status });
}

export async function api(url, content, batch) {
  return (await request(url, content && JSON.stringify(content), undefined, batch)).json();
}

let unanswered;

/** A decision that got no answer keeps its batch when it is sent again, and so is applied once. */
export function prepare(url, content) {
  const what = JSON.stringify([url, content]);
  const batch = unanswered?.what === what ? unanswered.batch : randomKey();
  const send = () => {
    unanswered = undefined;
    return api(url, content, batch).catch((error) => {
      if (!error.status) unanswered = { what, batch };
      throw error;
    });
  };
  return { batch, send };
}

let hiding;
export function toast(message, { error = false, extra = [] } = {}) {
  const box = $("#toast");
  box.replaceChildren(message, ...extra);
  box.classList.toggle("error", error);
  box.hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => (box.hidden = true), Math.max(error ? 15000 : 6000, 60 * box.textContent.length));
}

export function complain(error) {
  toast(error.message, { error: true });
}

let deciding = false;

/** Send a decision, and show the server's state by loading the page again. That offers to undo it. */
export async function decide(url, content) {
  if (deciding) return;
  deciding = true;
  try {
    reloadSaying(await prepare(url, content).send());
  } catch (error) {
    if (error.status === 409) return reloadSaying({ summary: error.message, error: true });
    deciding = false;
    complain(error);
  }
}

function reloadSaying(answer) {
  sessionStorage.setItem("decided", JSON.stringify(answer));
  location.reload();
}

export const decided = JSON.parse(sessionStorage.getItem("decided"));
sessionStorage.removeItem("decided");
if (decided) {
  const extra = decided.undo ? [make("button", { onclick: () => decide(decided.undo, {}) }, "Undo")] : [];
  toast(decided.summary, { extra, error: decided.error });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  const fields = new FormData(form);
  const lists = { sightings: fields.getAll("sightings"), photos: fields.getAll("photos") };
  decide(form.dataset.post, { ...Object.fromEntries(fields), ...lists });
});

// The second half of a double click would land on whatever the first half has put there.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("[data-post] button, [data-once] button, #toast button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// A key presses the button that bears it, so a key does nothing whenever its button would not.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input:not(form *)")) event.target.blur();
  const typing = event.target.matches("input:not([type=checkbox]), select, textarea") && event.target.checkVisibility();
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = ($("dialog[open], :popover-open") ?? document).querySelectorAll(`[data-key~="${CSS.escape(event.key.toLowerCase())}"]`);
  const button = [...buttons].find((candidate) => candidate.checkVisibility());
  if (!button) return;
  event.preventDefault();
  button.click();
});

for (const input of document.querySelectorAll("[data-filter]")) {
  input.addEventListener("input", () => {
    for (const item of document.querySelectorAll(input.dataset.filter)) {
      item.hidden = !item.textContent.toLowerCase().includes(input.value.toLowerCase());
    }
  });
}
