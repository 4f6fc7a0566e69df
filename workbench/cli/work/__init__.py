"""What the longer commands do once their options are read. Help and completion load none of it."""
