// Every page works without this. It keeps what is marked `live` up to date, and lets Enter send.

// What the server last gave for each element, which the browser may have changed since.
const given = new WeakMap();
const note = (element) => given.set(element, element.outerHTML);
document.querySelectorAll(".live > *").forEach(note);

// A child that has not changed is left alone, with its selection, its focus and its frame.
function update(old, fresh) {
  old.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
  const unmatched = [...old.children];
  const count = unmatched.length;
  const children = [...fresh.children].map((child) => {
    const html = child.outerHTML;
    const at = unmatched.findIndex((it) => given.get(it) === html);
    if (at >= 0) return unmatched.splice(at, 1)[0];
    note(child);
    return child;
  });
  if (unmatched.length === 0 && children.length === count) return;
  // An Allow button must not slide under a click that was meant for another.
  old.classList.add("settling");
  setTimeout(() => old.classList.remove("settling"), 700);
  unmatched.forEach((child) => child.remove());
  children.forEach((child, at) => old.children[at] === child || old.insertBefore(child, old.children[at] ?? null));
}

async function refresh() {
  try {
    if (document.hidden) return;
    const response = await fetch(location.href);
    if (response.status === 401) return location.reload();
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.querySelectorAll(".live").forEach((old) => update(old, page.getElementById(old.id)));
    document.getElementById("offline").hidden = true;
  } catch {
    document.getElementById("offline").hidden = false;
  } finally {
    schedule();
  }
}

function schedule() {
  setTimeout(refresh, document.querySelector("[data-busy]") ? 300 : 1500);
}

if (document.querySelector("main .live")) schedule();

document.querySelector(".composer textarea")?.addEventListener("keydown", (event) => {
  const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
  if (event.key === "Enter" && hasKeyboard && !event.shiftKey && !event.isComposing && event.keyCode !== 229) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

const editor = document.querySelector(".editor");
editor?.addEventListener("input", () => (onbeforeunload = (event) => event.preventDefault()));
editor?.addEventListener("submit", () => (onbeforeunload = null));
