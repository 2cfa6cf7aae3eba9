// Turns the pages and takes the answers. Every picture, text and number comes ready from app/export/web/content.py,
// which describes a slide. Texts go into the page as text nodes alone, so none is ever read as HTML.
"use strict";

const byId = (id) => document.getElementById(id);
const { slides, formulas, texts } = JSON.parse(byId("data").textContent);
const upright = matchMedia("(max-width: 700px) and (orientation: portrait)");
const TURNS = { ArrowRight: 1, PageDown: 1, " ": 1, ArrowLeft: -1, PageUp: -1 };
const MARKED_MATHS = /\ue000([^\ue001]*)\ue001/; // as in engine/formula/tex.py
const SWIPE_PIXELS = 50;

let page = 0;
let update = null; // the index among the page's updates, while they are being stepped through
let latestPicture = 0; // counts the pictures asked for, so that a slow one cannot replace a later one
const attempts = new Map(); // by slide

function currentSlide() {
  return update === null ? slides[page] : slides[page].updates[update];
}

// What the student has done on the slide on show.
function attempt() {
  const slide = currentSlide();
  if (!attempts.has(slide)) {
    attempts.set(slide, { answered: false, picked: new Set(), typed: "", verdict: null });
  }
  return attempts.get(slide);
}

// A lesson's own questions are always asked, and an update's only under "Test me".
function asks(slide) {
  return Boolean(slide.unanswered) && (slide.kind !== "step" || byId("testing").checked);
}

function awaitsAnswer() {
  return asks(currentSlide()) && !attempt().answered;
}

// Showing

// A text in parts: its words as strings, and its mathematics as entries of `formulas`.
function partsOf(text) {
  const parts = text.split(MARKED_MATHS); // every second one stood between the marks
  return parts.map((part, index) => (index % 2 && Object.hasOwn(formulas, part) ? formulas[part] : part));
}

function nodesOf(text) {
  return partsOf(text).map((part) => (typeof part === "string" ? part : inlineFormula(part)));
}

function inlineFormula(formula) {
  const drawing = parsedSvg(formula.svg);
  drawing.querySelector("rect").remove(); // the paper
  drawing.classList.add("formula");
  drawing.setAttribute("role", "img");
  drawing.setAttribute("aria-label", formula.text);
  drawing.style.width = `${formula.width}em`;
  drawing.style.verticalAlign = `${-formula.depth}em`;
  return drawing;
}

function parsedSvg(source) {
  const drawing = new DOMParser().parseFromString(source, "image/svg+xml");
  drawing.querySelectorAll("title, desc").forEach((note) => note.remove());
  return drawing.documentElement;
}

function element(tag, text, className = "") {
  const made = document.createElement(tag);
  made.append(...nodesOf(text));
  made.className = className;
  return made;
}

function show() {
  const slide = currentSlide();
  const view = awaitsAnswer() ? slide.unanswered : slide.view;
  byId("slide").dataset.kind = slide.kind;
  byId("heading").textContent = slide.heading;
  byId("caption").replaceChildren(...nodesOf(slide.caption));
  byId("lines").hidden = !view.lines;
  byId("lines").replaceChildren(...(view.lines ?? []).map((line) => element("li", line)));
  byId("note").textContent = view.note ?? "";
  byId("chips").replaceChildren(...view.chips.map(chip));
  showChoices(slide);
  showExercise(slide);
  showControls(slide);
  showPicture(view.picture);
}

function chip([text, colour]) {
  const item = element("li", text);
  item.style.color = colour;
  return item;
}

async function showPicture(picture) {
  const box = byId("picture");
  const request = ++latestPicture;
  box.hidden = !picture;
  box.setAttribute("aria-busy", "true");
  const content = [];
  if (picture && !window.DecompressionStream) {
    content.push(texts.oldBrowser);
  } else if (picture) {
    content.push(await unpacked(upright.matches ? picture.tall : picture.wide));
  }
  if (request === latestPicture) {
    box.replaceChildren(...content);
    box.setAttribute("aria-busy", "false");
  }
}

async function unpacked(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return parsedSvg(await new Response(stream).text());
}

function showChoices(slide) {
  byId("choices").hidden = !slide.choices;
  byId("choices").replaceChildren(...(slide.choices ?? []).map(choiceButton));
}

function choiceButton(choice, index) {
  const { answered, picked } = attempt();
  const button = element("button", "");
  const badge = element("span", "ABCDE"[index], "badge");
  button.append(badge, element("span", choice.text, "text"));
  if (answered || picked.has(index)) {
    badge.textContent = choice.right ? "✓" : "✕";
    button.className = choice.right ? "right" : "wrong";
    button.classList.toggle("picked", picked.has(index));
    if (choice.why) {
      button.append(element("span", choice.why, "why"));
    }
  }
  button.addEventListener("click", (event) => {
    pick(index);
    if (isByKeyboard(event)) {
      byId("choices").children[index].focus();
    }
  });
  return button;
}

function showExercise(slide) {
  const { typed, verdict } = attempt();
  byId("exercise").hidden = !(slide.exercise && asks(slide));
  byId("given").replaceChildren(...(slide.exercise?.given ?? []).map((text) => element("li", text)));
  byId("exercise-label").textContent = slide.exercise?.label ?? "";
  byId("answer").value = typed;
  byId("verdict").textContent = verdict?.text ?? "";
  byId("verdict").className = verdict?.kind ?? "";
}

function showControls(slide) {
  const stepping = update !== null;
  if (stepping) {
    byId("heading").textContent += ` · ${update + 1} / ${slides[page].updates.length}`;
  }
  byId("step-through").hidden = !slide.updates;
  byId("step-through").textContent = slide.updates_label ?? "";
  byId("leave-updates").hidden = !stepping;
  byId("test-me").hidden = !(slide.kind === "step" && slide.exercise);
  byId("number").textContent = `${page + 1} / ${slides.length}`;
  byId("contents").selectedIndex = page;
  byId("progress").style.width = `${(100 * (page + 1)) / slides.length}%`;
  byId("previous").disabled = page === 0 && !stepping;
  byId("next").disabled = page === slides.length - 1 && !stepping && !awaitsAnswer();
  byId("next").textContent = awaitsAnswer() ? texts.reveal : `${texts.next} ›`;
}

// Answering

function pick(index) {
  const choice = currentSlide().choices[index];
  if (choice && awaitsAnswer()) {
    attempt().picked.add(index);
    attempt().answered = choice.right;
    show();
  }
}

// A number as people type it: 0.5, 0,5, −3 or 1/3. NaN for all else.
function readNumber(typed) {
  const parts = typed.replaceAll("−", "-").replaceAll(",", ".").split("/");
  const isDecimal = (part) => /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(part);
  if (parts.length > 2 || !parts.every(isDecimal)) {
    return NaN;
  }
  return Number(parts[0]) / Number(parts[1] ?? 1);
}

// The same verdicts as the window gives, from the engine's tolerances and its list of usual mistakes.
function judge(exercise, typed) {
  const answer = readNumber(typed);
  if (!Number.isFinite(answer)) {
    return { kind: "", text: texts.notANumber };
  }
  const decimals = typed.trim().replaceAll(",", ".").split(".")[1]?.length ?? 0;
  const tolerance = exercise.tolerances[decimals] ?? exercise.tolerances.at(-1);
  const isNear = (value, within = tolerance) => Math.abs(answer - value) <= within;
  if (isNear(exercise.value)) {
    return { kind: "right", text: `✓ ${texts.right}` };
  }
  const mistake = exercise.mistakes.find(([, value]) => isNear(value));
  if (!mistake && isNear(exercise.value, 0.5 * 10 ** -decimals)) {
    return { kind: "", text: texts.close };
  }
  return { kind: "wrong", text: `✗ ${mistake ? mistake[0] : texts.wrong}` };
}

function check(event) {
  event.preventDefault();
  const state = attempt();
  state.typed = byId("answer").value;
  state.verdict = judge(currentSlide().exercise, state.typed);
  if (state.verdict.kind === "right") {
    state.answered = true;
    byId("answer").blur();
  }
  show();
  byId("verdict").scrollIntoView({ block: "center" });
}

function changeSign() {
  const typed = byId("answer").value.trim();
  attempt().typed = /^[-−]/.test(typed) ? typed.slice(1) : `−${typed}`;
  byId("answer").value = attempt().typed;
  byId("answer").focus();
}

// Turning the pages

function goTo(wantedPage, wantedUpdate = null) {
  page = Math.max(0, Math.min(slides.length - 1, wantedPage));
  update = slides[page].updates?.[wantedUpdate] ? wantedUpdate : null;
  byId("answer").blur();
  show();
  scrollTo(0, 0);
  rememberPage();
}

function turn(direction) {
  if (direction > 0 && awaitsAnswer()) {
    attempt().answered = true;
    show();
  } else if (update !== null) {
    goTo(page, update + direction); // past either end, that is the page itself
  } else {
    goTo(page + direction);
  }
}

// The address ends in the page's number, so that a link or a reload opens on it.
function rememberPage() {
  try {
    history.replaceState(null, "", `#${page + 1}`);
  } catch {
    // A course's site may show the file in a frame that has no address of its own.
  }
}

function followAddress() {
  goTo((Number.parseInt(location.hash.slice(1), 10) || 1) - 1);
}

function isByKeyboard(click) {
  return click.detail === 0;
}

function pressKey(event) {
  const isTyping = event.target.id === "answer" && !event.key.startsWith("Page");
  const pressesControl = event.key === " " && event.target.matches("button, input");
  if (event.altKey || event.ctrlKey || event.metaKey || isTyping || pressesControl || event.target.id === "contents") {
    return;
  }
  const choice = [..."abcde"].indexOf(event.key.toLowerCase());
  if (event.key in TURNS) {
    turn(TURNS[event.key]);
  } else if (event.key === "Home") {
    goTo(0);
  } else if (event.key === "End") {
    goTo(slides.length - 1);
  } else if (event.key === "Escape" && update !== null) {
    goTo(page);
  } else if (choice >= 0 && currentSlide().choices) {
    pick(choice);
  } else {
    return;
  }
  event.preventDefault();
}

// One finger, mostly sideways. On a page that is zoomed in, it moves the view instead.
function listenForSwipes() {
  let start = null;
  addEventListener("touchstart", (event) => {
    start = event.touches.length === 1 && event.target.id !== "answer" ? event.touches[0] : null;
  });
  addEventListener("touchend", (event) => {
    if (start && visualViewport.scale < 1.05) {
      const across = event.changedTouches[0].screenX - start.screenX;
      const down = event.changedTouches[0].screenY - start.screenY;
      if (Math.abs(across) > Math.max(SWIPE_PIXELS, 1.5 * Math.abs(down))) {
        turn(across < 0 ? 1 : -1);
      }
    }
    start = null;
  });
}

// A control that was clicked lets go of the focus, so that Space goes on turning the pages.
function onClick(id, act) {
  byId(id).addEventListener("click", (event) => {
    if (!isByKeyboard(event)) {
      event.currentTarget.blur();
    }
    act();
  });
}

function listContents() {
  for (const [index, slide] of slides.entries()) {
    const parts = partsOf(slide.kind === "step" ? slide.heading : slide.caption);
    const text = parts.map((part) => part.text ?? part).join("");
    const indent = slide.kind === "title" ? "" : "\u2003";
    byId("contents").add(new Option(`${indent}${index + 1}. ${text.length > 60 ? `${text.slice(0, 60)}…` : text}`));
  }
  byId("contents").addEventListener("change", (event) => {
    goTo(event.target.selectedIndex);
    event.target.blur();
  });
}

onClick("previous", () => turn(-1));
onClick("next", () => turn(1));
onClick("step-through", () => goTo(page, 0));
onClick("leave-updates", () => goTo(page));
onClick("testing", show);
byId("sign").addEventListener("click", changeSign);
byId("answer").addEventListener("input", (event) => (attempt().typed = event.target.value));
byId("exercise").addEventListener("submit", check);
addEventListener("keydown", pressKey);
addEventListener("hashchange", followAddress);
upright.addEventListener("change", show);
listenForSwipes();
listContents();
followAddress();
