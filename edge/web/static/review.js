// One sighting at a time, beside its candidates. A view is the server's answer, with what the
// reviewer has chosen on it: a `candidate`, a `frame`, a `side`, and whether she is `overruling`.
import { $, counted, make, toast, when } from "./common.js";
import { Comparison, LARGE, SMALL, thumbnail } from "./compare.js";
import { Desk } from "./desk.js";
import { search } from "./search.js";

const comparison = new Comparison($(".compare"));
const next = async () => opened(await desk.fetch("/api/sightings/next"));
/** By its first seal, since a sighting that was split or joined may have another id by now. */
const again = async (view) =>
  view.sighting ? opened({ ...view, ...(await desk.fetch(`/api/seals/${view.sighting.shown[0].id}/sighting`)) }) : next();
const desk = new Desk({ draw, next, again });

function opened({ sighting, upcoming, left }) {
  const [best] = sighting?.candidates ?? [];
  const confirmed = sighting?.individual && sighting.individual_id !== best?.individual;
  const candidate = confirmed ? { individual: sighting.individual_id, name: sighting.individual } : best;
  return { sighting, upcoming, left, candidate, frame: candidate?.frame ?? sighting?.shown[0] };
}

const isDecided = ({ sighting, overruling }) => !sighting.undecided_frames && !overruling;
const sideOf = ({ side, candidate, sighting }) =>
  side ?? (sighting.view !== "unknown" ? sighting.view : candidate?.view ?? sighting.proposed_view);

function draw(view) {
  const { sighting, candidate, frame } = view;
  $("#finished").hidden = Boolean(sighting);
  $("#review").hidden = !sighting;
  const address = new URL(location);
  address.searchParams[sighting ? "set" : "delete"]("sighting", sighting?.id);
  history.replaceState(null, "", address);
  if (!sighting) return;
  $("#review").dataset.sighting = sighting.id;
  drawHeading(sighting);
  drawChoices(view);
  $("#undecided").hidden = isDecided(view);
  $("#decided").hidden = !isDecided(view);
  $("#decision").textContent = `${sighting.decided_by} has decided: ${sighting.individual ?? sighting.review}`;
  $("#confirm").disabled = !candidate;
  $("#confirm span").textContent = candidate?.other ? "Join the two" : candidate?.isNew ? `New seal: ${candidate.name}` : "This seal";
  for (const button of document.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === sideOf(view);
  $(".compare .own").replaceChildren(make("a", { href: `/photos/${frame.photo_id}` }, frame.source_path.split("/").pop()));
  return comparison.show(frame, candidate).then(() => preload(view.upcoming));
}

function drawHeading(sighting) {
  const verdict = sighting.review !== "pending" ? sighting.review : sighting.matching ? "being matched" : sighting.verdict;
  $("#where").textContent = `${sighting.station ?? "Unassigned"}, ${when(sighting.first_at)}`;
  $("#verdict").textContent = verdict;
  $("#verdict").className = `tag ${verdict === "confirmed" ? "known" : verdict.split(" ").pop()}`;
  $("#about").textContent = [
    sighting.frames === 1 ? "1 frame" : `${sighting.frames} frames, until ${when(sighting.last_at)}`,
    sighting.quality && `${sighting.quality} quality${sighting.grade === null ? "" : ` (grade ${sighting.grade.toFixed(2)})`}`,
    sighting.individual && sighting.undecided_frames && `confirmed as ${sighting.individual}, with ${counted(sighting.undecided_frames, "late frame")}`,
    !sighting.matching && sighting.reason,
    ...sighting.note.tags,
    sighting.note.notes,
    ...sighting.disagreements,
  ].filter(Boolean).join(" · ");
}

function drawChoices({ sighting, candidate, frame }) {
  const place = sighting.shown.findIndex((shown) => shown.id === frame.id);
  const keys = { [place - 1]: "arrowleft", [place + 1]: "arrowright" };
  $("#frames").replaceChildren(...sighting.shown.map((shown, index) =>
    thumbnail(shown.picture, index === place, () => change({ frame: shown }), keys[index], [shown.taken_at?.slice(11) ?? "undated"])));
  $("#candidates").replaceChildren(...sighting.candidates.map((offered, index) =>
    thumbnail(offered.picture, offered.individual === candidate?.individual, () => choose(offered), index + 1,
      [make("kbd", {}, index + 1), " ", offered.name], [offered.score.toFixed(2)])));
  $("#neighbours").replaceChildren(...sighting.neighbours.map((near) => {
    const name = `The sighting of ${when(near.first_at)}${near.confirmed_as ? `, confirmed as ${near.confirmed_as}` : ""}`;
    return make("button", { ariaPressed: near.seal === candidate?.seal, onclick: () => change({ candidate: { ...near, name }, overruling: true }) },
      make("img", { src: near.picture + SMALL, alt: "" }), `Join ${when(near.first_at).slice(11)}…`);
  }));
}

function preload(sighting) {
  if (!sighting) return;
  const { frame, candidate } = opened({ sighting });
  for (const { picture } of [frame, candidate ?? {}]) if (picture) new Image().src = picture + LARGE;
  for (const { picture } of [...sighting.shown, ...sighting.candidates]) new Image().src = picture + SMALL;
}

const change = (choices) => desk.show({ ...desk.view, ...choices });
const choose = (candidate) => change({ candidate, frame: candidate.frame ?? desk.view.frame });

function send(action, content, then) {
  desk.decide(`/api/sightings/${action}`, { seen: desk.view.sighting.seen, ...content }, then);
}

function name(action, content) {
  const { verdict, candidates } = desk.view.sighting;
  send(action, { ...content, view: sideOf(desk.view), likely: (verdict === "likely known" && candidates[0]?.individual) || 0 });
}

/** After a split or join the seals take a moment to find their sightings. */
async function regrouped(view, tries = 20) {
  return again(view).catch(async (error) => {
    if (error.status !== 404 || !tries) throw error;
    await new Promise((resolve) => setTimeout(resolve, 100));
    return regrouped(view, tries - 1);
  });
}

$("#confirm").onclick = () => {
  const { individual, seal, other, isNew, name: typed } = desk.view.candidate;
  if (other) send("join", { other }, regrouped);
  else name(isNew ? "new" : "confirm", isNew ? { name: typed } : { individual, beside: seal });
};
$("#new").onclick = () => name("new");
$("#not-a-seal").onclick = () => send("not_a_seal");
$("#cannot-tell").onclick = () => send("cannot_tell");
$("#split").onclick = () => send("split", { detection: desk.view.frame.id }, regrouped);
$("#skip").onclick = () => desk.skip([desk.view.sighting.id]);
$("#overrule").onclick = () => change({ overruling: true });
$("#find").onclick = () => search(choose);
$("#annotate").onclick = () => {
  const { note } = desk.view.sighting;
  const { tags, notes } = $("#note form").elements;
  [tags.defaultValue, notes.defaultValue] = [note.tags.join(", "), note.notes];
  $("#note form").reset();
  $("#note").showModal();
};
$("#note form").onsubmit = ({ target }) => {
  const edited = [...target.querySelectorAll("[name]")].filter((field) => field.value !== field.defaultValue);
  const keepingChoices = async (view) => ({ ...view, sighting: (await again(view)).sighting });
  if (edited.length) send("note", Object.fromEntries(edited.map((field) => [field.name, field.value])), keepingChoices);
};
for (const button of document.querySelectorAll("[data-view]")) {
  // The view is saved with the name, or at once if there is nothing else to decide.
  button.onclick = () => {
    const side = button.ariaPressed === "true" ? "unknown" : button.dataset.view;
    if (isDecided(desk.view)) send("view", { view: side }, again);
    else change({ side });
  };
}

/** Follow the server, but never swap what she is about to decide on without a pause. */
function follow(fresh) {
  const { sighting: old, candidate, frame, side, overruling } = desk.view;
  const { sighting } = fresh;
  if (sighting?.seen.stamp !== old?.seen.stamp) {
    if (old) toast("This sighting has just been changed");
    return desk.replace(async () => fresh);
  }
  if (JSON.stringify(sighting) === JSON.stringify(old) || sighting.changed) return;
  const isChosen = (offered) => offered?.name === candidate?.name;
  const stays = candidate && (isChosen(fresh.candidate) || !isChosen(opened(desk.view).candidate));
  const view = { ...fresh, side, overruling, ...(stays && { candidate, frame }) };
  if (stays && sighting.verdict === old.verdict) desk.show(view);
  else desk.replace(async () => view);
}

async function poll() {
  if (!$("dialog[open]")) await desk.refresh(follow);
  setTimeout(poll, desk.view?.sighting?.matching ? 250 : 1000);
}

const asked = new URLSearchParams(location.search).get("sighting");
desk.replace(asked ? () => desk.fetch(`/api/sightings/${Number(asked)}`).then(opened, next) : next);
poll();
