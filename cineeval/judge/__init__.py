"""Asking a multimodal model. The only user of the openai client."""
