// Show the options of the chosen format, and download the report.
import { make, request } from "./common.js";

const form = document.querySelector("#report");
const outcome = document.querySelector("#outcome");

function showOptions() {
  for (const option of form.querySelectorAll("[data-for]")) {
    option.hidden = !option.dataset.for.split(" ").includes(form.elements.format.value);
    for (const field of option.querySelectorAll("input, select")) field.disabled = option.hidden;
  }
}

form.onchange = showOptions;
form.onsubmit = async (event) => {
  event.preventDefault();
  event.submitter.disabled = true;
  outcome.textContent = "Writing…";
  outcome.className = "";
  try {
    const response = await request("/api/reports", new URLSearchParams(new FormData(form)));
    const download = response.headers.get("Content-Disposition").split("filename=")[1];
    make("a", { href: URL.createObjectURL(await response.blob()), download }).click();
    const remarks = decodeURIComponent(response.headers.get("X-Remarks"));
    outcome.textContent = `Saved as ${download}.\n${remarks}`;
  } catch (error) {
    outcome.textContent = error.message;
    outcome.className = "refused";
  }
  outcome.scrollIntoView({ block: "nearest" });
  event.submitter.disabled = false;
};
showOptions();
