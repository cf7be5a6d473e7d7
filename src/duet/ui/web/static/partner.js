// Choosing a partner. One button leads through it: list the models, check one, keep it.

import { $, attempt, get, post } from "./net.js";

const dialog = $("#chooser");
const FEW = 8;
const BUTTON = {
  list: ["List its models", "Asking…"],
  check: ["Check this model", "Checking…"],
  keep: ["Use this partner", "Keeping…"],
};

const showTheEnd = () => $("div", dialog).scrollTo(0, $("div", dialog).scrollHeight);

// Resolves to Duet's reply once a choice is kept, or to null if the window is closed first.
export async function choose() {
  $("div", dialog).innerHTML = await get("partner/ways");
  const form = $("div form", dialog);
  const [button, models, findings] = [".primary", "#models", "#findings"].map((one) => $(one, form));
  let [stage, edits, kept] = ["keep", 0, null];

  function show(next) {
    stage = next;
    button.textContent = BUTTON[stage][0];
    if (stage !== "keep") findings.replaceChildren();
  }

  function startOver() {
    const way = form.elements.way.value;
    for (const part of form.querySelectorAll("[data-ways]")) {
      part.hidden = part.disabled = !part.dataset.ways.split(" ").includes(way);
    }
    // A key that was typed for one server is never sent to another.
    form.elements.key.value = form.elements.model.value = "";
    models.hidden = models.disabled = true;
    findings.replaceChildren();
    show(form.elements.key.matches(":disabled") ? "keep" : "list");
  }

  function offer(names) {
    const { model } = form.elements;
    const pick = (name) => Object.assign(document.createElement("button"), { type: "button", textContent: name });
    $("#offered").replaceChildren(...names.map((name) => new Option(name)));
    $(".chips", models).replaceChildren(...(names.length > 1 && names.length <= FEW ? names.map(pick) : []));
    model.placeholder = names.length ? `Type to search its ${names.length} models` : "It lists none. Type a name";
    model.value = names.length <= FEW ? (names[0] ?? "") : "";
    models.hidden = models.disabled = false;
    show("check");
  }

  async function goOn() {
    const before = edits;
    button.textContent = BUTTON[stage][1];
    const path = `partner/${stage === "list" ? "models" : stage}`;
    const reply = await post(path, Object.fromEntries(new FormData(form))).finally(() => {
      button.textContent = BUTTON[stage][0];
    });
    if (path === "partner/keep") {
      kept = reply;
      return dialog.close();
    }
    if (before !== edits) return; // The reply is about something that the form no longer says.
    if (stage === "list") offer(reply);
    else {
      findings.innerHTML = reply.html;
      if (reply.ready) show("keep");
    }
    showTheEnd();
  }

  function changed({ name }) {
    edits += 1;
    $(".error", form).textContent = "";
    if (!["key", "model"].includes(name)) startOver();
    else show(models.hidden ? "list" : "check");
    if (name === "way" && stage === "list") showTheEnd();
  }

  form.oninput = ({ target }) => changed(target);
  $(".chips", models).onclick = ({ target }) => {
    if (!target.matches("button")) return;
    form.elements.model.value = target.textContent;
    changed(form.elements.model);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    event.stopPropagation();
    attempt(form, $(".error", form), goOn);
  };
  startOver();
  dialog.showModal();
  if (stage === "list") showTheEnd();
  button.focus({ preventScroll: true });
  await new Promise((resolve) => (dialog.onclose = resolve));
  form.remove();
  return kept;
}
