"""The editor of a project's tools and of the loop that runs them."""
