"""The `duty` job and its sensor."""
