// One sighting at a time. The next is fetched, pictures and all, while this one is looked at.
import { api, complain, isTyping, make, polygon, toast } from "./common.js";

const $ = (selector) => document.querySelector(selector);
const LARGE = "?size=1400";
const SMALL = "?size=300";
const MOST_SPOTS = 50; // more would hide the pattern
const undoable = [];
let sighting, upcoming, frame, candidate, known;
let busy = false;
let held = [];

const when = (time) => time?.slice(0, 16).replace("T", " ") ?? "undated";

function picture(address, { outline, spots = [] } = {}) {
  const box = make("span", { className: "outlined" });
  const image = make("img", { src: address + LARGE, alt: "", draggable: false });
  image.onload = () => box.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
  const layer = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  layer.setAttribute("viewBox", "0 0 1 1");
  layer.setAttribute("preserveAspectRatio", "none");
  if (outline) layer.append(polygon(outline));
  box.append(image, layer);
  for (const { place: [x, y], hue } of spots) {
    const spot = make("span", { className: "spot" });
    Object.assign(spot.style, { left: `${100 * x}%`, top: `${100 * y}%`, color: `hsl(${hue} 100% 60%)` });
    box.append(spot);
  }
  return box;
}

/** A match has the same colour on both seals, running like a rainbow along this one. */
function spotsOf(side) {
  if (candidate?.frame?.id !== frame.id) return [];
  const every = Math.ceil(candidate.here.length / MOST_SPOTS);
  const spots = candidate[side].map((place, index) => ({ place, hue: 400 * candidate.here[index][0] }));
  return spots.filter((_, index) => index % every === 0);
}

function thumbnail(address, pressed, onclick, ...lines) {
  const image = make("img", { className: "portrait", src: address ? address + SMALL : "", alt: "" });
  return make("button", { onclick, ariaPressed: pressed }, image, ...lines.map((line) => make("span", {}, ...line)));
}

function draw() {
  $("#finished").hidden = Boolean(sighting);
  $("#review").hidden = !sighting;
  if (!sighting) return;
  $("#review").dataset.sighting = sighting.id;
  $("#where").textContent = `${sighting.station ?? "Unassigned"}, ${when(sighting.first_at)}`;
  const verdict = sighting.review === "pending" ? sighting.verdict ?? "being matched" : sighting.review;
  $("#verdict").textContent = verdict;
  $("#verdict").className = `tag ${verdict === "confirmed" ? "known" : verdict.split(" ").pop()}`;
  $("#pending").textContent = `${sighting.pending} to review`;
  $("#about").textContent = [
    sighting.frames === 1 ? "1 frame" : `${sighting.frames} frames, until ${when(sighting.last_at)}`,
    sighting.individual && `${sighting.review === "pending" ? "earlier frames are " : ""}confirmed as ${sighting.individual}`,
    sighting.reason,
    ...sighting.disagreements,
  ].filter(Boolean).join(" · ");

  $("#seal").replaceChildren(picture(frame.picture, { outline: frame.outline, spots: spotsOf("here") }));
  $("#seal-caption").replaceChildren(make("a", { href: `/photos/${frame.photo_id}` }, frame.source_path.split("/").pop()));
  $("#candidate").replaceChildren(candidate?.picture ? picture(candidate.picture, { spots: spotsOf("there") }) : "No photo to compare");
  const details = candidate?.here && ` ${candidate.here.length} keypoints${candidate.provisional ? ", an unreviewed sighting" : `, ${candidate.view} view`}`;
  $("#candidate-caption").replaceChildren(make("b", {}, candidate?.name ?? ""), make("span", { className: "quiet" }, details || ""));
  $("#frames").replaceChildren(...sighting.shown.map((one) =>
    thumbnail(one.picture, one.id === frame.id, () => showFrame(one), [one.taken_at?.slice(11) ?? "undated"])));
  $("#candidates").replaceChildren(...sighting.candidates.map((one, index) =>
    thumbnail(one.picture, one === candidate, () => choose(one), [make("kbd", {}, index + 1), " ", one.name], [one.score.toFixed(2)])));
  $("#neighbours").replaceChildren(...sighting.neighbours.map((one) =>
    make("button", { onclick: () => exclusively(() => amend("join", { other: one.id })) },
      make("img", { src: `/pictures/seal/${one.pose_id}${SMALL}`, alt: "" }), `Join ${when(one.first_at).slice(5)}`)));
  $("[data-key=y]").disabled = !candidate;
  for (const button of document.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === sighting.view;
}

function showFrame(one) {
  frame = one ?? frame;
  draw();
}

function choose(one) {
  candidate = one ?? candidate;
  showFrame(candidate?.frame);
}

function show(next) {
  sighting = next;
  $("#review").classList.remove("zoomed");
  history.replaceState(null, "", sighting ? `?sighting=${sighting.id}` : location.pathname);
  if (!sighting) return draw();
  [frame, candidate] = [sighting.shown[0], undefined];
  choose(sighting.candidates[0]);
  upcoming = api(`/api/sightings/next?after=${sighting.id}`).then(preload, () => undefined);
}

function preload(next) {
  for (const one of next ? [...next.shown, ...next.candidates] : []) new Image().src = one.picture + SMALL;
  const [best] = next?.candidates ?? [];
  for (const one of best ? [best, best.frame] : next?.shown.slice(0, 1) ?? []) new Image().src = one.picture + LARGE;
  return next;
}

/** A sighting that was split, joined or undone may have gone, and its seal have another. */
async function open(number, detection) {
  const address = detection ? `/api/seals/${detection}/sighting` : `/api/sightings/${number}`;
  show(await api(address).catch(() => api("/api/sightings/next")));
}

async function advance(decided) {
  const ready = await upcoming;
  const usable = ready && ready.id !== sighting.id;
  show(usable ? { ...ready, pending: ready.pending - decided } : await api(`/api/sightings/next?after=${sighting.id}`));
}

/** The last decision may have changed the candidates. They are never swapped under a choice. */
async function renew() {
  const shown = sighting;
  const untouched = () => sighting === shown && !busy && !$("#search").open && candidate === shown.candidates[0];
  if (!shown || !untouched()) return;
  const fresh = await api(`/api/sightings/${shown.id}`).catch(() => null);
  if (!fresh || !untouched() || fresh.seen.stamp !== shown.seen.stamp) return;
  const names = (one) => JSON.stringify(one.candidates.map((each) => each.name));
  if (fresh.verdict === shown.verdict && names(fresh) === names(shown)) return;
  const otherBest = fresh.candidates[0]?.name !== shown.candidates[0]?.name;
  // A key that was on its way must not decide on what she has not seen yet.
  hold(fresh.verdict !== shown.verdict ? ["y", "n"] : otherBest ? ["y"] : []);
  setTimeout(() => hold([]), 600);
  show(fresh);
  if (held.length) toast("The candidates have changed, since the catalogue did");
}

function hold(keys) {
  held = keys;
  $("#review").ariaBusy = held.length > 0;
}

async function send(action, content) {
  const answer = await api(`/api/sightings/${action}`, { seen: sighting.seen, ...content });
  undoable.push({ decision: answer.decision, detection: sighting.shown[0].id });
  known = undefined;
  toast(answer.summary);
}

async function settle(action, content) {
  await send(action, content);
  await advance(sighting.review === "pending");
}

async function amend(action, content) {
  const [chosen, looked] = [candidate, frame];
  await send(action, content);
  await open(sighting.id, sighting.shown[0].id);
  if (!sighting) return;
  choose(sighting.candidates.find((one) => one.individual_id === chosen?.individual_id) ?? (chosen && { ...chosen, frame: undefined }));
  showFrame(sighting.shown.find((one) => one.id === looked.id));
}

async function undo() {
  const last = undoable.pop();
  if (!last) return toast("Nothing to undo here. Earlier decisions are under History");
  toast((await api(`/api/decisions/${last.decision}/undo`, {})).summary);
  await open(0, last.detection);
}

async function exclusively(action) {
  if (busy) return;
  busy = true;
  try {
    await action();
  } catch (error) {
    complain(error);
    if (error.status === 409 && sighting) await open(sighting.id, sighting.shown[0].id);
  }
  busy = false;
}

async function search() {
  known ??= await api("/api/individuals");
  $("#query").value = "";
  listMatches();
  $("#search").showModal();
}

function listMatches() {
  const typed = $("#query").value.trim();
  const text = typed.toLowerCase();
  const matches = known.filter((one) => `${one.name} ${one.aliases}`.toLowerCase().includes(text));
  matches.sort((one, other) => (other.name.toLowerCase() === text) - (one.name.toLowerCase() === text));
  const buttons = matches.slice(0, 6).map((one) => {
    const address = one.portrait && `/pictures/catalogue/${one.portrait}`;
    const onclick = () => choose({ individual_id: one.id, name: one.name, picture: address });
    return make("button", { onclick }, address ? make("img", { className: "portrait", src: address + SMALL, alt: "" }) : "", one.name);
  });
  if (typed && matches[0]?.name.toLowerCase() !== text) {
    buttons.push(make("button", { onclick: () => exclusively(() => settle("new", { name: typed })) }, `A new seal called ${typed}`));
  }
  $("#found").replaceChildren(...buttons);
}

function step(by) {
  showFrame(sighting.shown[sighting.shown.findIndex((one) => one.id === frame.id) + by]);
}

const KEYS = {
  y: () => candidate && !held.includes("y") && settle("confirm", { individual: candidate.individual_id, other: candidate.beside ?? 0 }),
  n: () => !held.includes("n") && settle("new"),
  x: () => settle("not_a_seal"),
  c: () => settle("cannot_tell"),
  s: () => advance(0),
  z: undo,
  "/": search,
  p: () => amend("split", { detection: frame.id }),
  m: () => ($("#spots").ariaPressed = !$("#review").classList.toggle("no-spots")),
  "+": () => $("#review").classList.toggle("zoomed"),
  arrowleft: () => step(-1),
  arrowright: () => step(1),
};
for (const number of [1, 2, 3, 4, 5, 6]) KEYS[number] = () => choose(sighting.candidates[number - 1]);
for (const { dataset } of document.querySelectorAll("[data-view]")) {
  KEYS[dataset.key] = () => amend("view", { view: sighting.view === dataset.view ? "unknown" : dataset.view });
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (isTyping(event) || event.repeat || !Object.hasOwn(KEYS, key) || (!sighting && key !== "z")) return;
  event.preventDefault();
  exclusively(KEYS[key]);
});
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => exclusively(KEYS[button.dataset.key]);
for (const pane of document.querySelectorAll(".zoom")) {
  pane.onclick = KEYS["+"];
  pane.onpointermove = pane.onpointerdown = (event) => {
    const box = pane.getBoundingClientRect();
    $("#review").style.setProperty("--x", `${(100 * (event.clientX - box.left)) / box.width}%`);
    $("#review").style.setProperty("--y", `${(100 * (event.clientY - box.top)) / box.height}%`);
  };
}
$("#query").oninput = listMatches;

const asked = new URLSearchParams(location.search).get("sighting");
open(asked ? Number(asked) : "next").catch(complain);
setInterval(renew, 1500);
