// Whether a file that the reader picked is this report's video, or a copy of it in another format.
// Another seed has the same length and shape, so the pictures themselves are compared with the page's stills.

const SAMPLE_SIDE_PX = 24;
const MOST_SAMPLES = 5;
// RMS over 0-255 levels. A copy stays well under it, even where the browser reads its colours another way.
const MOST_DIFFERENCE = 16;
const LENGTH_SLACK_S = 0.5; // a sound track may outlast the picture

function next(element, event) {
  return new Promise((resolve, reject) => {
    element.addEventListener(event, resolve, { once: true });
    element.addEventListener("error", reject, { once: true });
  });
}

function sample(picture) {
  const context = new OffscreenCanvas(SAMPLE_SIDE_PX, SAMPLE_SIDE_PX).getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, SAMPLE_SIDE_PX, SAMPLE_SIDE_PX);
  return context.getImageData(0, 0, SAMPLE_SIDE_PX, SAMPLE_SIDE_PX).data.filter((_, at) => at % 4 < 3);
}

async function shows(picked, still, time) {
  const image = Object.assign(new Image(), { src: still.getAttribute("href") });
  picked.currentTime = time;
  await Promise.all([next(picked, "seeked"), image.decode()]);
  const [found, known] = [sample(await createImageBitmap(picked)), sample(image)];
  const squares = found.reduce((sum, level, at) => sum + (level - known[at]) ** 2, 0);
  return Math.sqrt(squares / found.length) <= MOST_DIFFERENCE;
}

// Gives "same", "copy", "other" or "unplayable". A copy starts at zero, wherever the original did.
async function identify(file, url, { bytes, origin, duration, fps, stills }) {
  const picked = Object.assign(document.createElement("video"), { src: url, muted: true, preload: "auto" });
  try {
    await next(picked, "loadeddata");
    if (!picked.videoWidth) return "unplayable";
    if (file.size === bytes) return "same";
    if (picked.duration < duration - LENGTH_SLACK_S || picked.duration > origin + duration + LENGTH_SLACK_S) return "other";
    const samples = stills.filter((_, at) => at % Math.ceil(stills.length / MOST_SAMPLES) === 0);
    let unlike = 0;
    for (const still of samples) unlike += !(await shows(picked, still, Number(still.dataset.at) + 0.5 / fps));
    // At another frame rate, one still may fall across a cut.
    return unlike > Math.floor(samples.length / 4) ? "other" : "copy";
  } catch {
    return "unplayable";
  } finally {
    picked.removeAttribute("src");
    picked.load();
  }
}
