"""Jira tickets, taken to a draft pull request or handed to a person."""
