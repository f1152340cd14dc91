"""Jira tickets as a job and a sensor."""
