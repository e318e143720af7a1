"""What can be set: declarations, checks, and the loading of users' files."""
