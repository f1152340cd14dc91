"""The `automation` job and its sensor."""
