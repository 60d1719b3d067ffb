// The part of a page that is marked data-live is fetched again, with the outages above it, and replaced if it has changed.
const refreshEvery = 3000;
const liveSwitch = document.querySelector("button.live");
const focusable = (part) => [...part.querySelectorAll("a, button, summary")];

// Nothing moves while the user selects text, or has switched it off.
const resting = () => document.hidden || !getSelection().isCollapsed || liveSwitch?.ariaPressed === "false";

async function refresh(part) {
  const response = await fetch(location.href, { headers: { "Smsgw-Refresh": "1" }, signal: AbortSignal.timeout(10000) });
  if (response.redirected) return location.reload(); // the session is over
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const old of [part, document.getElementById("outages")]) {
    const fresh = page.getElementById(old.id);
    if (!fresh) throw new Error(response.statusText);
    replace(old, fresh);
  }
}

function replace(part, fresh) {
  if (resting() || fresh.isEqualNode(part)) return;
  const focus = focusable(part).indexOf(document.activeElement);
  const scrolled = [...part.querySelectorAll(".flush")].map((list) => list.scrollLeft);
  part.replaceWith(fresh);
  fresh.querySelectorAll(".flush").forEach((list, i) => (list.scrollLeft = scrolled[i] ?? 0));
  focusable(fresh)[focus]?.focus({ preventScroll: true });
}

async function keepLive() {
  const part = document.querySelector("[data-live]");
  if (!part) return;
  if (!resting()) {
    document.getElementById("stale").hidden = await refresh(part).then(() => true, () => false);
  }
  setTimeout(keepLive, refreshEvery);
}

if (liveSwitch) {
  liveSwitch.hidden = false;
  liveSwitch.addEventListener("click", () => (liveSwitch.ariaPressed = String(liveSwitch.ariaPressed === "false")));
}
setTimeout(keepLive, refreshEvery);
