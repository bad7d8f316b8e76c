// What every page needs: talking to the server, messages, and forms that make a decision.

const reviewer = document.querySelector("#reviewer");
reviewer.value = localStorage.getItem("reviewer") ?? "";
reviewer.addEventListener("input", () => localStorage.setItem("reviewer", reviewer.value));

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

/** With a body it is a POST. It throws the server's own explanation. */
export async function request(url, body, signal) {
  const headers = { "X-Reviewer": encodeURIComponent(reviewer.value.trim()) };
  const response = await fetch(url, body === undefined ? { signal } : { method: "POST", headers, body }).catch(() => {
    throw new Error("seal-edge does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const explanation = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(explanation.error), { status: response.status });
}

export async function api(url, content) {
  return (await request(url, content && JSON.stringify(content))).json();
}

let hiding;
export function toast(message, { error = false, extra = [] } = {}) {
  const box = document.querySelector("#toast");
  box.replaceChildren(message, ...extra);
  box.classList.toggle("error", error);
  box.hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => (box.hidden = true), error ? 15000 : 6000);
}

export function complain(error) {
  toast(error.message, { error: true });
}

/** Send a decision and load the page again, which then offers to undo it. */
export async function decide(url, content) {
  try {
    sessionStorage.setItem("decided", JSON.stringify(await api(url, content)));
    location.reload();
  } catch (error) {
    complain(error);
  }
}

export function isTyping(event) {
  const inField = event.target.matches(":is(input, select, dialog *):not(dialog:not([open]) *)");
  return event.ctrlKey || event.metaKey || event.altKey || inField;
}

const decided = JSON.parse(sessionStorage.getItem("decided"));
sessionStorage.removeItem("decided");
if (decided) {
  const undo = () => decide(`/api/decisions/${decided.decision}/undo`, {});
  toast(decided.summary, { extra: decided.decision ? [make("button", { onclick: undo }, "Undo")] : [] });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  const fields = new FormData(form);
  const lists = { sightings: fields.getAll("sightings"), photos: fields.getAll("photos") };
  decide(form.dataset.post, { ...Object.fromEntries(fields), ...lists });
});

for (const input of document.querySelectorAll("[data-filter]")) {
  input.addEventListener("input", () => {
    for (const item of document.querySelectorAll(input.dataset.filter)) {
      item.hidden = !item.textContent.toLowerCase().includes(input.value.toLowerCase());
    }
  });
}
