"""`--detector scenedetect`: PySceneDetect's adaptive detector, on the thumbnails of the one pass."""

import numpy as np

from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.timeline import Timeline


def adaptive_transitions(timeline: Timeline) -> list[TransitionFrames]:
    import cv2
    from scenedetect import AdaptiveDetector, FrameTimecode

    detector = AdaptiveDetector()
    cuts = []
    for frame, (luma, chroma) in enumerate(zip(timeline.frames.luma, timeline.frames.chroma, strict=True)):
        blue, red = (cv2.resize(plane, luma.shape[::-1]) for plane in chroma)
        picture = cv2.cvtColor(np.dstack([luma, red, blue]), cv2.COLOR_YCrCb2BGR)
        cuts += detector.process_frame(FrameTimecode(frame, timeline.fps), picture)
    return [TransitionFrames(cut.frame_num, cut.frame_num, "cut") for cut in cuts]
