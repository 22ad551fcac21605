"""What to regenerate, what is only worth a remark, and what could not be checked."""
