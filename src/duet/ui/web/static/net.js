// Requests to Duet. A refusal's body is its message.

export const $ = (selector, within = document) => within.querySelector(selector);

export const UNREACHABLE =
  "Duet is not answering. Your story and your draft are safe. If Duet was stopped, start it again, and open its new link.";

// A story's page sends the story's id with everything, since a name can pass to another story.
export function address(path, more = {}) {
  const url = new URL(path, location.href.split("?")[0]);
  for (const pair of [...new URLSearchParams(location.search), ...Object.entries(more)]) {
    url.searchParams.set(...pair);
  }
  return url;
}

export const linkTo = ({ name, id }) => `story/${encodeURIComponent(name)}/?id=${encodeURIComponent(id)}`;

async function request(path, options) {
  const response = await fetch(address(path), options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path) => (await request(path)).text();

// Fetched first, since a browser says nothing of why a download failed.
export async function download(path, fields = []) {
  const response = await request(`${path}?${new URLSearchParams(fields)}`);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  // Half of an emoji, left by a paste, is not valid in JSON.
  const json = JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value);
  return (await request(path, { method: "POST", headers, body: json })).json();
}

const underWay = new Set();

// Shows a failure in `alert`. Work with the same `key` as some that is under way is dropped.
export async function attempt(key, alert, work) {
  if (underWay.has(key)) return;
  underWay.add(key);
  alert.textContent = "";
  try {
    await work();
  } catch (error) {
    alert.textContent = error.message;
  } finally {
    underWay.delete(key);
  }
}

export function confirmed(title, words) {
  const dialog = $("#confirm");
  $("h2", dialog).textContent = title;
  $("p", dialog).textContent = words;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// A browser cannot point out a faulty field that is folded away.
document.addEventListener(
  "invalid",
  ({ target }) => {
    for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  },
  true,
);

document.addEventListener("click", ({ target }) => {
  const message = target.closest(".dismiss")?.parentElement;
  if (message?.matches(".alert")) $(".error", message).textContent = "";
  else message?.remove();
});
