// Send a dropped or chosen photo, and show who its seals may be.
import { complain, make, request } from "./common.js";

const answer = document.querySelector("#answer");
const chooser = document.querySelector("#file");
const cutOut = document.querySelector("#cut-out");
let asked;

function describe(seal, number) {
  const candidates = seal.candidates.map((one) =>
    make("div", { className: "candidate" },
      make("img", { className: "portrait", src: `/pictures/catalogue/${one.catalogue_photo_id}?size=300`, alt: "" }),
      make("b", {}, one.individual),
      make("span", { className: "quiet" }, `${one.score.toFixed(2)}, ${one.spots} keypoints`)));
  const reason = make("p", { className: "quiet" }, seal.reason ?? "");
  return make("section", { className: "panel padded" }, make("h2", {}, `Seal ${number}: ${seal.verdict}`), reason, ...candidates);
}

async function ask(file) {
  if (!(asked = file)) return;
  answer.replaceChildren("Looking…");
  try {
    const photo = await (await request(`/api/ask${cutOut.checked ? "?cut_out" : ""}`, file)).json();
    const seals = photo.detections.flatMap((one, index) => (one.verdict ? [describe(one, index + 1)] : []));
    const none = make("p", { className: "empty" }, photo.reason ? `Unusable: ${photo.reason}` : "No seal was found.");
    answer.replaceChildren(make("img", { src: photo.picture, alt: "Your photo, with outlines" }), make("div", {}, ...(seals.length ? seals : [none])));
  } catch (error) {
    answer.replaceChildren();
    complain(new Error(`${file.name}: ${error.message}`));
  }
}

chooser.onchange = () => ask(chooser.files[0]);
cutOut.onchange = () => ask(asked);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  ask(event.dataTransfer.files[0]);
};
