"""Is the candidate batch better than the baseline?"""
