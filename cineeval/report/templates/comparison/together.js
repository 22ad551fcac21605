// The two sides of a regression play, pause and seek as one. A side that cannot play shows its still.

const MOST_LAG_S = 0.12;

for (const pair of document.querySelectorAll(".takes")) {
  const videos = [...pair.querySelectorAll("video")];
  const sought = new Set(); // by this script, whose own seeks must not be echoed back
  let leader = null;

  function follow(video, slack = 0.001) {
    const other = videos.find((each) => each !== video && !each.hidden && each.readyState > 0);
    if (!other) return;
    const time = Math.min(video.currentTime, other.duration);
    if (Math.abs(other.currentTime - time) > slack) {
      sought.add(other);
      other.currentTime = time;
    }
    other.playbackRate = video.playbackRate;
    // The shorter clip waits on its last frame: to play it there would start it again.
    if (!video.paused && time < other.duration) other.play().catch(() => {});
    else if (video.paused && !video.ended) other.pause();
  }

  for (const video of videos) {
    const lead = () => follow((leader = video));
    const isEcho = () => leader && leader !== video && leader.paused === video.paused;
    const fail = () => {
      video.hidden = true;
      video.nextElementSibling.hidden = false;
    };
    video.poster = video.nextElementSibling.querySelector("img")?.src ?? "";
    video.addEventListener("play", () => isEcho() || lead());
    video.addEventListener("pause", () => isEcho() || video.ended || lead());
    video.addEventListener("seeking", () => sought.has(video) || lead());
    video.addEventListener("seeked", () => sought.delete(video));
    video.addEventListener("ratechange", () => videos.forEach((each) => (each.playbackRate = video.playbackRate)));
    video.addEventListener("timeupdate", () => video === leader && !video.paused && !sought.size && follow(video, MOST_LAG_S));
    video.addEventListener("error", fail);
    // A browser that knows the sound's codec but not the picture's gives no error.
    video.addEventListener("loadedmetadata", () => (video.videoWidth ? leader && follow(leader) : fail()));
    video.load(); // again, now that a failure will be heard
  }
}
