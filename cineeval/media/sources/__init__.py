"""The kinds of source: a video file, an animated picture, a folder of pictures, frames in memory."""
