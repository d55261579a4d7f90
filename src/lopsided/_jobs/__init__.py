"""What each command does between reading a file and writing one. Nothing here prints."""
