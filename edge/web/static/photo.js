// Step between photos, and draw round a seal that the model missed.
import { decide, isTyping, polygon, toast } from "./common.js";

document.addEventListener("keydown", (event) => {
  const link = { ArrowLeft: "#previous", ArrowRight: "#next" }[event.key];
  if (link && !isTyping(event)) document.querySelector(link)?.click();
});

const canvas = document.querySelector("#canvas");
const layer = canvas.querySelector("svg");
const button = document.querySelector("#draw");
let points, line;

button?.addEventListener("click", () => {
  button.ariaPressed = canvas.classList.toggle("drawing");
  if (button.ariaPressed === "true") toast("Draw round the seal with the mouse, a pen or a finger");
});

canvas.onpointerdown = (event) => {
  if (!canvas.classList.contains("drawing")) return;
  canvas.setPointerCapture(event.pointerId);
  points = [];
  line = layer.appendChild(polygon(points));
};

canvas.onpointermove = (event) => {
  if (!points) return;
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(layer.getScreenCTM().inverse());
  points.push([Math.round(x), Math.round(y)]);
  line.setAttribute("points", points.join(" "));
};

canvas.onpointerup = async () => {
  const outline = points;
  points = undefined;
  if (outline?.length > 2) await decide(`/api/photos/${canvas.dataset.photo}/missed`, { outline, frame: canvas.dataset.frame });
  line?.remove();
};
