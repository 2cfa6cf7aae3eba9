"""Cat & Mouse."""
