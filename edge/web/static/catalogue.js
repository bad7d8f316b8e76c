// The catalogue's pages: an individual's details, picking a seal, the doubts, and partners.
import { $, api, complain, counted, decide, polygon, request, toast } from "./common.js";
import { Comparison } from "./compare.js";

const LEAST_MARKED = 16; // px on the screen. Anything smaller is a slip
const POLL_MS = 1000;

function editDetails(form) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const fields = [...form.querySelectorAll("[data-field]")].map((input) => [input.dataset.field, input.value]);
    const { heading, text } = form.elements;
    if (heading.value || text.value) fields.push([heading.value, text.value]);
    decide(`/api/individuals/${form.dataset.individual}/details`, { fields: Object.fromEntries(fields), seen: JSON.parse(form.dataset.seen) });
  };
}

function pickSeal(form) {
  const send = (action, choice) => decide(`/api/named/${form.dataset.named}/${action}`, { ...Object.fromEntries(new FormData(form)), ...choice });
  form.onsubmit = (event) => event.preventDefault();
  form.onclick = ({ target, detail }) => {
    if (target.dataset.seal && detail < 2) send("pick", { seal: target.dataset.seal });
    if (target.closest("#leave-out")) send("leave_out");
  };
  const picture = form.querySelector(".outlined");
  if (!picture) return;
  picture.style.setProperty("--shape", picture.dataset.shape);
  $("#mark").onclick = () => {
    $("#mark").ariaPressed = picture.classList.toggle("drawing");
    toast("Drag from one corner of the seal to the opposite one");
  };
  const layer = picture.querySelector("svg");
  const at = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(layer.getScreenCTM().inverse());
  layer.onpointerdown = (first) => {
    if (!picture.classList.contains("drawing")) return;
    const [start, box] = [at(first), layer.appendChild(polygon([]))];
    layer.setPointerCapture(first.pointerId);
    layer.onpointermove = (event) => {
      const { x, y } = at(event);
      box.setAttribute("points", [start.x, start.y, x, start.y, x, y, start.x, y].join());
    };
    layer.onpointerup = (event) => {
      const { width, height } = box.getBoundingClientRect();
      layer.onpointermove = layer.onpointerup = null;
      box.remove();
      if (Math.min(width, height) >= LEAST_MARKED) send("pick", { box: [start.x, start.y, at(event).x, at(event).y] });
    };
  };
}

async function showDoubt(root) {
  root.querySelector(".own").textContent = root.dataset.caption;
  const { frame, ...other } = await api(root.dataset.url);
  await new Comparison(root.querySelector(".compare")).show(frame, other);
}

function checkPhotos(button) {
  button.onclick = async () => {
    button.disabled = true;
    try {
      for (let left = 1; left; button.textContent = `${counted(left, "photo")} left`) ({ left } = await api("/api/catalogue/check", {}));
      location.reload();
    } catch (error) {
      complain(error);
      button.disabled = false;
    }
  };
}

async function comparePartner(form, say) {
  const files = [...form.elements.files.files].filter((file) => !file.name.startsWith("."));
  const { key } = await api("/api/partners", {});
  for (const [place, file] of files.entries()) {
    say(`Sending ${place + 1} of ${counted(files.length, "file")}`);
    const path = file.webkitRelativePath.replace(/^[^/]*\//, "");
    await request(`/api/partners/${key}/file?${new URLSearchParams({ path })}`, file);
  }
  say("Comparing. This takes about a second a photo");
  const name = files[0]?.webkitRelativePath.split("/")[0] ?? "";
  const { layout, cut_outs } = form.elements;
  const { partner } = await api(`/api/partners/${key}/compare`, { name, layout: layout.value, cut_outs: cut_outs.checked });
  while (!(await api("/api/partners/done"))) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  location.search = new URLSearchParams({ partner });
}

function sendPartner(form) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const say = (text) => (form.querySelector("output").value = text);
    event.submitter.disabled = true;
    await comparePartner(form, say).catch(complain);
    say("");
    event.submitter.disabled = false;
  };
}

const parts = { "#details": editDetails, "#pick": pickSeal, "#doubt": showDoubt, "#check": checkPhotos, "#partner": sendPartner };
for (const [selector, start] of Object.entries(parts)) if ($(selector)) start($(selector))?.catch(complain);
