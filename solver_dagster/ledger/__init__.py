"""The record of work, claims, replies and the inbox."""
