// Zoom into a photo, pick an outline by clicking it, and draw round a seal that the model missed.
import { $, decide, polygon, toast } from "./common.js";

const MOST_ZOOM = 8;
const LEAST_DRAWN = 16; // px on the screen. Anything smaller is a slip
const canvas = $("#canvas");
const layer = canvas.querySelector("svg");
let zoom = 1;
let points, line, dragged;

/** The point at x, y of the canvas stays where it is. */
function zoomTo(wanted, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const picture = canvas.firstElementChild;
  const [before, corner] = [picture.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const [across, down] = [(corner.left + x - before.left) / before.width, (corner.top + y - before.top) / before.height];
  zoom = Math.min(Math.max(wanted, 1), MOST_ZOOM);
  canvas.style.setProperty("--zoom", zoom);
  if (zoom > 1) picture.firstElementChild.src = picture.firstElementChild.src.replace(/size=\d+/, "size=4000");
  canvas.scrollTo(across * picture.offsetWidth - x, down * picture.offsetHeight - y);
}

function select(detection) {
  for (const element of document.querySelectorAll("[data-detection]")) {
    element.classList.toggle("selected", element.dataset.detection === detection);
  }
  for (const button of document.querySelectorAll(".finds .dismiss")) button.dataset.key = button.closest(".selected") ? "x" : "";
  $(".finds .selected")?.scrollIntoView({ block: "nearest" });
}

function discard() {
  line?.remove();
  points = line = undefined;
  $("#save").hidden = true;
}

function finishLine() {
  const { width, height } = line.getBoundingClientRect();
  $("#save").hidden = false;
  if (Math.min(width, height) >= LEAST_DRAWN) return;
  discard();
  toast("Draw all the way round the seal. Zoom in if it is small");
}

const isDrawing = () => canvas.classList.contains("drawing");

if (layer) {
  canvas.style.setProperty("--shape", layer.viewBox.baseVal.width / layer.viewBox.baseVal.height);
  $("#closer").onclick = () => zoomTo(zoom * 2);
  $("#farther").onclick = () => zoomTo(zoom / 2);
  canvas.ondblclick = (event) => {
    const corner = canvas.getBoundingClientRect();
    zoomTo(zoom < MOST_ZOOM ? zoom * 2 : 1, event.clientX - corner.left, event.clientY - corner.top);
  };
  // A decision loads the page again, which comes back to the same place.
  onbeforeunload = () => history.replaceState({ photo: canvas.dataset.photo, zoom, left: canvas.scrollLeft, top: canvas.scrollTop }, "");
  if (history.state?.photo === canvas.dataset.photo) {
    zoomTo(history.state.zoom);
    canvas.scrollTo(history.state);
  }

  $("main").onclick = (event) => isDrawing() || select(event.target.closest("[data-detection]")?.dataset.detection);
  $("#draw").onclick = () => {
    discard();
    $("#draw").ariaPressed = canvas.classList.toggle("drawing");
    if (isDrawing()) toast("Draw round the seal with the mouse, a pen or a finger. Then save the outline");
  };
  $("#save").onclick = () => decide(`/api/photos/${canvas.dataset.photo}/missed`, { outline: points, frame: canvas.dataset.frame });

  layer.onpointerdown = (event) => {
    dragged = true;
    if (!isDrawing()) return;
    discard();
    layer.setPointerCapture(event.pointerId);
    line = layer.appendChild(polygon((points = [])));
  };
  layer.onpointermove = (event) => {
    if (!dragged || !event.buttons) return;
    if (!isDrawing()) return canvas.scrollBy(-event.movementX, -event.movementY);
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(layer.getScreenCTM().inverse());
    points.push([Math.round(x), Math.round(y)]);
    line.setAttribute("points", points.join(" "));
  };
  layer.onpointerup = () => {
    if (dragged && isDrawing()) finishLine();
    dragged = false;
  };
}
