"""The one decoding pass, which turns a video into a timeline."""
