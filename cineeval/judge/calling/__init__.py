"""Getting one request through to one server, in whatever form that server takes."""
