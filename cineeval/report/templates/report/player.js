// Every element with data-time seeks the player. Where the video cannot be shown, the nearest still is.
"use strict";

// Browsers round a time down to a frame, so a cut's own time could show the shot before it.
const INTO_FRAME_S = 0.001;

const suite = document.querySelector(".suite");
const player = document.getElementById("player");
const video = player.querySelector("video");
const standIn = player.querySelector(".stand-in");
const notice = suite.querySelector(".notice");
const scroller = suite.querySelector(".scroller");
const tracks = suite.querySelector(".tracks");
const scrubber = suite.querySelector(".ruler input");
const playhead = suite.querySelector(".playhead i");
const stills = [...document.querySelectorAll(".stills image")];
const shotStarts = [...suite.querySelectorAll(".detected a")].map((shot) => Number(shot.dataset.time));
const firstFrameAt = Number(player.dataset.origin); // on the browser's clock
let position = 0;

function clock(time) {
  const tenths = Math.round(time * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function showStill() {
  const shotAt = (time) => shotStarts.findLastIndex((start) => start <= time + INTO_FRAME_S);
  const shot = shotAt(position);
  const inShot = stills.filter((still) => shotAt(Number(still.dataset.at)) === shot);
  const distance = (still) => Math.abs(still.dataset.at - position);
  const [nearest] = (inShot.length ? inShot : [...stills]).sort((a, b) => distance(a) - distance(b));
  standIn.hidden = !nearest;
  if (!nearest) return;
  standIn.querySelector("use").setAttribute("href", `#${nearest.id}`);
  standIn.querySelector("figcaption span").textContent = clock(nearest.dataset.at);
}

function showPosition(time) {
  position = time;
  scrubber.value = time;
  scrubber.setAttribute("aria-valuetext", clock(time));
  suite.querySelector("output").value = clock(time);
  playhead.style.left = `${(100 * time) / tracks.dataset.length}%`;
  const room = scroller.clientWidth - playhead.parentElement.offsetLeft;
  const x = playhead.offsetLeft - scroller.scrollLeft;
  if (x < 0 || x > room) scroller.scrollLeft = playhead.offsetLeft - room / 4;
  if (video.hidden) showStill();
}

const canSeek = () => video.seekable.length > 0 && video.seekable.end(0) > 0;

function seek(time) {
  showPosition(Math.min(Math.max(time, 0), tracks.dataset.duration));
  if (!video.hidden) video.currentTime = firstFrameAt + position + INTO_FRAME_S;
}

function setPlayable(playable) {
  video.hidden = !playable;
  notice.hidden = standIn.hidden = playable;
  if (!playable) video.pause();
  if (position > 0 || !playable) seek(position);
}

// A browser that knows the sound's codec but not the picture's plays on, with no picture and no error.
video.addEventListener("loadedmetadata", () => setPlayable(video.videoWidth > 0));
// A plain server such as `python -m http.server` cannot send part of a file, so its videos cannot be sought.
video.addEventListener("loadedmetadata", async () => {
  if (canSeek() || !video.currentSrc.startsWith("http")) return;
  video.src = URL.createObjectURL(await (await fetch(video.currentSrc)).blob());
});
video.addEventListener("error", () => setPlayable(false));
video.querySelector("source:last-child")?.addEventListener("error", () => setPlayable(false));
video.addEventListener("timeupdate", () => {
  // Until the video can seek, the position asked for is kept for when it can.
  if (!video.hidden && (canSeek() || !video.paused)) showPosition(Math.max(video.currentTime - firstFrameAt, 0));
});
if (video.hidden) setPlayable(false);
else video.load(); // again, now that a failure will be heard

notice.querySelector("input").addEventListener("change", ({ target }) => {
  if (target.files.length) video.src = URL.createObjectURL(target.files[0]);
});

// A timestamp far from the player floats it in a corner, so that the reader keeps their place.
const dock = () => player.classList.remove("floating");
let berthInView = false;
new IntersectionObserver(
  (entries) => {
    berthInView = entries.at(-1).intersectionRatio >= 0.6;
    if (berthInView) dock();
  },
  { threshold: 0.6 },
).observe(player.parentElement);

function closePlayer() {
  if (player.classList.contains("floating")) video.pause();
  dock();
}
player.querySelector(".close").addEventListener("click", closePlayer);
document.addEventListener("keydown", ({ key }) => key === "Escape" && closePlayer());

document.addEventListener("click", (event) => {
  const stamp = event.target.closest("[data-time]");
  const lane = event.target.closest(".lane");
  if (stamp) {
    event.preventDefault();
    seek(Number(stamp.dataset.time));
    if (!berthInView && !lane) player.classList.add("floating");
  } else if (lane && event.target !== scrubber) {
    const { left, width } = lane.getBoundingClientRect();
    seek(((event.clientX - left) / width) * tracks.dataset.length);
  }
});
scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));

// Each track is one stop for Tab, and the arrow keys walk along it.
for (const lane of suite.querySelectorAll(".lane:has(a)")) {
  const links = [...lane.querySelectorAll("a")];
  const makeStop = (stop) => links.forEach((link) => (link.tabIndex = link === stop ? 0 : -1));
  makeStop(links[0]);
  lane.addEventListener("keydown", (event) => {
    const at = links.indexOf(event.target);
    const next = links[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: links.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    makeStop(next);
    next.focus();
    next.click();
  });
}

suite.querySelector(".toolbar label").hidden = scroller.scrollWidth <= scroller.clientWidth;

function followLink() {
  const [, time] = location.hash.match(/^#t=(\d+(\.\d+)?)$/) ?? [];
  if (time === undefined) return;
  seek(Number(time));
  suite.scrollIntoView();
}
addEventListener("hashchange", followLink);
followLink();

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
