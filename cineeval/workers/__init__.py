"""All process handling: one worker, the lanes of one video, and the pools of a batch."""
