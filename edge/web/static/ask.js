// Send a dropped or chosen photo, and show who its seals may be.
import { $, complain, make, request } from "./common.js";
import { Comparison, thumbnail } from "./compare.js";

const comparison = new Comparison($(".compare"));
let asked;

function draw(seals, seal, candidate = seal.candidates[0]) {
  $("#seals").replaceChildren(...seals.map((other) =>
    make("button", { ariaPressed: other === seal, onclick: () => draw(seals, other) }, `Seal ${other.number}: ${other.verdict}`)));
  $(".compare .own").textContent = seal.reason ?? "";
  $("#candidates").replaceChildren(...seal.candidates.map((offered, index) =>
    thumbnail(offered.photos[0]?.picture, offered === candidate, () => draw(seals, seal, offered), index + 1,
      [make("kbd", {}, index + 1), " ", offered.name], [offered.score.toFixed(2)])));
  comparison.show(seal, candidate);
}

async function ask(file) {
  if (!file) return;
  const question = (asked = { file });
  $("#answer").hidden = true;
  $("#status").textContent = "Looking…";
  try {
    const photo = await (await request(`/api/ask${$("#cut-out").checked ? "?cut_out" : ""}`, file)).json();
    if (question !== asked) return;
    $("#status").textContent = photo.seals.length ? "" : photo.reason ? `Unusable: ${photo.reason}` : "No seal was found.";
    $("#whole").src = photo.picture;
    $("#answer").hidden = false;
    $("#identified").hidden = !photo.seals.length;
    if (photo.seals.length) draw(photo.seals, photo.seals[0]);
  } catch (error) {
    $("#status").textContent = "";
    complain(new Error(`${file.name}: ${error.message}`));
  }
}

$("#file").onchange = () => ask($("#file").files[0]);
$("#cut-out").onchange = () => ask(asked?.file);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  ask(event.dataTransfer.files[0]);
};
