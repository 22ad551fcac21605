"""The five-step loop that keeps people and a judge in line: queue, rule, update, re-scan and monitor."""

DEFAULT_FOLDER = "calibration"
