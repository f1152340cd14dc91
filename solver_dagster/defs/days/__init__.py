"""The day: its assets, checks, schedule and sensors."""
