// Draws the page. Whatever comes from the job goes in as text or as a picture's address, never as markup.

export const element = (id) => document.getElementById(id);

const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const plural = (count) => `${count.toLocaleString("en")} ${count === 1 ? "answer" : "answers"}`;
const ANSWER_NAMES = new Map([[true, "Yes"], [false, "No"], [null, "Can’t tell"]]);

function fill(id, text) {
  Object.assign(element(id), { textContent: text ?? "", hidden: !text });
}

export function showScreen(id) {
  if (!element(id).hidden) return;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  element(id).querySelector("[data-focus]").focus({ preventScroll: true });
  window.scrollTo(0, 0);
}

export const showTrouble = (message) => fill("trouble", message);

// A task's picture and sound start loading when its card is made, well before it is shown.
export class Card {
  constructor(task, onSettled) {
    this.task = task;
    this.seconds = 0;
    this.isLoading = false;
    this.nodes = create("div", { className: "content" });
    if (task.image_url) this.nodes.append(this.picture(onSettled));
    if (task.audio_url) this.nodes.append(this.sound());
    if (task.text) this.nodes.append(create("p", { className: "prose", dir: "auto", textContent: task.text }));
    if (!this.nodes.firstChild) this.nodes.append(create("p", { className: "muted", textContent: "Nothing to show." }));
    this.examples = task.example_urls.map((src, place) => {
      const button = create("button", { onclick: () => zoom(src) });
      button.append(create("img", { src, alt: `Example ${place + 1} of a yes` }));
      return button;
    });
  }

  picture(onSettled) {
    const { image_url: src } = this.task;
    const image = create("img", { src, alt: "The picture that the question is about", onclick: () => zoom(src) });
    this.isLoading = true;
    image.onload = image.onerror = (event) => {
      if (event.type === "error") image.replaceWith(failure("picture", () => this.picture(onSettled)));
      this.isLoading = false;
      onSettled();
    };
    return image;
  }

  sound() {
    const audio = create("audio", { src: this.task.audio_url, controls: true, preload: "auto" });
    audio.setAttribute("controlslist", "nodownload");
    audio.onerror = () => audio.replaceWith(failure("sound", () => this.sound()));
    return audio;
  }
}

function failure(what, loadAgain) {
  const note = create("div", { className: "failure" });
  note.append(
    create("p", { textContent: `The ${what} did not load. If it still does not, choose Can’t tell.` }),
    create("button", { textContent: "Try again", onclick: () => note.replaceWith(loadAgain()) }),
  );
  return note;
}

function zoom(src) {
  element("zoomed").src = src;
  element("zoom").showModal();
}

let shownCard;

// With no card, the next one is on its way.
export function showCard(card, undoable) {
  showScreen("work");
  for (const id of ["yes", "no"]) element(id).ariaDisabled = !card || card.isLoading;
  element("unsure").ariaDisabled = !card;
  element("undo").ariaDisabled = !undoable;
  element("undo-label").textContent = undoable ? `Undo “${ANSWER_NAMES.get(undoable.answer)}”` : "Undo";
  element("item").ariaBusy = !card || card.isLoading;
  if (card === shownCard) return;
  shownCard = card;
  element("item").replaceChildren(card?.nodes ?? "");
  element("item").scrollTop = 0;
  element("question").textContent = card?.task.question ?? "One moment…";
  fill("hint", card?.task.hint);
  element("examples").hidden = !card?.examples.length;
  element("example-list").replaceChildren(...(card?.examples ?? []));
  element("spoken").textContent = [card?.task.text?.slice(0, 1000), card?.task.question].filter(Boolean).join(" ");
  card?.nodes.querySelector("audio")?.play().catch(() => {}); // Where a browser will not autoplay, there are controls.
  if (!matchMedia("(prefers-reduced-motion)").matches) element("ask").animate({ opacity: [0.2, 1] }, 220);
}

export function showProgress({ quota, progress, may_leave }, answered) {
  element("count").textContent = quota ? `${Math.min(answered, quota)} of ${quota}` : plural(answered);
  element("progress").value = quota ? answered / quota : progress;
  element("finish").hidden = !may_leave;
}

export function showNotice({ reason, title, message, retry_after, exit, may_resume }, answered) {
  const isNew = element("notice").hidden || element("notice").dataset.reason !== reason;
  Object.assign(element("notice").dataset, { reason, mood: retry_after ? "waiting" : answered ? "done" : "closed" });
  fill("notice-title", title);
  fill("notice-message", message);
  fill("saved", answered ? `Thank you. Your ${plural(answered)} ${answered === 1 ? "is" : "are"} saved.` : "");
  element("waiting").hidden = element("stop").hidden = !retry_after;
  element("resume").hidden = !may_resume;
  showExit(exit, answered);
  showScreen("notice");
  if (isNew) element(exit?.fields ? "submit-button" : exit?.url ? "return" : "notice-title").focus();
}

function showExit(exit, answered) {
  element("receipt").hidden = !exit;
  element("code-label").textContent = answered ? "Your completion code" : "Your code, if you are asked for one";
  element("code").textContent = exit?.code;
  element("submit").hidden = !exit?.fields;
  element("return").hidden = !exit?.url || Boolean(exit.fields);
  if (exit?.fields) {
    const inputs = Object.entries(exit.fields).map(([name, value]) => create("input", { type: "hidden", name, value }));
    element("submit").action = exit.url;
    element("submit-button").textContent = exit.label;
    for (const old of element("submit").querySelectorAll("input")) old.remove();
    element("submit").append(...inputs);
  } else if (exit?.url) {
    Object.assign(element("return"), { href: exit.url, textContent: exit.label });
  }
}
