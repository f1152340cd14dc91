"""The \"waiting on you\" page, and answering from the UI."""
