// A sheet of sightings, decided at once. Only what has been on the screen is ever decided.
import { $, counted, make, when } from "./common.js";
import { Comparison, outlined } from "./compare.js";
import { Desk } from "./desk.js";

const TILE = "?size=480";
const KINDS = {
  sure: { ticked: true, verb: "Confirm", title: "Sure matches", advice: "Untick any that is not the seal in the blue frame." },
  strangers: { ticked: true, verb: "One new seal:", title: "Strangers that match each other", advice: "Untick any that is another seal." },
  possible: { ticked: false, verb: "Confirm", title: "Possible matches", advice: "Tick those that are the seal in the blue frame." },
  false: { ticked: false, verb: "Not seals:", title: "Least like a seal", advice: "Tick those that are not seals." },
};
const comparison = new Comparison($(".compare"));
// After a refusal, a second press must not confirm sightings that she has not ticked.
const desk = new Desk({ draw, next: () => next(), again: (old) => next(!old.kind) });
const members = () => desk.view.groups.flatMap((group) => group.members);
const unseen = () => members().find((member) => !member.looked);
const keyed = (groups) => groups.flatMap((group) => group.members.map((member) => [`${group.proposal}/${member.seen.sighting}`, member]));
const sent = new Map(); // a sighting whose sheet was refused comes back as she had ticked it

async function next(tickNew = true) {
  const view = await desk.fetch("/api/sheets/next");
  for (const [key, member] of keyed(view.groups)) member.ticked = sent.get(key) ?? (tickNew && KINDS[view.kind].ticked);
  return view;
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, intersectionRatio } of entries) target.member.looked ||= intersectionRatio > 0.7;
  drawButton();
}, { threshold: 0.75, rootMargin: "0px 0px -56px 0px" });

async function draw(view) {
  $("#finished").hidden = Boolean(view.kind);
  $("#sheet").hidden = !view.kind;
  watcher.disconnect();
  if (!view.kind) return;
  $("#title").textContent = KINDS[view.kind].title;
  $("#advice").textContent = KINDS[view.kind].advice;
  $("#name").value = view.name ?? "";
  $("#name").hidden = $("#not-seals").hidden = view.kind !== "strangers";
  $("#groups").replaceChildren(...view.groups.map(section));
  scrollTo(0, 0);
  drawButton();
  await Promise.all([...$("#groups").querySelectorAll(".outlined")].map((picture) => picture.loaded));
  if (view !== desk.view) return;
  for (const { tile } of members()) watcher.observe(tile);
  for (const group of view.upcoming) {
    for (const { picture } of [...(group.photos ?? []), ...group.members.map((member) => member.frame)]) new Image().src = picture + TILE;
  }
}

function section(group) {
  const photos = group.photos?.map((photo) => make("figure", {}, make("span", { className: "fitted" }, outlined(photo, TILE)),
    make("figcaption", {}, make("b", {}, group.name), photo.view === "unknown" ? "" : ` ${photo.view}`)));
  const known = photos ? [make("div", { className: "references" }, ...photos)] : [];
  return make("section", { className: "group" }, ...known, make("div", { className: "members" }, ...group.members.map((member) => tile(member, group))));
}

function tile(member, group) {
  const onchange = ({ target }) => {
    member.ticked = target.checked;
    drawButton();
  };
  const caption = `${when(member.frame.taken_at)} ${member.station ?? "Unassigned"}`;
  const title = `${caption}, ${counted(member.frames, "frame")}, score ${member.score.toFixed(2)}`;
  member.tile = make("div", { className: "member", member, title },
    make("label", {}, make("span", { className: "fitted" }, outlined(member.frame, TILE)),
      make("span", { className: "caption" }, make("input", { type: "checkbox", checked: member.ticked, onchange }), caption)),
    make("button", { onclick: () => enlarge(member, group), ariaLabel: "Enlarge" }, "+"));
  member.tile.dataset.sighting = member.seen.sighting;
  return member.tile;
}

function enlarge(member, group) {
  const mate = desk.view.kind === "strangers" && group.members.find((other) => other !== member);
  const other = group.photos ? { individual: group.proposal, photo: member.photo, name: group.name } : mate ? { seal: mate.frame.id, name: "Another of the group" } : undefined;
  $(".compare .own").replaceChildren(make("a", { href: `/review?sighting=${member.seen.sighting}`, target: "_blank" }, `Open its ${counted(member.frames, "frame")}`));
  comparison.show(member.frame, other);
  $("#enlarged").showModal();
}

function drawButton() {
  const ticked = members().filter((member) => member.ticked).length;
  $("#confirm span").textContent = unseen() ? "See the rest" : ticked ? `${KINDS[desk.view.kind].verb} ${counted(ticked, "sighting")}` : "None of these";
}

function decide(kind) {
  if (unseen()) return unseen().tile.scrollIntoView({ block: "start" });
  const groups = desk.view.groups.map(({ proposal, members }) => ({
    proposal,
    ticked: members.filter((member) => member.ticked).map((member) => member.seen),
    unticked: members.filter((member) => !member.ticked).map((member) => member.seen.sighting),
  }));
  for (const [key, member] of keyed(desk.view.groups)) sent.set(key, member.ticked && kind === desk.view.kind);
  desk.view.name = $("#name").value;
  desk.decide("/api/sheets", { kind, groups, name: desk.view.name });
}

$("#confirm").onclick = () => decide(desk.view.kind);
$("#not-seals").onclick = () => decide("false");
$("#all").onclick = () => {
  const ticked = members().some((member) => !member.ticked);
  for (const member of members()) member.tile.querySelector("input").checked = member.ticked = ticked;
  drawButton();
};
$("#skip").onclick = () => desk.skip(members().map((member) => member.seen.sighting));

desk.replace(next);
// What was still being matched may make another sheet.
setInterval(() => desk.view?.kind || desk.refresh((view) => (view.kind ? desk.replace(async () => view) : desk.show(view))), 1000);
