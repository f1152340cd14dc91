"""The day: one plain function per asset."""
