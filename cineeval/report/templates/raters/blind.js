// Scoring on the page. Each rater's scores stay in this browser under their name, and are saved as a sheet.

const desk = document.getElementById("desk");
const nameBox = document.getElementById("rater");
const clips = [...document.querySelectorAll("article")];
const groups = [...document.querySelectorAll(".marks")];
const dimensions = [...document.querySelectorAll("#scale details")];
const prefix = `cineeval ${desk.dataset.store} `;
let rater = "";
let scores = new Map(); // by item, then dimension; it keeps items that an earlier page of the round had

// Where storage is switched off or full, the scores last only while the page is open.
function stored(use) {
  try {
    return use();
  } catch {
    document.getElementById("unkept").hidden = false;
    return null;
  }
}

const keptFor = (name) => stored(() => JSON.parse(localStorage.getItem(prefix + name)));
const itemOf = (element) => element.closest("article").dataset.item;
const isRated = (clip) => !clip.querySelector(".marks:not(:has(:checked))");

function keep() {
  stored(() => localStorage.setItem(prefix + rater, JSON.stringify([...scores])));
}

function showProgress(changed = clips) {
  for (const clip of changed) clip.classList.toggle("rated", isRated(clip));
  desk.querySelector("output").value = document.querySelectorAll(".rated").length;
}

function showScores() {
  for (const group of groups) {
    const score = scores.get(itemOf(group))?.[group.dataset.dimension];
    for (const input of group.querySelectorAll("input")) input.checked = input.value === String(score);
  }
  showProgress();
}

// The name lasts only as long as the tab, so that the next person at this computer sees no scores.
function becomeRater(name) {
  const unnamed = rater === "" && name !== "" ? scores : [];
  if (name) stored(() => localStorage.removeItem(prefix));
  rater = nameBox.value = name;
  scores = new Map([...(keptFor(name) ?? []), ...unnamed]);
  if (scores.size) keep();
  stored(() => sessionStorage.setItem(prefix, name));
  showScores();

  const known = document.getElementById("known");
  const names = (stored(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(prefix) && key !== prefix);
  known.hidden = scores.size > 0 || !names.length;
  known.replaceChildren(known.firstChild, ...names.map((key) => {
    const button = Object.assign(document.createElement("button"), { textContent: key.slice(prefix.length) });
    button.addEventListener("click", () => becomeRater(button.textContent));
    return button;
  }));
}

function mark(group, score) {
  for (const input of group.querySelectorAll("input")) input.checked = input.value === score;
  const item = itemOf(group);
  scores.set(item, { ...scores.get(item), [group.dataset.dimension]: score ? Number(score) : undefined });
  keep();
  showProgress([group.closest("article")]);
}

function goTo(group) {
  if (!group) return;
  const clip = group.closest("article");
  const isNew = !clip.contains(document.activeElement);
  if (isNew) clip.scrollIntoView();
  (group.querySelector(":checked") ?? group.querySelector("input")).focus();
  if (isNew) clip.querySelector("video")?.play().catch(() => {}); // its own message says when it cannot
}

const firstUnrated = () => groups.find((group) => !group.querySelector(":checked"));

function sheet() {
  // As the command's own sheets do, it keeps a spreadsheet from reading text as a formula.
  const cell = (text) => `"${text.replace(/^(?='*\s*[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;
  const header = [desk.dataset.item, desk.dataset.rater, ...dimensions.map((each) => each.dataset.heading)];
  const left = (item, key) => clips.some((clip) => clip.dataset.item === item && !clip.querySelector(`[data-dimension="${CSS.escape(key)}"]`));
  const rows = [...scores]
    .filter(([, given]) => Object.values(given).some(Boolean))
    .map(([item, given]) => [cell(item), cell(rater), ...dimensions.map(({ dataset: { dimension } }) => given[dimension] ?? (left(item, dimension) ? "n/a" : ""))]);
  return `\uFEFF${[header.map(cell), ...rows].join("\r\n")}\r\n`;
}

document.getElementById("save").addEventListener("click", () => {
  if (!nameBox.reportValidity()) return;
  const href = URL.createObjectURL(new Blob([sheet()], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${rater}.csv` }).click();
});
document.getElementById("progress").addEventListener("click", (event) => {
  event.preventDefault();
  goTo(firstUnrated());
});
nameBox.addEventListener("change", () => becomeRater(nameBox.value.trim()));
addEventListener("storage", ({ key }) => key === prefix + rater && becomeRater(rater)); // from another tab
document.getElementById("clips").addEventListener("change", ({ target }) => mark(target.closest(".marks"), target.value));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const group = event.target.closest(".marks");
  const at = groups.indexOf(group);
  const digit = event.key.normalize("NFKC");
  if (event.target === nameBox) {
    if (event.key !== "Enter") return;
    nameBox.blur();
    goTo(firstUnrated());
  } else if (/^[1-5]$/.test(digit) && !group) {
    goTo(event.target.closest("article")?.querySelector(".marks") ?? firstUnrated()); // to show what it would score
  } else if (!group) return;
  else if (/^[1-5]$/.test(digit)) {
    if (event.repeat) return;
    mark(group, digit);
    if (at + 1 < groups.length) goTo(groups[at + 1]);
    else document.getElementById("save").focus();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") goTo(groups[at + (event.key === "ArrowUp" ? -1 : 1)]);
  else if (event.key === "Backspace" || event.key === "Delete") mark(group, "");
  else if (event.key === " ") {
    const video = group.closest("article").querySelector("video");
    if (video?.paused) video.play().catch(() => {});
    else video?.pause();
  } else return;
  event.preventDefault();
});

// A score's meaning shows when the pointer rests on it.
document.addEventListener("pointerover", ({ target }) => {
  const scale = dimensions.find((each) => each.dataset.dimension === target.closest(".marks")?.dataset.dimension);
  if (scale && target.matches("input")) target.title = scale.querySelector(`[data-anchor="${target.value}"]`)?.textContent ?? "";
});

// Only the clips near the screen are loaded, and only one plays.
const nearScreen = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => (isIntersecting ? (target.preload = "auto") : target.pause())),
  { rootMargin: "50%" },
);
const fail = (clip) => ([clip.hidden, clip.nextElementSibling.hidden] = [true, false]);
for (const picture of document.querySelectorAll("img.clip")) {
  picture.addEventListener("error", () => fail(picture));
  if (picture.complete && !picture.naturalWidth) fail(picture);
}
for (const video of document.querySelectorAll("video")) {
  nearScreen.observe(video);
  video.addEventListener("play", () => document.querySelectorAll("video").forEach((other) => other !== video && other.pause()));
  video.addEventListener("error", () => fail(video));
  video.addEventListener("loadedmetadata", () => video.videoWidth || fail(video));
}

becomeRater(stored(() => sessionStorage.getItem(prefix)) ?? "");
