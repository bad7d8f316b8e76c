// Two seals side by side, with their matched keypoints, zooming together.
import { api, counted, make, polygon } from "./common.js";

export const LARGE = "?size=1400";
export const SMALL = "?size=300";
const MOST_KEYPOINTS = 50; // more would hide the pattern

export const sized = (picture, size) => (picture.startsWith("data:") ? picture : picture + size);

/** A picture of a seal, with its outline. `loaded` also resolves if the picture is missing. */
export function outlined({ picture, outline }, size) {
  const image = make("img", { src: sized(picture, size), alt: "No picture", draggable: false });
  const layer = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  layer.setAttribute("viewBox", "0 0 1 1");
  layer.setAttribute("preserveAspectRatio", "none");
  if (outline) layer.append(polygon(outline));
  const box = make("span", { className: "outlined", picture }, image, layer);
  const fit = () => box.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
  box.loaded = new Promise((resolve) => (image.onload = image.onerror = resolve)).then(() => image.naturalWidth && fit());
  return box;
}

/** A match has the same colour on both seals, running like a rainbow along the first. */
function keypoints(photo, side) {
  const every = Math.ceil(photo?.here?.length / MOST_KEYPOINTS);
  return (photo?.[side] ?? []).flatMap(([x, y], index) => {
    const keypoint = make("span", { className: "spot" });
    Object.assign(keypoint.style, { left: `${100 * x}%`, top: `${100 * y}%`, color: `hsl(${400 * photo.here[index][0]} 100% 60%)` });
    return index % every ? [] : [keypoint];
  });
}

/** `root` is what the macro `side_by_side` writes. */
export class Comparison {
  #asked;

  constructor(root) {
    this.root = root;
    this.panes = root.querySelectorAll(".zoom");
    const zoom = () => root.classList.toggle("zoomed");
    for (const pane of this.panes) {
      pane.onclick = zoom;
      pane.onpointermove = pane.onpointerdown = (event) => {
        const box = pane.getBoundingClientRect();
        root.style.setProperty("--x", `${(100 * (event.clientX - box.left)) / box.width}%`);
        root.style.setProperty("--y", `${(100 * (event.clientY - box.top)) / box.height}%`);
      };
    }
    root.querySelector("[data-key~='+']").onclick = zoom;
    root.querySelector("[data-key=m]").onclick = ({ currentTarget }) => (currentTarget.ariaPressed = !root.classList.toggle("no-spots"));
  }

  /** `other` is a stored `seal`, or an `individual` with the `photo` to start at, or brings its own
   * `photos`. Resolves once both pictures are there. The keypoints follow. */
  async show(frame, other) {
    const { seal = 0, individual = 0, photo = 0 } = other ?? {};
    const asked = [frame.id ?? frame.picture, seal, individual, photo, other?.name].join();
    if (asked === this.#asked) return;
    if (frame.picture !== this.frame?.picture) this.root.classList.remove("zoomed");
    [this.#asked, this.frame, this.other] = [asked, frame, other];
    const first = this.#draw(other?.photos ?? (other?.picture ? [other] : []), 0);
    if (!other?.photos && (seal || individual)) {
      const all = api(`/api/seals/${frame.id}/beside?${new URLSearchParams({ seal, individual, photo })}`)
        .then((photos) => asked === this.#asked && this.#draw(photos, 0), () => undefined);
      if (!other.picture) await all;
    }
    await first;
  }

  #draw(photos, place) {
    const photo = photos[place];
    const details = photo?.here ? [photo.view === "unknown" ? "" : `${photo.view} view`, photo.taken_at?.slice(0, 10), counted(photo.here.length, "matched keypoint")] : [];
    this.root.querySelector(".other").replaceChildren(
      make("b", {}, this.other?.name ?? ""), " ", make("span", { className: "quiet" }, details.filter(Boolean).join(" · ")));
    const keys = { [place - 1]: "arrowup", [place + 1]: "arrowdown" };
    this.root.querySelector(".photos").replaceChildren(...photos.map((shown, index) => {
      const button = make("button", { type: "button", ariaPressed: index === place, onclick: () => this.#draw(photos, index) },
        make("img", { src: shown.picture + SMALL, alt: `Photo ${index + 1}` }));
      button.dataset.key = keys[index] ?? "";
      return button;
    }));
    return Promise.all([this.#fill(0, this.frame, keypoints(photo, "here")), this.#fill(1, photo, keypoints(photo, "there"))]);
  }

  #fill(side, shown, marks) {
    const pane = this.panes[side];
    if (!shown) return pane.replaceChildren("No photo to compare");
    if (pane.firstChild?.picture !== shown.picture) pane.replaceChildren(outlined(shown, LARGE));
    for (const keypoint of pane.querySelectorAll(".spot")) keypoint.remove();
    pane.firstChild.append(...marks);
    return pane.firstChild.loaded;
  }
}

/** A picture with lines of text under it, to choose by. */
export function thumbnail(picture, pressed, onclick, key, ...lines) {
  const image = picture ? make("img", { className: "portrait", src: picture + SMALL, alt: "" }) : make("span", { className: "portrait" });
  const button = make("button", { type: "button", onclick, ariaPressed: pressed }, image, ...lines.map((line) => make("span", {}, ...line)));
  button.dataset.key = key ?? "";
  return button;
}
