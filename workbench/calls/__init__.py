"""One call to a model: prepare the request, then send it."""
