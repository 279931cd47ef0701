"""One module a format, each turning a document into a piece."""
