// It keeps what is marked `live` up to date, keeps typed text until it is sent or saved, and sends forms without
// leaving the page. Only uploads need it.

const BUSY_INTERVAL = 300;
const IDLE_INTERVAL = 1500;
/** A page that is slow to make is asked for less often, so that it takes at most this share of the bot's time. */
const MAX_SHARE = 0.2;

/**
 * Finds an element that the page is known to have.
 * @template {Element} T
 * @param {new () => T} type
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T}
 */
function find(type, selector, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/** @param {Response} response */
async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Live parts

/**
 * What the server last gave for each element, which the browser may have changed since.
 * @type {WeakMap<Element, string>}
 */
const given = new WeakMap();
for (const element of document.querySelectorAll(".live > *")) given.set(element, element.outerHTML);

/** Counts the requests for this page, so that a slow answer cannot overwrite a newer one. */
let latestRequest = 0;
let timer = 0;

/**
 * A child that has not changed is left alone, with its selection, its focus and its frame.
 * @param {Element} old
 * @param {Element} fresh
 */
function update(old, fresh) {
  old.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
  const unmatched = [...old.children];
  const count = unmatched.length;
  const children = [...fresh.children].map((child) => {
    const html = child.outerHTML;
    const at = unmatched.findIndex((it) => given.get(it) === html);
    if (at >= 0) return unmatched.splice(at, 1)[0];
    given.set(child, html);
    return child;
  });
  if (unmatched.length === 0 && children.length === count) return;
  // An Allow button must not slide under a click that was meant for another.
  old.classList.add("settling");
  setTimeout(() => old.classList.remove("settling"), 700);
  for (const child of unmatched) child.remove();
  for (const [at, child] of children.entries()) {
    if (old.children[at] !== child) old.insertBefore(child, old.children[at] ?? null);
  }
}

/** @param {Document} page */
function updateAll(page) {
  for (const old of document.querySelectorAll(".live")) {
    const fresh = page.getElementById(old.id);
    if (fresh) update(old, fresh);
  }
}

async function refresh() {
  if (document.hidden) return;
  const request = ++latestRequest;
  const start = performance.now();
  const offline = find(HTMLElement, "#offline");
  const navigationAlone = find(HTMLElement, "nav").dataset.source ?? "";
  try {
    const response = await fetch(document.querySelector("main .live") ? location.href : navigationAlone);
    if (response.status === 401) return location.reload();
    const page = await pageOf(response);
    if (request === latestRequest && response.ok) updateAll(page);
    offline.hidden = response.status < 500;
  } catch {
    offline.hidden = false;
  }
  schedule(Math.min((performance.now() - start) / MAX_SHARE, 10 * IDLE_INTERVAL));
}

function schedule(atLeast = 0) {
  clearTimeout(timer);
  timer = setTimeout(refresh, Math.max(atLeast, document.querySelector("[data-busy]") ? BUSY_INTERVAL : IDLE_INTERVAL));
}

document.addEventListener("visibilitychange", refresh);
schedule();

// Drafts

/**
 * A form with `data-draft` has one text. Its field with `data-base` says which version that text was made from.
 * @param {HTMLFormElement} form
 */
function draftOf(form) {
  return {
    key: `pinchbot ${form.dataset.draft}`,
    text: find(HTMLTextAreaElement, "textarea", form),
    base: /** @type {HTMLInputElement | null} */ (form.querySelector("[data-base]")),
  };
}

/** @param {HTMLFormElement} form */
function isUnsaved(form) {
  const { text } = draftOf(form);
  return text.value !== text.defaultValue || form.hasAttribute("data-unsaved");
}

/** @param {HTMLFormElement} form */
function storeDraft(form) {
  const { key, text, base } = draftOf(form);
  if (isUnsaved(form)) localStorage.setItem(key, JSON.stringify({ text: text.value, base: base?.value }));
  else localStorage.removeItem(key);
}

/** @param {HTMLFormElement} form */
function restoreDraft(form) {
  const { key, text, base } = draftOf(form);
  /** @type {{ text: string, base?: string } | null} */
  const draft = JSON.parse(localStorage.getItem(key) ?? "null");
  if (!draft || draft.text === text.defaultValue || form.hasAttribute("data-unsaved")) return;
  text.value = draft.text;
  if (base && draft.base) base.value = draft.base;
  form.querySelector(".restored")?.removeAttribute("hidden");
}

/** @param {HTMLFormElement} form */
function dropDraft(form) {
  const { key, text } = draftOf(form);
  text.defaultValue = text.value;
  form.removeAttribute("data-unsaved");
  localStorage.removeItem(key);
}

const drafts = [...document.forms].filter((form) => form.dataset.draft);
for (const form of drafts) {
  restoreDraft(form);
  form.addEventListener("input", () => storeDraft(form));
  form.addEventListener("reset", () => {
    dropDraft(form);
    location.reload();
  });
}

// A file's text is kept too, but whoever leaves may think that it is saved.
addEventListener("beforeunload", (event) => {
  if (drafts.some((form) => form.matches(".workspace .editor") && isUnsaved(form))) event.preventDefault();
});

// Uploads

/**
 * The files that are attached to the message, each with its id once the bot has it.
 * @type {Map<File, string>}
 */
const attached = new Map();

function showAttached() {
  const buttons = [...attached.keys()].map((file) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: `${file.name} ✕` });
    button.addEventListener("click", () => {
      attached.delete(file);
      showAttached();
    });
    return button;
  });
  find(HTMLElement, "#chosen").replaceChildren(...buttons);
}

/** @param {Iterable<File>} files */
function attach(files) {
  const { maxFiles, maxBytes } = find(HTMLInputElement, "#attach input").dataset;
  for (const file of files) {
    if (attached.size < Number(maxFiles) && file.size <= Number(maxBytes)) attached.set(file, "");
    else showProblem(find(HTMLTemplateElement, "#over-limit").content);
  }
  showAttached();
}

/**
 * Sends the files that the bot does not have yet. Returns its answer to one that it has refused.
 * @param {File[]} files
 */
async function upload(files) {
  for (const file of files.filter((it) => !attached.get(it))) {
    const address = find(HTMLInputElement, "#attach input").dataset.address ?? "";
    const response = await fetch(address, { method: "POST", body: file });
    if (!response.ok) return response;
    attached.set(file, await response.text());
  }
}

// Forms

/** @param {Node} source */
function showProblem(source) {
  const problem = find(HTMLElement, "#problem");
  problem.replaceChildren(...source.cloneNode(true).childNodes);
  problem.scrollIntoView({ block: "nearest" });
  document.querySelector("#saved")?.remove();
}

/**
 * The bot's answer may have the same form, with the version that the next try starts from.
 * @param {HTMLFormElement} form
 * @param {Document} page
 */
function takeBase(form, page) {
  const fresh = [...page.forms].find((it) => it.dataset.draft === form.dataset.draft);
  const { base } = draftOf(form);
  if (base && fresh) base.value = draftOf(fresh).base?.value ?? "";
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const isMessage = form.matches(".composer");
  const fields = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  const files = isMessage ? [...attached.keys()] : [];
  const refusal = await upload(files);
  if (isMessage) fields.set("uploads", files.map((file) => `${attached.get(file)} ${file.name}`).join("\n"));
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const response = refusal ?? (await fetch(address, { method: "POST", body: fields }));
  const page = await pageOf(response);
  if (form.dataset.draft) takeBase(form, page);

  if (!response.ok) {
    showProblem(page.getElementById("problem") ?? find(HTMLTemplateElement, "#unreached").content);
    if (form.dataset.draft) storeDraft(form);
    return;
  }
  find(HTMLElement, "#problem").replaceChildren();
  if (isMessage) {
    clearMessage(form, fields.get("text") ?? "", files);
  } else if (form.dataset.draft) {
    dropDraft(form);
  }
  if ((isMessage || form.closest(".live")) && response.url === location.href) {
    latestRequest++;
    updateAll(page);
    schedule();
  } else {
    location.assign(response.url);
  }
}

/**
 * What was typed or attached while the message was on its way stays.
 * @param {HTMLFormElement} form
 * @param {string} sent
 * @param {File[]} files
 */
function clearMessage(form, sent, files) {
  const { text } = draftOf(form);
  if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length);
  storeDraft(form);
  for (const file of files) attached.delete(file);
  showAttached();
  find(HTMLElement, ".scroller").scrollTo(0, 0);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    await send(form, event.submitter);
  } catch {
    showProblem(find(HTMLTemplateElement, "#unreached").content);
  }
  form.ariaBusy = null;
});

/** @param {HTMLFormElement} composer */
function setUpComposer(composer) {
  const { text } = draftOf(composer);
  const picker = find(HTMLInputElement, "#attach input");
  find(HTMLElement, "#attach").hidden = false;
  picker.addEventListener("change", () => {
    attach(picker.files ?? []);
    picker.value = "";
  });
  text.addEventListener("paste", (event) => attach(event.clipboardData?.files ?? []));
  text.addEventListener("keydown", (event) => {
    const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
    // Safari ends a composition before it reports the Enter that chose the word, and marks that only by this code.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && hasKeyboard && !event.shiftKey && !isComposing) {
      event.preventDefault();
      composer.requestSubmit();
    }
  });
}

for (const form of drafts) if (form.matches(".composer")) setUpComposer(form);
