// Reading aloud. Only this computer's own voices are used: the others send the text away.

import { $ } from "./net.js";

const speech = window.speechSynthesis;
const button = $("#aloud");
const isOn = () => button.getAttribute("aria-pressed") === "true";
speech?.getVoices(); // Some browsers load their voices only once asked.

function voice() {
  const wanted = ($(".intro")?.dataset.language || "English").toLowerCase();
  const names = new Intl.DisplayNames("en", { type: "language" });
  const own = speech?.getVoices().filter((each) => each.localService) ?? [];
  const fits = (each) => {
    const code = each.lang.match(/^[a-z]{2,3}/i)?.[0];
    return code && [code, names.of(code)].some((name) => name.toLowerCase() === wanted);
  };
  own.sort((one, other) => other.default - one.default);
  return own.find(fits) ?? own[0];
}

export function speak(text) {
  if (!isOn()) return;
  speech.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice: voice() }));
}

export const hush = () => speech?.cancel();

button.addEventListener("click", () => {
  if (!voice()) {
    $("#error").textContent =
      "This browser has no voice of its own. Add one in your system's speech settings, then reload.";
    return;
  }
  button.setAttribute("aria-pressed", !isOn());
  hush();
  const latest = [...document.querySelectorAll(".premise, #steps .prose")].at(-1);
  latest?.querySelectorAll("p").forEach((line) => speak(line.textContent));
});

addEventListener("pagehide", hush);
