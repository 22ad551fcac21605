"""Reading video and audio files. The only user of PyAV."""
