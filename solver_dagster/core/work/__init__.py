"""Internal. The one lifecycle of days, duties, scheduled tasks, tickets and maintenance."""
