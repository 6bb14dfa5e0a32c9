// Sends the page's forms, and carries out what the server answers. All HTML is made, and escaped, there.
const byId = (id) => document.getElementById(id);
const POLL_MILLISECONDS = 700;
let queue = Promise.resolve();
let poller;

const orders = {
  go: (address) => location.assign(address),
  reload,
  dialog(html) {
    byId("dialog").innerHTML = html;
    byId("dialog").showModal();
  },
  tally: (html) => (byId("tally").innerHTML = html),
  progress: (html) => byId("progress") && (byId("progress").innerHTML = html),
  renamed({ title, intent }) {
    document.title = title;
    byId("new").elements.intent.defaultValue = intent; // What the builder typed there stays.
  },
  trained() {
    if (byId("progress")) return reload();
    // Another page stays as it is, since the builder may be typing there.
    const notice = document.querySelector("[data-poll]");
    notice.removeAttribute("data-poll");
    [notice.firstElementChild.textContent, notice.lastElementChild.textContent] = ["Training has ended.", "See the result"];
  },
  turns(html) {
    byId("turns").innerHTML = html;
    showLastTurn();
  },
};

async function ask(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch {
    throw new Error("The review has ended. Run rasa-topid review again.");
  }
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Error(`The server answered ${response.status}. Reload the page; the terminal may say more.`);
  }
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
  for (const [order, value] of Object.entries(answer)) await orders[order](value);
}

// Takes the page anew, and keeps the scroll position, the open folds and what was unticked.
async function reload() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const folds = [...document.querySelectorAll("main details[id][open]")].map((fold) => fold.id);
  const unticked = new Set([...document.querySelectorAll("#teach :not(:checked)[type=checkbox]")].map((box) => box.value));
  byId("dialog").close();
  for (const id of ["nav", "main"]) byId(id).replaceWith(page.getElementById(id));
  for (const id of folds) byId(id)?.setAttribute("open", "");
  for (const box of document.querySelectorAll("#teach [type=checkbox]")) box.checked &&= !unticked.has(box.value);
  document.title = page.title;
  poll();
}

function poll() {
  clearTimeout(poller);
  const watcher = document.querySelector("[data-poll]");
  if (watcher) poller = setTimeout(() => ask("progress").then(poll, (error) => showError(watcher, error)), POLL_MILLISECONDS);
}

function showError(place, error) {
  const alert = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: error.message });
  const footer = place.querySelector("footer");
  footer ? footer.before(alert) : place.append(alert);
  alert.scrollIntoView({ block: "center" });
}

function showLastTurn() {
  byId("turns").scrollTop = byId("turns").scrollHeight;
}

function showSending(form, button) {
  const text = button?.name ? JSON.parse(button.value)[0] : form.elements.text.value;
  const turn = Object.assign(document.createElement("div"), { className: "pending" });
  turn.append(
    Object.assign(document.createElement("p"), { className: "bubble mine", textContent: text }),
    Object.assign(document.createElement("p"), { className: "bubble soft", textContent: "…" }),
  );
  byId("turns").append(turn);
  showLastTurn();
  if (!button?.name) form.reset();
  return turn;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (button?.formMethod === "dialog") return;
  event.preventDefault();
  const isSavedOnChange = form.hasAttribute("data-on-change");
  if (form.ariaBusy === "true" && !isSavedOnChange) return;
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, button));
  const pending = ["say", "try"].includes(address) ? showSending(form, button) : null;
  document.querySelectorAll(".error").forEach((alert) => alert.remove());
  form.ariaBusy = "true";
  const send = () =>
    ask(address, { method: "POST", body })
      .catch((error) => showError(pending ? byId("say") : form, error))
      .finally(() => {
        form.ariaBusy = "false";
        pending?.remove();
      });
  // In order, so that a preview sees the ticks before it. The chat may be slow, and holds nothing up.
  if (pending) send();
  else queue = queue.then(send);
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.hasAttribute("data-on-change")) target.form.requestSubmit();
});

showLastTurn();
poll();
