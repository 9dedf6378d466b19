"""What is learned about one quantity, put together from the parts of retrieve and reuse."""
