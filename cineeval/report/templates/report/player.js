// Every element with data-time seeks the player, and one with data-from plays a stretch.
// Where the video cannot be shown, a still is.

// Browsers round a time down to a frame, so a cut's own time could show the shot before it.
const INTO_FRAME_S = 0.001;
// A fault is seen against what comes before it, and a cut or a flash also against what follows.
const LEAD_IN_S = 0.5;
const SHORTEST_STRETCH_S = 0.5;

const suite = document.querySelector(".suite");
const player = document.getElementById("player");
const video = player.querySelector("video");
const standIn = player.querySelector(".stand-in");
const notice = document.querySelector(".notice");
const refusal = document.querySelector(".refusal");
const scroller = suite.querySelector(".scroller");
const tracks = suite.querySelector(".tracks");
const scrubber = suite.querySelector(".ruler input");
const playhead = suite.querySelector(".playhead i");
const stills = [...document.querySelectorAll(".stills image")];
const shotStarts = [...suite.querySelectorAll(".detected a")].map((shot) => Number(shot.dataset.time));
const duration = Number(tracks.dataset.duration);
const frameLength = 1 / player.dataset.fps;
let firstFrameAt = Number(player.dataset.origin); // on the browser's clock
let position = 0;
let stretch = null; // the one that is playing

function clock(time) {
  const tenths = Math.round(time * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function nearestStill() {
  const shotAt = (time) => shotStarts.findLastIndex((start) => start <= time + INTO_FRAME_S);
  const shot = shotAt(position);
  const inShot = stills.filter((still) => shotAt(Number(still.dataset.at)) === shot);
  const distance = (still) => Math.abs(still.dataset.at - position);
  return (inShot.length ? inShot : [...stills]).sort((a, b) => distance(a) - distance(b))[0];
}

function showStill(still) {
  if (!still) return;
  standIn.querySelector("use").setAttribute("href", `#${still.id}`);
  standIn.querySelector("figcaption span").textContent = clock(still.dataset.at);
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
  if (video.hidden) showStill(nearestStill());
}

const canSeek = () => video.seekable.length > 0 && video.seekable.end(0) > 0;

function seek(time) {
  stretch = null;
  showPosition(Math.min(Math.max(time, 0), duration));
  if (!video.hidden) video.currentTime = firstFrameAt + position + INTO_FRAME_S;
}

function play(row) {
  document.querySelector("[data-from].chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  const [from, until] = [Number(row.dataset.from), Number(row.dataset.until)];
  if (video.hidden) {
    const own = document.getElementById(row.dataset.still);
    seek(own ? Number(own.dataset.at) : (from + until) / 2);
    return showStill(own);
  }
  seek(from - LEAD_IN_S);
  // It rests on its own last frame, not on the first of the next shot.
  const last = Math.min(Math.max(until, from + SHORTEST_STRETCH_S), duration) - frameLength / 2;
  const started = (stretch = { start: position, last });
  video.play().catch(() => {}); // refused only if it is paused again before it starts
  requestAnimationFrame(function watch() {
    stopAtEnd();
    if (stretch === started) requestAnimationFrame(watch);
  });
}

function stopAtEnd() {
  if (!stretch || video.seeking || video.currentTime - firstFrameAt < stretch.last - frameLength / 2) return;
  video.pause();
  seek(stretch.last);
}
video.addEventListener("timeupdate", stopAtEnd); // a hidden tab draws no frames
// A reader who goes elsewhere in the video is no longer watching the stretch.
video.addEventListener("seeking", () => {
  if (stretch && Math.abs(video.currentTime - firstFrameAt - stretch.start) > frameLength) stretch = null;
});

function setPlayable(playable) {
  video.hidden = !playable;
  notice.hidden = playable;
  standIn.hidden = playable || !stills.length;
  player.parentElement.hidden = video.hidden && standIn.hidden;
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

notice.querySelector("input").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  const url = URL.createObjectURL(file);
  const [bytes, origin, fps] = ["bytes", "origin", "fps"].map((key) => Number(player.dataset[key]));
  const found = await identify(file, url, { bytes, origin, duration, fps, stills });
  refusal.textContent = refusal.dataset[found] ?? "";
  refusal.hidden = !refusal.textContent;
  target.value = "";
  if (!refusal.hidden) return URL.revokeObjectURL(url);
  firstFrameAt = found === "same" ? origin : 0;
  video.src = url;
});

// A timestamp far from the player floats it in a corner, so that the reader keeps their place.
const dock = () => player.classList.remove("floating");
const SEEN_SHARE = 0.6;

// Measured afresh, since an observer's news can come after a click.
function isBerthInView() {
  const { top, bottom, height } = player.parentElement.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0) >= SEEN_SHARE * height;
}
const watcher = new IntersectionObserver(() => isBerthInView() && dock(), { threshold: [SEEN_SHARE, 0.8, 1] });
watcher.observe(player.parentElement);

function closePlayer() {
  if (player.classList.contains("floating")) video.pause();
  dock();
}
player.querySelector(".close").addEventListener("click", closePlayer);
document.addEventListener("keydown", ({ key }) => key === "Escape" && closePlayer());

function bringIntoView(clicked) {
  if (isBerthInView() || player.parentElement.hidden) return;
  player.classList.add("floating");
  player.classList.toggle("high", clicked.getBoundingClientRect().top > innerHeight / 2); // clear of the click
}

document.addEventListener("click", (event) => {
  const [stamp, row, lane] = ["[data-time]", "[data-from]", ".lane"].map((each) => event.target.closest(each));
  // In a retake, only a time within its words seeks. Selecting those words does nothing.
  const playsRow = row && (!stamp || stamp.matches(".stamp, .frame")) && (stamp || getSelection().isCollapsed);
  if (playsRow) play(row);
  else if (stamp) seek(Number(stamp.dataset.time));
  else if (lane && event.target !== scrubber) {
    const { left, width } = lane.getBoundingClientRect();
    seek(((event.clientX - left) / width) * tracks.dataset.length);
  }
  if (stamp) event.preventDefault();
  if (playsRow || stamp || lane) bringIntoView(event.target);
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
  player.parentElement.scrollIntoView({ block: "nearest" });
}
addEventListener("hashchange", followLink);
followLink();
