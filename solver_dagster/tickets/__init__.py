"""From a Jira ticket to a pull request or a hand-off."""
