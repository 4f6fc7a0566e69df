"""What each part of a prompt is worth, what is amiss in it, and a search for a better one."""
