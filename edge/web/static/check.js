// Check the frames of a random sample, one after another.
import { $, decide, decided } from "./common.js";

if (decided?.undo) Object.assign($("#undo"), { disabled: false, onclick: () => decide(decided.undo, {}) });

const picture = $("#canvas img");
if (picture) {
  await import("./photo.js");
  // Nobody can vouch for a frame that is not on the screen.
  picture.loading = "eager";
  await picture.decode().then(() => ($("#desk").disabled = false), () => {});
  if ($("#upcoming")) new Image().src = $("#upcoming").dataset.src;
}
