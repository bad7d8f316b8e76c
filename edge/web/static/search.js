// Find a known seal by name, or type a name for a new one.
import { $, api, complain, make } from "./common.js";
import { SMALL } from "./compare.js";

const MOST_FOUND = 6;
let known, choose;

/** It opens at once, so that no letter is lost, and asks again for the names that others have given. */
export function search(chosen) {
  [known, choose] = [api("/api/individuals").catch(complain), chosen];
  $("#query").value = "";
  $("#found").replaceChildren();
  $("#search").showModal();
  list();
}

async function list() {
  const seals = await known;
  if (!seals) return;
  const typed = $("#query").value.trim();
  const text = typed.toLowerCase();
  const names = (seal) => [seal.name, ...seal.aliases].map((name) => name.toLowerCase());
  const isExact = (seal) => names(seal).includes(text);
  const found = seals.filter((seal) => names(seal).some((name) => name.includes(text)));
  found.sort((first, second) => isExact(second) - isExact(first));
  const buttons = found.slice(0, MOST_FOUND).map((seal) => option({ individual: seal.id, name: seal.name },
    seal.portrait ? make("img", { className: "portrait", src: `/pictures/catalogue/${seal.portrait}${SMALL}`, alt: "" }) : "", seal.name));
  if (typed && !found.some(isExact)) buttons.push(option({ name: typed, isNew: true }, `A new seal called ${typed}`));
  $("#found").replaceChildren(...buttons);
}

function option(candidate, ...children) {
  const onclick = () => {
    $("#search").close();
    choose(candidate);
  };
  return make("button", { type: "button", onclick }, ...children);
}

$("#query").oninput = list;
$("#search form").onsubmit = async (event) => {
  event.preventDefault();
  await list();
  if ($("#query").value.trim()) $("#found button")?.click();
};
